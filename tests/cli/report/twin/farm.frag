#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(location = 0) out vec4 color;

// Both asserts end on the same lines as two of ../farm.frag, in functions with the same names.
float shade(ivec2 pixel)
{
    float light = 1.0;

    // This one never fires, and its last line is the same as the other's.
    DebugAssert(pixel.x >= 0 &&
                light <= 1.0);
    return light;
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    DebugAssert(pixel.x != 7 || pixel.y > 1);
    color = vec4(shade(pixel));
}
