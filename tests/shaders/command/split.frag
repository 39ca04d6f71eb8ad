#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { layout(offset = 16) uint bad_columns; uint color; } push;
layout(location = 0) out vec4 color;

void main()
{
    DebugAssert(gl_FragCoord.x > float(push.bad_columns));
    color = unpackUnorm4x8(push.color);
}
