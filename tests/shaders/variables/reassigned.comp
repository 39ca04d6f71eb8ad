#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

// spirv-opt deletes the second DebugValue of `again = first`, which leaves `second` as the last.
void main()
{
    uint first = push.first, second = push.second;
    uint again = first;
    again = second;
    data[0] = again;
    again = first;
    uint once = first + 1u;
    once *= 2u;
    data[1] = again + once;
#ifndef SHADERBREAK_DISABLE
    DebugBreak();
#endif
}
