#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int tag;
layout(location = 2) in vec4 unfed;
layout(location = 0) out vec4 color;

void main()
{
    color.a = 1.0; // start
    if (uv.x > 0.25)
        color.r = uv.x;
    color.rgb = vec3(uv, tag); // last
}
