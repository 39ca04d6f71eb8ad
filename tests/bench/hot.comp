#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef PRINTF
#extension GL_EXT_debug_printf : require
#define SITE() debugPrintfEXT("%u", x)
#else
#include "shaderbreak.glsl"
#define SITE() DebugBreak()
#endif
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint rounds, limit; } push;

void main()
{
    uint x = gl_GlobalInvocationID.x;
    for (uint i = 0; i < push.rounds; i++) {
        x = x * 1664525 + 1013904223;
        x ^= x >> 13;
        if (x >> 1 >= push.limit)
            SITE();
    }
    data[gl_GlobalInvocationID.x % 16384] = x;
}
