#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
    DebugBreak();
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
