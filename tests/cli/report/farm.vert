#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"

void main()
{
    DebugAssert(gl_VertexIndex < 3);
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(corner * 4.0 - 1.0, 0.25, 1.0);
}
