#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(push_constant) uniform Push { uint red, second; } push;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
#ifdef LEAVE
    if (uv.x < 0.5) // test
        LEAVE;
#endif
    color = vec4(float(push.red) / 255.0, dFdx(uv.x), uv.y, 1.0);
}
