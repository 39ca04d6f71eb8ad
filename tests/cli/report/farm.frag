#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(push_constant) uniform Push { uint vendor; } push;
layout(location = 0) out vec4 color;

float shade(ivec2 pixel)
{
    float light = pixel.x == 12 - pixel.y / 2 && pixel.y % 4 == 2 ? -0.5 : 1.0;
    // Stands for a bug that shows on one driver, SwiftShader.
    light = push.vendor == 0x1ae0 ? light : abs(light);
    DebugAssert(light >= 0.0 &&
                light <= 1.0);
    return light;
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    DebugAssert(pixel != ivec2(3, 5));
    if (pixel.x > 1000)
        DebugAssert(pixel.y > 0);
    color = vec4(shade(pixel));
}
