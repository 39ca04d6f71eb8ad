#version 450
layout(location = 0) out vec2 uv;
layout(location = 1) flat out int tag;
layout(location = 2) out vec4 unfed;

void main()
{
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.25, 1.0); // position
    tag = 42; // tag
}
