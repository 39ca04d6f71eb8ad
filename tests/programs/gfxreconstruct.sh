#!/usr/bin/env bash
# GFXReconstruct above the layer, below it, and replaying under it: usage: gfxreconstruct.sh BUILD
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
need gfxrecon-replay gfxrecon-convert gfxrecon-extract
borrow_layer explicit VkLayer_gfxreconstruct.json
hit="assert.comp:12: DebugBreak in scramble(), hit 1 time"

# Leaves the capture's calls in capture.jsonl, and its modules in modules/.
unpack() {
    rm -rf modules
    gfxrecon-convert capture.gfxr >/dev/null
    gfxrecon-extract --dir modules capture.gfxr >/dev/null
    has capture.jsonl '"name":"vkCmdDispatch"'
}

calls() {
    grep -o '"name":"vk[A-Za-z0-9]*"' capture.jsonl
}

# The capture has the application's one module, and no trace of what instrumenting needs.
is_the_applications_own() {
    unpack
    check cmp modules/* "$asserting"
    check diff plain-calls.txt <(calls | grep -v '"vk\(GetPhysicalDevice\|Enumerate\)')
    lacks capture.jsonl '"bufferDeviceAddress":'
    lacks capture.jsonl '"constantID":'
}

replays_with_the_hit() {
    run VK_INSTANCE_LAYERS=$ours:$validation gfxrecon-replay capture.gfxr
    has said.txt "$hit"
    has said.txt 'compute pipeline "scrambler", dispatch 0 of'
    has said.txt 'invocation (777, 0, 0)'
    has said.txt 'value = 2989'
    check test -z "$(validation_ids)"
}

echo "A capture made without the layer gives its hits in a replay"
run VK_INSTANCE_LAYERS=$gfxreconstruct "$subject" "$asserting"
lacks said.txt DebugBreak
unpack
calls | grep -v '"vk\(GetPhysicalDevice\|Enumerate\)' >plain-calls.txt
replays_with_the_hit
lacks said.txt breakpoint
run VK_SHADERBREAK_ENABLE=1 VK_SHADERBREAK_BREAK_AT="assert.comp:19 if id == 5" \
    gfxrecon-replay capture.gfxr
has said.txt "assert.comp:19: breakpoint in main(), hit 1 time"
has said.txt "id = 5"
has log.jsonl '"kind":"breakpoint"'

echo "A capture of a stripped shader gives the same, with its symbols"
"$build/bin/shaderbreak" strip "$asserting" -o shipped.spv --symbols symbols >/dev/null
run VK_INSTANCE_LAYERS=$gfxreconstruct "$subject" shipped.spv
run VK_SHADERBREAK_ENABLE=1 gfxrecon-replay capture.gfxr
has said.txt "hit 1 time"
lacks said.txt "assert.comp"
run VK_SHADERBREAK_ENABLE=1 VK_SHADERBREAK_SYMBOLS=symbols \
    VK_SHADERBREAK_BREAK_AT="assert.comp:19 if id == 5" gfxrecon-replay capture.gfxr
has said.txt "$hit"
has said.txt "assert.comp:19: breakpoint in main(), hit 1 time"

echo "Above the layer"
run VK_INSTANCE_LAYERS=$gfxreconstruct:$ours:$validation "$subject" "$asserting"
has said.txt "heard SHADERBREAK-hit: $hit"
has said.txt "tool: GFXReconstruct"
has said.txt "tool: shaderbreak"
lacks said.txt unwatched
check test -z "$(validation_ids)"
is_the_applications_own
replays_with_the_hit

# With the constant left alone, the module can be compared byte for byte.
echo "Below the layer"
run VK_SHADERBREAK_ENABLE=1 VK_INSTANCE_LAYERS=$gfxreconstruct VK_SHADERBREAK_CHECK=note \
    VK_SHADERBREAK_DEBUGGING=app "$subject" "$asserting"
has said.txt "is not watched: GFXReconstruct is below shaderbreak"
has said.txt "name $ours after the tool's layer in VK_INSTANCE_LAYERS"
has log.jsonl '"event":"finding"'
lacks log.jsonl '"event":"hit"'
is_the_applications_own
has capture.jsonl "\"apiVersion\":$((1 << 22 | 1 << 12))},\"enabledLayerCount\""
replays_with_the_hit

echo "Below the layer, the constant is still patched"
constant=$build/shaders/constant-bool-IsDebuggingEnabled-7.spv
run VK_INSTANCE_LAYERS=$gfxreconstruct "$subject" "$constant"
has said.txt "first word: 0"
run VK_INSTANCE_LAYERS=$ours:$gfxreconstruct "$subject" "$constant"
has said.txt "first word: 1"

echo "Through the system's loader, in the order of VK_LAYER_PATH"
explicit=vulkan/explicit_layer.d
run LD_LIBRARY_PATH="$layers/runtime" XDG_DATA_DIRS="$layers/old/share" \
    VK_LAYER_PATH="$scratch/tools/$explicit:$layers/old/share/$explicit" \
    VK_INSTANCE_LAYERS=$gfxreconstruct:$ours "$subject" "$asserting"
has said.txt "$hit"
is_the_applications_own

echo "Below the layer with a library of another name, so that only the list of tools tells"
library=$(find /usr/lib /usr/lib64 -name libVkLayer_gfxreconstruct.so -print -quit)
cp "$library" stranger.so
sed -i "s|\"library_path\": *\"[^\"]*\"|\"library_path\": \"$scratch/stranger.so\"|" \
    tools/vulkan/explicit_layer.d/VkLayer_gfxreconstruct.json
run VK_INSTANCE_LAYERS=$ours:$gfxreconstruct VK_SHADERBREAK_DEBUGGING=app "$subject" "$asserting"
has said.txt 'set ignore_tools to "GFXReconstruct"'
is_the_applications_own

echo "When told to ignore it, the layer does leave what these checks look for"
run VK_INSTANCE_LAYERS=$ours:$gfxreconstruct VK_SHADERBREAK_IGNORE_TOOLS='gfx*' \
    "$subject" "$asserting"
has said.txt "$hit"
unpack
has capture.jsonl '"bufferDeviceAddress":'
has capture.jsonl '"constantID":'
