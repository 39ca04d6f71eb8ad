#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main()
{
    if (gl_GlobalInvocationID.x < push.first)
        DebugBreak(); // common
    uint number = gl_GlobalInvocationID.x + 1;
    if (number == push.second)
        DebugBreak(); // rare
}
