#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(location = 0) out vec4 color;

void main()
{
    if (gl_FragCoord.y > 1.0)
        discard;
    DebugBreak();
    color = vec4(1.0);
}
