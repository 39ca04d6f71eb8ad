#!/usr/bin/env bash
# An installed tree, a tarball and a .deb work on their own, through the system's loader.
# usage: trees.sh SOURCE BUILD SDK DRIVER
set -euo pipefail
source=$1 build=$2 sdk=$3 driver=${SHADERBREAK_TEST_DRIVER:-$4}
sysroot=$(compgen -G "$source/.env-sysroot/x86_64-*/sysroot") || [[ $(uname -m) != x86_64 ]]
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

# completions TREE WORD...
completions() {
    bash -c 'source "$0/share/bash-completion/completions/shaderbreak"
             COMP_WORDS=(shaderbreak "$@") COMP_CWORD=$#; _shaderbreak; echo "${COMPREPLY[*]}"' "$@"
}

check_helpers() {
    local flags project=$scratch/project
    grep -qF -- '\-\-fail\-on WHAT' "$1/share/man/man1/shaderbreak.1" || fail "the man page lacks an option"
    [[ $(completions "$1" doc) == doctor && $(completions "$1" run --fa) == --fail-on &&
        -z $(completions "$1" check --fa) && -z $(completions "$1" run -- game --fa) ]] ||
        fail "the completions are wrong"
    flags=$(PKG_CONFIG_PATH=$1/share/pkgconfig pkg-config --variable=includedir shaderbreak)
    [[ $flags -ef $1/include/shaderbreak ]] || fail "pkg-config gives $flags"
    rm -rf "$project" && mkdir "$project"
    # shellcheck disable=SC2016 # CMake's variables
    printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(user NONE)' \
        'find_package(shaderbreak 0.1 REQUIRED)' 'file(WRITE found ${shaderbreak_INCLUDE_DIR})' \
        >"$project/CMakeLists.txt"
    cmake -S "$project" -B "$project/build" -G Ninja -DCMAKE_PREFIX_PATH="$1" >/dev/null
    [[ $(<"$project/found") -ef $1/include/shaderbreak ]] || fail "CMake finds another folder"
}

# With that C library's own dynamic linker, which looks for every symbol at once.
loads_on_old_glibc() {
    local said
    said=$(LD_BIND_NOW=1 LD_PRELOAD=$2 "$sysroot/lib64/ld-linux-x86-64.so.2" \
        --library-path "$sysroot/lib64" "$1/bin/shaderbreak" --version 2>&1) && [[ $said == "shaderbreak "* ]]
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
    check_helpers "$1"
    if readelf --dynamic "$1"/lib*/libVkLayer_shaderbreak.so "$1/bin/shaderbreak" | grep PATH; then
        fail "a binary in $1 has a search path"
    fi
    if readelf --dynamic "$1/bin/shaderbreak" | grep NEEDED | grep -vE '\[(lib(c|m|dl|pthread)\.so|ld-linux)'; then
        fail "the command needs more than the C library"
    fi
}

if demo_with "$scratch/nothing" >/dev/null; then
    fail "the demo passed with no layer installed"
fi

# From a copy of the sources, with a space in its path, that is gone before the tree is used.
mkdir "$scratch/a checkout"
tar -C "$source" --exclude='./.*' --exclude=./build -c . | tar -C "$scratch/a checkout" -x
VULKAN_SDK=$sdk "$scratch/a checkout/dev" install "$scratch/prefix" -DCMAKE_BUILD_TYPE=Debug \
    -DSHADERBREAK_SYSROOT="$sysroot" >/dev/null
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

dpkg-deb --extract "$scratch"/package/*.deb "$scratch/debian"
check_tree "$scratch/debian/usr"
[[ $sysroot ]] || exit 0
[[ $(dpkg-deb --field "$scratch"/package/*.deb Depends) == "libc6 (>= 2.28)"* ]] || fail "the .deb needs more"
loads_on_old_glibc "$scratch/unpacked" "$scratch"/unpacked/lib*/libVkLayer_shaderbreak.so ||
    fail "the tarball does not load on glibc 2.28"
if nm -D "$build/lib/libVkLayer_shaderbreak.so" | grep -q GLIBC_2.34 &&
    loads_on_old_glibc "$scratch/unpacked" "$build/lib/libVkLayer_shaderbreak.so"; then
    fail "a layer for a newer glibc loaded too"
fi
