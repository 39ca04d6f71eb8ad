#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { layout(offset = LIMIT - 8) uint low; uint high; } push;

void main()
{
    data[0] = push.low;
    data[1] = push.high;
#ifdef BREAK
    DebugBreak();
#endif
}
