#!/usr/bin/env bash
# install.sh BUILD LOADER DRIVER: `install` and `uninstall`, from copies of the tree.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../platforms/common.sh"
build=$1 loader=$2 driver=$3
manifests=share/vulkan/implicit_layer.d
name=VkLayer_shaderbreak.json
mine=home/.local/$manifests
system=$scratch/nothing

copy_tree() {
    mkdir -p "$1"/{bin,lib,"$manifests"}
    cp "$build/bin/shaderbreak" "$1/bin"
    cp "$build/lib/libVkLayer_shaderbreak.so" "$1/lib"
    cp -r "$build/share/shaderbreak" "$1/share"
    cp "$build/$manifests/$name" "$1/$manifests"
}

# say STATUS [NAME=VALUE]... COMMAND...
say() {
    local status=0
    env -i HOME="$scratch/home" XDG_DATA_DIRS="$system" XDG_CONFIG_DIRS="$scratch/nothing" \
        LD_LIBRARY_PATH="$scratch/loader" VK_DRIVER_FILES="$driver" "${@:2}" &>said.txt || status=$?
    ((status == $1)) || fail "Line ${BASH_LINENO[0]}: status $status:" "$(cat said.txt)"
}

holds() {
    [[ $(cd "$mine" && echo *) == "$*" ]] || fail "Line ${BASH_LINENO[0]}: $(ls "$mine")"
}

mkdir -p loader "$mine"
ln -s "$loader" loader/libvulkan.so.1
copy_tree 'first "é"'
copy_tree second
sed 's/"64"/"32"/; s|/lib/|/lib32/|' "second/$manifests/$name" >"first \"é\"/$manifests/VkLayer_shaderbreak_32.json"
echo '{"layer": {"name": "VK_LAYER_other"}}' >"$mine/VkLayer_shaderbreak_fork.json"
demo=(VK_SHADERBREAK_ENABLE=1 "$build/bin/shaderbreak-demo")

say 0 'first "é"/bin/shaderbreak' install
holds "$name" VkLayer_shaderbreak_32.json VkLayer_shaderbreak_fork.json
has "$mine/VkLayer_shaderbreak_32.json" /lib32/
say 0 "${demo[@]}"
has said.txt particles.comp:
say 0 'first "é"/bin/shaderbreak' install
has said.txt "Already registered"
# The registered copy of a tree's own manifest is no rival to it.
say 2 'first "é"/bin/shaderbreak' run env
! grep VK_ADD_IMPLICIT said.txt || fail "The loader would warn of a duplicate."

say 0 second/bin/shaderbreak install
holds "$name" VkLayer_shaderbreak_fork.json
has "$mine/$name" "$scratch/second/lib/libVkLayer_shaderbreak.so"
say 0 'first "é"/bin/shaderbreak' uninstall
holds VkLayer_shaderbreak_fork.json
say 0 second/bin/shaderbreak uninstall
has said.txt "Nothing was registered"

say 0 XDG_DATA_HOME="$scratch/data/new" second/bin/shaderbreak install
[[ -f data/new/vulkan/implicit_layer.d/$name ]] || fail "XDG_DATA_HOME does not count."
say 2 HOME= second/bin/shaderbreak install
say 2 second/bin/shaderbreak install now

# A tree where the loader looks needs no copy.
say 0 second/bin/shaderbreak install
system=$scratch/second/share
say 0 second/bin/shaderbreak install
has said.txt "Applications already find"
holds VkLayer_shaderbreak_fork.json
system=$scratch/nothing

# What a link leads to, and a tree in ~/.local, keep their files.
ln -s "$scratch/second/$manifests/$name" "$mine"
say 0 second/bin/shaderbreak install
[[ ! -L $mine/$name ]] || fail "The link stays."
cmp "second/$manifests/$name" "$build/$manifests/$name"
copy_tree home/.local
say 0 home/.local/bin/shaderbreak install
say 2 second/bin/shaderbreak install
has said.txt "part of another installation"
say 0 home/.local/bin/shaderbreak uninstall
cmp "$mine/$name" "$build/$manifests/$name"
