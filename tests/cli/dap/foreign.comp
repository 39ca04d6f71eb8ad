#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
#line 40 "/farm/checkout/effects/glow.comp"
void main()
{
    data[0] += 7;
    DebugBreak();
    data[1] += 9;
}
