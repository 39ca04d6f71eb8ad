#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { uint bad_vertex; } push;

void main()
{
    DebugAssert(gl_VertexIndex != push.bad_vertex);
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(corner * 4.0 - 1.0, 0.25, 1.0);
}
