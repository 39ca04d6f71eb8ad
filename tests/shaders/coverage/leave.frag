#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(push_constant) uniform Push { uint unused, mode; };
layout(location = 0) out vec4 color;

void leave()
{
    if (mode == 0) // runs 0
        LEAVE; // runs 0
}

void main()
{
    color = vec4(dFdx(gl_FragCoord.x)); // runs 0
    if (IS_HELPER)
        color.x = 0.5; // runs 9
    leave(); // runs 0
    color.y = dFdx(color.x); // runs 1
}
