#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef DEMOTE
#extension GL_EXT_demote_to_helper_invocation : require
#endif
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { uint first, second; } push;
layout(location = 0) out vec4 color;

void main()
{
#ifdef DEMOTE
    if (gl_FragCoord.y > 1.0)
        demote;
#endif
    float wave = sin(gl_FragCoord.x * gl_FragCoord.y);
    DebugAssert(push.second != 1); // everywhere
    DebugAssert(push.second != 2 || gl_FragCoord.xy != vec2(3.5, 5.5)); // one pixel
    color = vec4(wave, dFdx(wave), dFdy(wave), 1.0);
}
