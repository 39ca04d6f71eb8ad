#!/usr/bin/env bash
# usage: doctor.sh PART BUILD FAULTY_DRIVER NEW_LOADER OLD_LOADER LAVAPIPE OLD_LAVAPIPE SWIFTSHADER
set -euo pipefail
part=$1 build=$(realpath "$2") faulty=$3 main_driver=$6 old_driver=$7 swiftshader=$8
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch"/{new,old,tmp,empty}
ln -s "$4" "$scratch/new/libvulkan.so.1"
ln -s "$5" "$scratch/old/libvulkan.so.1"
cd "$scratch"
program=$build/bin/shaderbreak
library=$build/lib/libVkLayer_shaderbreak.so
name=VkLayer_shaderbreak.json
runtime=$build/tests/layers/runtime
healthy=$build/tests/layers/new/share
with_explicit=$build/tests/layers/old/share
loader=new driver=$swiftshader options=()

fail() {
    echo "Line ${BASH_LINENO[-3]}: $1 in:"
    cat said.txt
    exit 1
}

# doctor STATUS [NAME=VALUE]... runs it with no compiler in reach, and nothing of the user's set-up.
doctor() {
    local status=0
    env -i HOME="$scratch" TMPDIR="$scratch/tmp" LD_LIBRARY_PATH="$runtime:$scratch/$loader" \
        XDG_DATA_DIRS="$healthy" VK_DRIVER_FILES="$driver" \
        ASAN_OPTIONS=intercept_tls_get_addr=0 \
        REAL_DRIVER="${swiftshader%/*}/libvk_swiftshader.so" "${@:2}" \
        "$program" doctor "${options[@]}" &>said.txt || status=$?
    ((status == $1)) || fail "status $status, not $1,"
    [[ -z $(ls tmp) ]] || fail "temporary files were left"
}

has() {
    grep -qF -- "$1" said.txt || fail "no '$1'"
}

lacks() {
    ! grep -qF -- "$1" said.txt || fail "'$1'"
}

all_right() {
    local line
    for line in "compute, by pipeline: 214" "vertex, by pipeline: 3" "fragment, by pipeline: 123" \
        "compute, by command: 128 + 86" "vertex, by command: 2 + 1" "fragment, by command: 72 + 51"; do
        [[ $(grep -cF "ok       $line hits, with the right" said.txt) == "$1" ]] ||
            fail "not $1 of '$line'"
    done
}

controlled() {
    local line
    for line in "pause: the shader waited, showed its values" "live: a running shader saw"; do
        [[ $(grep -cF "ok       $line" said.txt) == "$1" ]] || fail "not $1 of '$line'"
    done
}

# manifest TREE LIBRARY [SED COMMAND] writes an implicit manifest.
manifest() {
    mkdir -p "$1/vulkan/implicit_layer.d"
    sed -e "s|\(\"library_path\": \)\"[^\"]*\"|\1\"$2\"|" -e "${3:-}" \
        "$healthy/vulkan/implicit_layer.d/$name" >"$1/vulkan/implicit_layer.d/$name"
}

# driver_manifest FILE LIBRARY
driver_manifest() {
    printf '{"file_format_version": "1.0.0", "ICD": {"library_path": "%s", "api_version": "1.3.0"}}' \
        "$2" >"$1"
}
driver_manifest faulty.json "$faulty"

devices() {
    driver=$main_driver:$old_driver:$swiftshader
    doctor 0
    has "3 of 3 devices passed; 0 errors"
    # The distribution's lavapipe may be one that cannot wait.
    local snapshots
    snapshots=$(grep -c "warning  pause: the driver ends loops" said.txt) || true
    ((snapshots <= 1)) || fail "$snapshots drivers cannot wait"
    has "0 errors, $snapshots warning"
    controlled $((3 - snapshots))
    all_right 3
    loader=old doctor 0 XDG_DATA_DIRS="$with_explicit"
    has "3 of 3 devices passed; 0 errors"
    all_right 3

    # The doctor's own calls are valid. The validation layer's messages go to the file.
    driver=$swiftshader
    doctor 0 XDG_DATA_DIRS="$healthy:$build/tests/layers/below/share" \
        VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
        VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG \
        VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false \
        VK_KHRONOS_VALIDATION_REPORT_FLAGS=error VK_KHRONOS_VALIDATION_LOG_FILENAME=validation.txt
    [[ -f validation.txt && ! -s validation.txt ]] || fail "$(cat validation.txt)"

    # Drivers are found in the standard folders too, and the user's settings change nothing.
    mkdir -p data/vulkan/{icd,settings}.d
    cp faulty.json data/vulkan/icd.d
    printf 'nsdi_shaderbreak.%s\n' debugging=off breaks=never 'shaders=none' samples=0 locals=0 \
        on_hit=abort break_at=doctor_shader.glsl:11 constant_id=7 log=theirs.jsonl nonsense=1 \
        attribution=command pause_timeout=0.001 printf_lines=0 >data/vulkan/settings.d/vk_layer_settings.txt
    doctor 0 VK_DRIVER_FILES= XDG_DATA_HOME="$scratch/data" VK_SHADERBREAK_ENABLE=1 \
        VK_SHADERBREAK_BREAKS=never VK_SHADERBREAK_samples=1 VK_NSDI_SHADERBREAK_ON_HIT=abort \
        VK_SHADERBREAK_LOG=theirs.jsonl
    has "Driver $scratch/data/vulkan/icd.d/faulty.json"
    all_right 1
    controlled 1
    [[ ! -e theirs.jsonl ]] || fail "the user's log was written"
}

# Most of these need no device, and end with status 2 for the lack of one.
manifests() {
    local driver=$scratch/none.json
    doctor 2
    has "ok       loader 1.4."
    has "ok       implicit manifest $healthy/vulkan/implicit_layer.d/$name"
    has "No device was found; 0 errors, 1 warning."
    has "warning  it does not start: vkCreateInstance returned VK_ERROR_INCOMPATIBLE_DRIVER"

    doctor 2 XDG_DATA_DIRS="$healthy:$healthy/../share/"
    lacks duplicate
    manifest second "$library"
    doctor 2 XDG_DATA_DIRS="$healthy:$scratch/second"
    has "warning  there are duplicate manifests"
    doctor 2 XDG_DATA_DIRS="$scratch/empty" VK_ADD_IMPLICIT_LAYER_PATH="$scratch/second/vulkan/implicit_layer.d"
    lacks "not installed"
    doctor 2 VK_IMPLICIT_LAYER_PATH="$scratch/empty"
    has "not installed where applications look"
    doctor 2 XDG_DATA_DIRS="$with_explicit"
    has "needs no explicit manifest"

    manifest gone $'/nowhere/\\\\u001b[2J.so'
    doctor 2 XDG_DATA_DIRS="$scratch/gone"
    has "error    implicit manifest $scratch/gone/"
    has 'its library is missing: /nowhere/\x1b[2J.so'
    lacks "not installed"

    # Byte 18 of an ELF file starts its machine, and 2 is SPARC.
    cp "$library" foreign.so
    printf '\2' | dd of=foreign.so bs=1 seek=18 conv=notrunc status=none
    manifest foreign ../../../foreign.so
    doctor 2 XDG_DATA_DIRS="$scratch/foreign"
    has "its library is for another architecture: $scratch/foreign.so"
    has "; 1 error"
    manifest narrow "$library" 's/"library_arch": "64"/"library_arch": "32"/'
    doctor 2 XDG_DATA_DIRS="$scratch/narrow"
    has "another architecture, of 32 bits"
    has "; 1 error"
    doctor 2 XDG_DATA_DIRS="$scratch/narrow:$scratch/foreign:$healthy"
    has "; 0 errors, 1 warning."

    manifest other "$faulty"
    doctor 2 XDG_DATA_DIRS="$scratch/other"
    has "its library cannot be loaded: $faulty: undefined symbol"
    manifest stuck "$library" s/disable_environment/unknown/
    doctor 2 XDG_DATA_DIRS="$scratch/stuck"
    has "it has no disable_environment"
    manifest torn "$library" 20q
    echo '{"layers": [1, {"name": 2}]}' >torn/vulkan/implicit_layer.d/theirs.json
    doctor 2 XDG_DATA_DIRS="$scratch/torn"
    has "$name: it cannot be read as JSON"
    lacks "manifest $scratch/torn/vulkan/implicit_layer.d/theirs.json"
}

setup() {
    manifests
    doctor 0 XDG_DATA_DIRS="$scratch/empty"
    has "warning  the layer is not installed where applications look"
    has "Run 'shaderbreak install', or use 'shaderbreak run'."
    all_right 1

    doctor 1 VK_SHADERBREAK_DISABLE=1
    has "error    VK_SHADERBREAK_DISABLE is set"
    has "1 of 1 device passed; 1 error"
    doctor 1 VK_LOADER_LAYERS_DISABLE='~all~'
    has 'VK_LOADER_LAYERS_DISABLE is "~all~"'
    has "error    by pipeline: the layer did not load"
    has "0 of 1 device passed"

    cp "$library" libVkLayer_shaderbreak.so
    manifest copy "$scratch/libVkLayer_shaderbreak.so"
    doctor 0 XDG_DATA_DIRS="$scratch/copy"
    has "it names another copy of the layer: $scratch/libVkLayer_shaderbreak.so"
    lacks "the loader chose"
    # This variable outranks the one that puts our own copy first.
    doctor 0 VK_IMPLICIT_LAYER_PATH="$scratch/copy/vulkan/implicit_layer.d"
    has "the loader chose another copy of the layer"

    # Not every distribution's loader is old.
    loader=old doctor 0
    local version
    version=$(sed -n 's/^  ok  *loader \([0-9.]*\):.*/\1/p' said.txt)
    if printf '%s\n' "$version" 1.3.246 | sort -CV; then
        has "loader $version needs an explicit manifest"
        loader=old doctor 0 XDG_DATA_DIRS="$with_explicit"
    fi
    has "0 errors, 0 warnings."

    mkdir broken
    echo "no library" >broken/libvulkan.so.1
    loader=broken doctor 2
    has "error    no Vulkan loader can be used: $scratch/broken/libvulkan.so.1"
    LD_LIBRARY_PATH=$scratch/broken "$program" check --help >/dev/null

    mkdir -p alone/bin
    cp "$program" alone/bin
    program=$scratch/alone/bin/shaderbreak doctor 2
    has "error    the layer's library is missing"
    doctor 2 TMPDIR="$scratch/nowhere"
    has "cannot make a temporary folder"
    for word in --timeout=0 --timeout=1s extra; do
        options=("$word")
        doctor 2
        has "Try 'shaderbreak doctor --help'."
    done
}

faults() {
    driver=$scratch/faulty.json
    doctor 0 FAULT=none
    all_right 1
    lacks "Hits are lost"

    doctor 1 FAULT=fewer
    has "error    compute, by pipeline: wrong count: 160 hits, expected 214"
    has "error    vertex, by command: wrong count: 0 + 0 hits, expected 2 + 1"
    lacks "hits, with the right"
    doctor 1 FAULT=more
    has "error    compute, by command: wrong count: 256 + 172 hits, expected 128 + 86"
    has "error    fragment, by pipeline: wrong count: 246 hits, expected 123"
    has "warning  vertex, by pipeline: 6 hits for 3 vertices"
    doctor 1 FAULT=value
    [[ $(grep -c "error  .*: wrong value: negated is" said.txt) == 6 ]] || fail "not 6 wrong values"
    doctor 1 FAULT=stray
    has "error    compute, by pipeline: a hit names line 13, which cannot fire"
    doctor 1 FAULT=no-stores
    has "error    vertex, by pipeline: not watched:"
    has "ok       fragment, by command"
    doctor 0 FAULT=no-graphics
    has "ok       compute, by command"
    lacks "vertex, by"
    doctor 0 FAULT=blind
    all_right 1
    has "warning  pause: the paused shader saw no sign of life"
    controlled 0
    doctor 0 FAULT=deaf
    has "Hits are lost if the process dies"
    has "pause: the shader waited"
    has "warning  live: a running shader did not see debugging enabled"
    doctor 1 FAULT=lost
    has "vkQueueSubmit returned VK_ERROR_DEVICE_LOST"

    driver=$scratch/faulty.json:$swiftshader
    doctor 1 FAULT=crash
    has "error    by pipeline: the trial crashed: Killed"
    has '| last words \x1b[2J'
    has "1 of 2 devices passed"
    all_right 1
    doctor 1 FAULT=start
    has "error    listing its devices crashed"
    all_right 1

    # A slow machine may time out on an earlier step, which has the same words.
    driver=$scratch/faulty.json options=(--timeout 2)
    doctor 1 FAULT=hang
    has "did not finish in 2 s"
    options=()
    doctor $((128 + 15)) FAULT=interrupt
}

# The paths through the doctor's own code, without the slow drivers.
sanitized() {
    manifests
    driver=$scratch/faulty.json
    doctor 0 FAULT=none
    all_right 1
    doctor 1 FAULT=value
    has "wrong value"
    lacks Sanitizer
}

"$part"
