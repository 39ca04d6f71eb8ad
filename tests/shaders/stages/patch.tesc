#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(vertices = 3) out;
layout(push_constant) uniform Push { uint first, second; } push;

void main()
{
    DebugAssert(push.second != 3 || gl_InvocationID != 2);
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
}
