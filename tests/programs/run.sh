#!/usr/bin/env bash
# Other people's programs run the same with the layer as without it, in each attribution mode, and
# both above and below the validation layer.
# usage: run.sh BUILD [vkcube|vkcube-replay|vkd3d-triangle|vkd3d-gears|zink|ffmpeg|libplacebo]...
# With no name it runs all, which also needs Debian's vkd3d-demos, mesa-utils, libgl1-mesa-dri,
# ffmpeg, xdotool and x11-apps. ATTRIBUTION_MODES narrows the modes.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
programs=("${@:2}")
((${#programs[@]})) ||
    programs=(vkcube vkcube-replay vkd3d-triangle vkd3d-gears zink ffmpeg libplacebo)
read -ra modes <<<"${ATTRIBUTION_MODES:-pipeline command}"

# Each program_ function takes NAME=VALUE words, and leaves what must not change in result.txt.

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

# None of these programs has a site of its own. So under the layer, a capture of vkcube is replayed
# with a break in each shader, and must give the same pictures.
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
    run "$@" gfxrecon-replay --wsi xcb --screenshot-all "${replace[@]}" capture.gfxr
    cksum screenshot_frame_{1,2,3}.bmp >result.txt
    if ((${#replace[@]})); then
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

# Zink and ffmpeg bring in system libraries that the SDK's driver cannot load beside.
program_zink() {
    need glxgears
    in_window moving "$@" VK_DRIVER_FILES="$system_driver" LIBGL_ALWAYS_SOFTWARE=1 \
        GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink glxgears
}

# filter_video FILTERS [NAME=VALUE]...
filter_video() {
    need ffmpeg
    run "${@:2}" VK_DRIVER_FILES="$system_driver" ffmpeg -nostdin -v error \
        -init_hw_device vulkan=vk:0 -filter_hw_device vk \
        -f lavfi -i testsrc=size=128x96:rate=5:duration=1 \
        -vf "format=rgba,hwupload,$1,hwdownload,format=rgba" -f framemd5 result.txt
}

program_ffmpeg() {
    filter_video hflip_vulkan,avgblur_vulkan,chromaber_vulkan=dist_x=4,scale_vulkan=64:48 "$@"
}

program_libplacebo() {
    filter_video libplacebo=w=256:h=192 "$@"
}

# compare PROGRAM LAYERS MODE
compare() {
    rm -f result.txt
    "program_$1" VK_INSTANCE_LAYERS="$2" VK_SHADERBREAK_ATTRIBUTION="$3"
    has log.jsonl '"event":"device"'
    lacks log.jsonl '"event":"setting"'
    lacks log.jsonl '"watched":false'
    check diff plain-result.txt result.txt
    local new
    new=$(comm -13 plain-ids.txt <(validation_ids))
    [[ -z $new ]] || fail "New validation messages:" "$new" "$(grep -A3 -F "$new" said.txt)"
}

start_x_server
for program in "${programs[@]}"; do
    declare -F "program_$program" >/dev/null || fail "There is no program called $program."
    rm -f result.txt
    "program_$program" VK_INSTANCE_LAYERS=$validation VK_LOADER_DEBUG=layer
    has said.txt "Insert instance layer \"$validation\""
    check test ! -s log.jsonl
    check test -s result.txt
    mv result.txt plain-result.txt
    validation_ids >plain-ids.txt
    own_ids=$(wc -l <plain-ids.txt)
    for mode in "${modes[@]}"; do
        compare "$program" $ours:$validation "$mode"
        compare "$program" $validation:$ours "$mode"
        echo "$program, attribution=$mode: the same; its own validation ids: $own_ids"
    done
done
