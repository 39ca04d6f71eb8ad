#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { uint first, second; } push;

// Covers the 136 pixels with x + y < 16, so that quads on the diagonal have helper invocations.
void main()
{
    DebugAssert(push.first != 1 || gl_VertexIndex != 2);
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(corner * 2.0625 - 1.0, 0.25, 1.0);
}
