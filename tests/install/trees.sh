#!/usr/bin/env bash
# An installed tree and a tarball work on their own, through the system's loader.
# usage: trees.sh SOURCE BUILD SDK DRIVER
set -euo pipefail
source=$1 build=$2 sdk=$3 driver=${SHADERBREAK_TEST_DRIVER:-$4}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$1"
    exit 1
}

demo_with() {
    env -i HOME="$scratch" VK_DRIVER_FILES="$driver" XDG_DATA_DIRS="$1/share" \
        VK_INSTANCE_LAYERS=VK_LAYER_NSDI_shaderbreak "$build/bin/shaderbreak-demo" 2>&1
}

check_tree() {
    local said
    said=$(demo_with "$1") || fail "the demo failed with $1: $said"
    [[ $said == "Running on "*"particles.comp:"*"invocation (777, 0, 0)"* ]] || fail "no hit in: $said"
    "$1/bin/shaderbreak" check "$build/shaders/particles.spv" >/dev/null || fail "the command failed"
    said=$(env -i HOME="$scratch" VK_DRIVER_FILES="$driver" "$1/bin/shaderbreak" doctor 2>&1) ||
        fail "the doctor failed in $1: $said"
    [[ $said == *"layer: $(realpath "$1")/lib"*"fragment, by command: 72 + 51 hits"* ]] ||
        fail "the doctor tried no device in $1: $said"
    ls "$1"/include/shaderbreak/shaderbreak.{glsl,hlsl,slang} >/dev/null
    if readelf --dynamic "$1"/lib*/libVkLayer_shaderbreak.so "$1/bin/shaderbreak" | grep PATH; then
        fail "a binary in $1 has a search path"
    fi
    if readelf --dynamic "$1/bin/shaderbreak" | grep NEEDED | grep -vE '\[(lib[cm]\.so|ld-linux)'; then
        fail "the command needs more than the C library"
    fi
}

if demo_with "$scratch/nothing" >/dev/null; then
    fail "the demo passed with no layer installed"
fi

# From a copy of the sources, with a space in its path, that is gone before the tree is used.
mkdir "$scratch/a checkout"
tar -C "$source" --exclude='./.*' --exclude=./build -c . | tar -C "$scratch/a checkout" -x
VULKAN_SDK=$sdk "$scratch/a checkout/dev" install "$scratch/prefix" -DCMAKE_BUILD_TYPE=Debug >/dev/null
(cd "$scratch/a checkout/build/install" && cpack -B "$scratch/package" >/dev/null)
for explicit in ON OFF; do
    cmake "$scratch/a checkout/build/install" -DSHADERBREAK_EXPLICIT_MANIFEST=$explicit >/dev/null
    cmake --install "$scratch/a checkout/build/install" --prefix "$scratch/$explicit" >/dev/null
done
[[ -s $scratch/prefix/share/shaderbreak/shaderbreak.vsix ]] || fail "the extension is not installed"
[[ -d $scratch/ON/share/vulkan/explicit_layer.d && ! -d $scratch/OFF/share/vulkan/explicit_layer.d ]] ||
    fail "SHADERBREAK_EXPLICIT_MANIFEST has no effect"
rm -rf "$scratch/a checkout"
mv "$scratch/prefix" "$scratch/moved"
check_tree "$scratch/moved"

mkdir "$scratch/unpacked"
tar -C "$scratch/unpacked" --strip-components=1 -xf "$scratch"/package/*.tar.gz
check_tree "$scratch/unpacked"
