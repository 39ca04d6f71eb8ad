#version 460
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedo[2];
layout(binding = 1, rgba8) uniform readonly image2D mask;

vec4 shade(sampler2D map, vec2 at)
{
    vec4 texel = texture(map, at);
    if (texel.a < 0.5)
        discard;
    return texel;
}

void main()
{
    vec4 sum = imageLoad(mask, ivec2(gl_FragCoord.xy));
    do {
        sum += shade(albedo[1], uv + sum.xy);
    } while (sum.a < 1.0 && sum.r > 0.0);
    DebugAssert(!isnan(sum.r));
    color = sum;
}
