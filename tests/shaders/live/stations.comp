#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_debug_printf : require
#include "shaderbreak.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint sites, rounds; } push;

// Every invocation passes the sites that the bits of `sites` choose.
void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint sum = id * 3;
    if ((push.sites & 8) != 0 && id == 0)
        debugPrintfEXT("on the way, with %u", uint(IsDebuggingEnabled()));
    if ((push.sites & 1) != 0)
        DebugBreak(); // line 17
    for (uint round = 0; round < push.rounds; round++) {
        sum += round; // line 19
        if ((push.sites & 2) != 0)
            DebugBreak(); // line 21
    }

    data[id] = sum; // line 24
}
