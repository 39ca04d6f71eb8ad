// The doctor's shader, for all three stages. verdict.c works out what it must report.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { uint stride, salt; } push;

void examine(uint id)
{
    uint stride = push.stride;
    int negated = -int(id + push.salt);
    vec2 parts = vec2(id, push.salt) * 0.25;
    DebugAssert(id % stride != 0);
    DebugAssert(id < 256); // holds everywhere
}

#if defined(STAGE_comp)
layout(local_size_x = 64) in;
void main()
{
    examine(gl_GlobalInvocationID.x);
}
#elif defined(STAGE_vert)
// Covers the pixels with x + y < 16, so that quads on the diagonal have helper invocations.
void main()
{
    examine(uint(gl_VertexIndex));
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0625 - 1.0, 0.25, 1.0);
}
#else
void main()
{
    examine(uint(gl_FragCoord.y) * 16 + uint(gl_FragCoord.x));
}
#endif
