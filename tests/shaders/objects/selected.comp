#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second; } push;

void main()
{
    uint factor = FACTOR;
    DebugAssert(push.second != 0xbad);
    atomicAdd(data[push.first], factor);
}
