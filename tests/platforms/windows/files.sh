#!/usr/bin/env bash
# files.sh BUILD: what can be told of the Windows build without running it.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../common.sh"
build=$1

x86_64-w64-mingw32-objdump -p "$build/lib/VkLayer_shaderbreak.dll" >layer.txt
exports=$(sed -n '/Ordinal\/Name Pointer\] Table/,/^$/s/.*\] \(.*\)/\1/p' layer.txt | tail -n +2)
[[ $exports == vkNegotiateLoaderLayerInterfaceVersion ]] || fail "The layer exports: $exports"
x86_64-w64-mingw32-objdump -p "$build/bin/shaderbreak.exe" >cli.txt
has cli.txt "DLL Name: KERNEL32.dll"
! grep "DLL Name" layer.txt cli.txt | grep -viE ' (advapi32|kernel32|msvcrt)\.dll$|^cli.* user32\.dll$' ||
    fail "These do not come with Windows, or are more than the layer should bring."

manifests=$build/share/vulkan/implicit_layer.d
path=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["layer"]["library_path"])' \
    <"$manifests/VkLayer_shaderbreak.json")
[[ $path != */* && -f $manifests/${path//\\//} ]] || fail "The manifest names $path."
