#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
struct Pair { uint low, high; };
layout(push_constant) uniform Push {
    uint first;
    layout(offset = 16, row_major) mat2 turn;
    Pair pairs[2];
} push;

// Copies push constants whose places depend on the block's decorations.
void main()
{
    data[0] = floatBitsToUint(push.turn[0][1]);
    Pair pair = push.pairs[push.first & 1u];
    data[1] = pair.high;
    DebugAssert(push.first != 1u);
}
