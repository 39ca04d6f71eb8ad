#version 450
// Invocations of one group leave a loop with sites at different times.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_debug_printf : require
#include "common.glsl"
layout(local_size_x = 32) in;

void main()
{
    uint id = gl_LocalInvocationID.x;
    uint rounds = 0;
    for (; rounds < push.first - id; rounds++) {
        DebugAssert(rounds != push.second);
        if (rounds == push.first)
            debugPrintfEXT("never");
    }
    data[id] = rounds;
}
