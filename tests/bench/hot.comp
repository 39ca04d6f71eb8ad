#version 450
#extension GL_GOOGLE_include_directive : require
#include "site.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uint index = gl_GlobalInvocationID.x % WORDS;
    uint x = index;
    vec2 sum = vec2(0);
    for (uint i = 0; i < push.rounds; i++) {
        x = x * 1664525 + 1013904223;
        x ^= x >> 13;
        sum += vec2(x & 255, x >> 24);
        CHECK(x);
    }
    data[index] = x + uint(sum.x + sum.y);
}
