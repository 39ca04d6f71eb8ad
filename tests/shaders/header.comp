#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
// The id that the layer would take for itself; glslang 12 stops at 2047.
#ifndef CROWDING_ID
#define CROWDING_ID 0
#endif
layout(constant_id = CROWDING_ID) const uint crowding = 5;

bool counted(bool value)
{
    data[0]++;
    return value;
}

void main()
{
    if (push.first == 1)
        DebugAssert(counted(false));
    else
        data[1] = crowding;
    data[2] = uint(IsDebuggingEnabled());
    DebugBreak(); // always
}
