#version 450
// A loop that a driver unrolls, unless the code of its site makes the body too large.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "site.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uint index = gl_GlobalInvocationID.x % WORDS;
    uint x = index;
#ifdef UNROLL
    [[unroll]]
#endif
    for (uint i = 0; i < ROUNDS; i++) {
        x = x * 1664525 + 1013904223;
        x ^= x >> 13;
        CHECK(x);
    }
    data[index] = x;
}
