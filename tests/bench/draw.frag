#version 450
#extension GL_GOOGLE_include_directive : require
#include "site.glsl"
layout(location = 0) out vec4 color;

void main()
{
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint x = (pixel.y * 16 + pixel.x + push.rounds) * 1664525 + SALT;
    vec4 shade = unpackUnorm4x8(x);
    CHECK(x);
    color = shade;
}
