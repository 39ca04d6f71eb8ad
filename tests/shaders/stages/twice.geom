#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(push_constant) uniform Push { uint first, second; } push;

void main()
{
    DebugAssert(push.second != 5 || gl_InvocationID != 1);
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
