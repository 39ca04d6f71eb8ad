#!/usr/bin/env bash
# The layer works on either side of the validation layer: usage: validation.sh BUILD
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"

# The layers of the device's chain, from the application down, as the loader tells them.
chain() {
    sed -n '/vkCreateDevice layer callstack/,/<Device>/s/.* \(VK_LAYER_[A-Za-z_]*\)$/\1/p' \
        said.txt | paste -sd:
}

for order in $ours:$validation $validation:$ours; do
    echo "$order"
    run VK_INSTANCE_LAYERS="$order" VK_LOADER_DEBUG=layer VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true \
        "$subject" "$asserting"
    check test "$(chain)" = "$order"
    has said.txt "heard SHADERBREAK-hit: assert.comp:12: DebugBreak in scramble(), hit 1 time"
    has said.txt 'compute pipeline "scrambler", dispatch 0 of'
    has said.txt "value = 2989"
    has said.txt "tool: Khronos Validation Layer"
    has said.txt "tool: shaderbreak"
    check test -z "$(validation_ids)"

    run VK_INSTANCE_LAYERS="$order" "$subject" "$build/shaders/plain.spv"
    lacks said.txt "heard SHADERBREAK"
    check test -z "$(validation_ids)"
done
