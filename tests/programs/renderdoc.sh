#!/usr/bin/env bash
# RenderDoc above the layer, below it, and replaying under it: usage: renderdoc.sh BUILD
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
need renderdoccmd python3
borrow_layer implicit renderdoc_capture.json
start_x_server
hit="assert.comp:12: DebugBreak in scramble(), hit 1 time"

# record [NAME=VALUE]... renderdoccmd capture [OPTION]... makes frame_capture.rdc.
record() {
    rm -f frame_capture.rdc
    run "$@" --wait-for-exit --working-dir . "$subject" "$asserting"
    has said.txt "first word:"
    has log.jsonl '"event":"end"'
}

# The capture has the application's one module, and no address.
is_the_applications_own() {
    run renderdoccmd convert -f frame_capture.rdc -o frame.zip.xml -c zip.xml
    rm -rf buffers
    python3 -m zipfile -e frame.zip buffers
    local modules
    modules=$(sed -n 's/.*<buffer name="pCode".*>\([0-9]*\)<\/buffer>/\1/p' frame.zip.xml)
    check test "$(wc -w <<<"$modules")" = 1
    check cmp "buffers/$(printf %06d "$modules")" "$asserting"
    has frame.zip.xml 'name="pSpecializationInfo"'
    lacks frame.zip.xml 'name="constantID"'
    lacks frame.zip.xml DEVICE_ADDRESS
}

echo "Above the layer, RenderDoc mutes the messenger, so the hit is printed"
record VK_INSTANCE_LAYERS=$ours renderdoccmd capture
has said.txt "$hit"
has said.txt 'compute pipeline "scrambler", dispatch 0 of'
has said.txt 'in "scrambling"'
lacks said.txt "heard SHADERBREAK"
is_the_applications_own

echo "Replaying under the layer"
run VK_INSTANCE_LAYERS=$ours VK_SHADERBREAK_BREAK_AT="assert.comp:19 if id == 5" \
    renderdoccmd replay --loops 1 frame_capture.rdc
has said.txt "$hit"
has said.txt "assert.comp:19: breakpoint in main(), hit 1 time"

echo "Unmuted, the messenger hears it"
record VK_INSTANCE_LAYERS=$ours renderdoccmd capture --opt-api-validation-unmute
has said.txt "heard SHADERBREAK-hit: $hit"

# Two implicit layers load in the order of XDG_DATA_DIRS, which has ours first. With the
# constant left alone, the module can be compared byte for byte.
echo "Below the layer"
record VK_SHADERBREAK_ENABLE=1 VK_SHADERBREAK_DEBUGGING=app renderdoccmd capture
has said.txt "is not watched: RenderDoc is below shaderbreak"
lacks log.jsonl '"event":"hit"'
is_the_applications_own
