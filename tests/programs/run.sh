#!/usr/bin/env bash
# Other people's programs run the same with the layer as without it: in each mode, alone and above
# the validation layer; and by default also below that, and on the old loader.
# usage: run.sh BUILD PROGRAM...
# A PROGRAM is the rest of a program_ function's name. ./dev apps installs and runs them all.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/programs/common.sh
source "$here/common.sh"
(($# > 1)) || fail "Name a program."
conda=$here/../../.env-apps/bin
modes=(default attribution=command debugging=live)

# Each program_ function takes NAME=VALUE words, and leaves what must not change in result.txt.

# Live debugging starts switched off.
expects_hits() {
    [[ $* == *$ours* && $* != *=live* ]]
}

program_vkcube() {
    need vkcube
    run "$@" vkcube --c 20
    grep "Selected GPU" said.txt >result.txt
}

# Puts a DebugBreak before each return of a module.
add_breaks() {
    spirv-dis --raw-id "$1" | awk '
        /OpExtInstImport/ && !imported++ {
            print "OpExtension \"SPV_KHR_non_semantic_info\""
            print "%breaks = OpExtInstImport \"NonSemantic.DebugBreak\""
        }
        /OpTypeVoid/ { void = $1 }
        /OpReturn$/ { print "%break" NR " = OpExtInst " void " %breaks 1" }
        { print }' | spirv-as --target-env spv1.0 -o "$1.new" -
    mv "$1.new" "$1"
}

# Under the layer, a capture of vkcube is replayed with a break in each shader, and must give the
# same pictures.
program_vkcube-replay() {
    need vkcube gfxrecon-replay gfxrecon-extract spirv-dis spirv-as
    local module replace=()
    if [[ ! -d modules ]]; then
        borrow_layer explicit VkLayer_gfxreconstruct.json
        run VK_INSTANCE_LAYERS=$gfxreconstruct vkcube --c 3 --width 128 --height 128
        gfxrecon-extract --dir modules capture.gfxr >/dev/null
        for module in modules/*; do
            add_breaks "$module"
        done
    fi
    [[ $* != *$ours* ]] || replace=(--replace-shaders modules)
    rm -f screenshot_*.bmp
    run "$@" VK_SHADERBREAK_STDERR=never gfxrecon-replay --wsi xcb --screenshot-all \
        "${replace[@]}" capture.gfxr
    sed -i '/ seconds/d; /Replacement shader found/d' said.txt
    cksum screenshot_frame_{1,2,3}.bmp >result.txt
    if expects_hits "$@"; then
        grep '"event":"hit"' log.jsonl >hits.txt || true
        has hits.txt '"stage":"vertex"'
        has hits.txt '"stage":"fragment"'
    fi
}

pixels() {
    xwd -display "$display" -silent -id "$1" | tail -c +4096
}

# in_window still|moving [NAME=VALUE]... COMMAND... waits for a picture, then presses Escape.
in_window() {
    need xdotool xwd
    isolated "${@:2}" &>said.txt &
    local job=$! window
    : >before.raw
    while kill -0 $job 2>/dev/null; do
        sleep 0.2
        window=$(DISPLAY=$display xdotool search --onlyvisible --name '[a-z]') || continue
        pixels "$window" >now.raw || continue
        (($(od -An -v -tx4 -w4 now.raw | uniq | sort -u | wc -l) > 8)) || continue
        if [[ $1 == moving ]] || cmp -s before.raw now.raw; then
            if [[ $1 == still ]]; then cksum <now.raw; else echo drawn; fi >result.txt
            # The window may be gone before the key is released.
            DISPLAY=$display xdotool key --window "$window" Escape &>/dev/null || true
            break
        fi
        mv now.raw before.raw
    done
    wait $job || fail "Status $? from: ${*:2}" "$(<said.txt)"
}

program_vkd3d-triangle() {
    need vkd3d-triangle
    in_window still "$@" vkd3d-triangle
}

program_vkd3d-gears() {
    need vkd3d-gears
    in_window moving "$@" vkd3d-gears
}

# Zink brings in system libraries that the SDK's driver cannot load beside. Debian's ffmpeg runs on
# Debian's driver too, as its users do.
on_system_driver=VK_DRIVER_FILES=$system_driver
on_zink=("$on_system_driver" LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink
    MESA_LOADER_DRIVER_OVERRIDE=zink)

# Zink leaks semaphores in nearly every run, so a run without the layer may lack the message.
forgive_zink() {
    sed -i '/VUID-vkDestroyDevice-device-05137/d' said.txt
}

program_zink-gears() {
    need glxgears
    in_window moving "$@" "${on_zink[@]}" glxgears
    forgive_zink
}

# play MPV_OPTIONS [NAME=VALUE]... takes a picture of mpv's window.
play() {
    need mpv
    local options
    read -ra options <<<"$1"
    rm -f window.png
    run "${@:2}" mpv --no-config --msg-level=all=error --load-scripts=no --osc=no --ytdl=no \
        --gpu-sw --pause --geometry=192x144 --dither-depth=no --script="$here/screenshot.lua" \
        "${options[@]}" av://lavfi:testsrc2=size=128x96
    cksum window.png >result.txt
}

program_zink() {
    play "--vo=gpu --gpu-api=opengl --gpu-context=x11egl" "$@" "${on_zink[@]}"
    forgive_zink
}

# play_on_vulkan OUTPUT [NAME=VALUE]... names the device, as mpv takes a CPU driver in no other way.
# On lavapipe 22 a few runs in a hundred crash, also with no layer, so it has the main driver.
play_on_vulkan() {
    need mpv
    [[ -f device.conf ]] || isolated mpv --no-config --vulkan-device=help |
        sed -n "s/^ *'\(.*\)' (GPU 0,.*/vulkan-device=\1/p" >device.conf
    play "--vo=$1 --gpu-context=x11vk --include=device.conf" "${@:2}"
    # mpv earns this one in only some runs, so a run without the layer may lack it.
    sed -i '/VUID-vkDestroySemaphore-semaphore-05149/d' said.txt
}

program_mpv() {
    play_on_vulkan gpu "$@"
}

program_mpv-next() {
    play_on_vulkan gpu-next "$@"
}

# filter_video FFMPEG FILTERS [NAME=VALUE]...
filter_video() {
    need "$1"
    run "${@:3}" "$1" -nostdin -v error -init_hw_device vulkan=vk:0 -filter_hw_device vk \
        -f lavfi -i testsrc2=size=128x96:rate=5:duration=1 \
        -vf "$2,hwdownload,format=rgba" -f framemd5 result.txt
    check test "$(grep -c '^0,' result.txt)" = 5
}

filters=format=rgba,hwupload,hflip_vulkan,avgblur_vulkan,transpose_vulkan,scale_vulkan=64:48

program_ffmpeg() {
    filter_video ffmpeg "$filters,chromaber_vulkan=dist_x=4" "$@" "$on_system_driver"
}

program_conda-ffmpeg() {
    filter_video "$conda/ffmpeg" "$filters" "$@"
}

# place FFMPEG [NAME=VALUE]... gives libplacebo a shader that breaks in 8 columns of each frame.
place() {
    cp "$here/breaking.hook" .
    local filter=libplacebo=w=256:h=192:format=rgba:custom_shader_path=breaking.hook
    local hits expected=0
    filter_video "$1" format=yuv420p,hwupload,$filter "${@:2}" \
        VK_SHADERBREAK_STDERR=never
    ! expects_hits "$@" || expected=$((8 * 96 * 5))
    hits=$(sed -n '/"event":"hit"/s/.*"count":\([0-9]*\).*/\1/p' log.jsonl | paste -sd+)
    check test $((hits)) = $expected
}

program_libplacebo() {
    place ffmpeg "$@" "$on_system_driver"
}

program_conda-libplacebo() {
    place "$conda/ffmpeg" "$@"
}

# It takes a CPU driver only when told to. Batches of several tokens need shaders that take lavapipe
# many seconds to compile. Its own log is off, since it sometimes exits before that is printed.
program_llama() {
    need python3 "$conda/llama-debug"
    [[ -f model.gguf ]] || python3 "$here/tiny_model.py" model.gguf
    rm -rf logits
    run "$@" GGML_VK_VISIBLE_DEVICES=0 "$conda/llama-debug" --model model.gguf --prompt hello \
        --device Vulkan0 --gpu-layers all --fit off --flash-attn off --ubatch-size 1 --threads 1 \
        --no-warmup --log-disable --save-logits --logits-output-dir logits
    od -An -v -tf4 -w4 logits/llamacpp-model.bin >result.txt
    check test "$(sort -u result.txt | wc -l)" = 259 # a different one for each token
}

# attempt LAYERS [NAME=VALUE]... runs $program on $loader, which takes the place of any of its own.
attempt() {
    rm -f result.txt
    "program_$program" LD_PRELOAD="$build/tests/programs/$loader-loader.so" \
        XDG_DATA_DIRS="$layers/$loader/share:$layers/below/share:$scratch/tools" \
        VK_INSTANCE_LAYERS="$1" "${@:2}"
    check test -s result.txt
}

# take_baseline LAYERS [NAME=VALUE]...
take_baseline() {
    echo "$program, $loader loader: ${1:-no layer}"
    attempt "$@"
    check test ! -s log.jsonl
    mv result.txt plain-result.txt
    cp said.txt plain-said.txt
    validation_ids >plain-ids.txt
}

# compare LAYERS MODE
compare() {
    echo "$program, $loader loader: $1, $2"
    local key=${2%=*} setting=() new
    [[ $2 == default ]] || setting=("VK_SHADERBREAK_${key^^}=${2#*=}")
    attempt "$1" "${setting[@]}"
    has log.jsonl '"event":"device"'
    grep -qE '"event":"(module|shader)"' log.jsonl || fail "The layer saw no shader."
    lacks log.jsonl '"event":"setting"'
    lacks log.jsonl '"watched":false'
    # Asked to preserve NaNs, lavapipe 22 rounds 2 of its million bytes the other way.
    [[ $program,$2 == libplacebo,catch=all ]] || check diff plain-result.txt result.txt
    new=$(comm -13 plain-ids.txt <(validation_ids))
    [[ -z $new ]] || fail "New validation messages:" "$new" "$(grep -A3 -F "$new" said.txt)"
}

compare_alone() {
    compare $ours "$1"
    check diff plain-said.txt said.txt
}

# They must be those that faults.txt explains.
check_faults() {
    has log.jsonl '"checks":'
    sed -n "s/^$program //p" "$here/faults.txt" | sort >explained.txt
    sed -nE 's/.*"event":"catch".*"check":"([a-z]*)","operation":"?([A-Za-z0-9]*).*/\1 \2/p' log.jsonl |
        sort -u >found.txt
    check diff explained.txt found.txt
}

start_x_server
for program in "${@:2}"; do
    declare -F "program_$program" >/dev/null || fail "There is no program called $program."
    # First alone, since a layer below can hide a fault of ours.
    loader=old
    take_baseline ""
    compare_alone default
    loader=new
    take_baseline ""
    for mode in "${modes[@]}"; do
        compare_alone "$mode"
    done
    take_baseline $validation VK_LOADER_DEBUG=layer
    has said.txt "Insert instance layer \"$validation\""
    compare $validation:$ours default
    for mode in "${modes[@]}"; do
        # Coverage changes every shader, and so tries all that the default does. Lavapipe would
        # take half a minute to compile llama.cpp's again.
        [[ $mode != default || $program == llama ]] || mode=coverage=true
        compare $ours:$validation "$mode"
        [[ $mode != coverage=true ]] || check grep -q '"blocks_reached":[1-9]' log.jsonl
    done
    compare $ours:$validation catch=all
    check_faults
done
