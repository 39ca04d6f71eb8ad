#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(triangles) in;
layout(push_constant) uniform Push { uint first, second; } push;

void main()
{
    vec3 weight = gl_TessCoord;
    DebugAssert(push.second != 4 || weight.y != 1.0);
    gl_Position = weight.x * gl_in[0].gl_Position + weight.y * gl_in[1].gl_Position + weight.z * gl_in[2].gl_Position;
}
