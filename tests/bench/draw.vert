#version 450

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
#ifdef WHOLE_SCREEN
    corner = corner * 4 - 1;
#endif
    gl_Position = vec4(corner, 0, 1);
}
