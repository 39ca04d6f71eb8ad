#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_EXT_spec_constant_composites : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform sampler2D images[2];

const int number = IsDebuggingEnabled() ? 1 : 0;

// Each build has one way to use the constant.
void main()
{
#if defined(LENGTH)
    uint history[IsDebuggingEnabled() ? 8 : 2];
    history[history.length() - data[0]] = 1;
#elif defined(SUM)
    uint history[number + 1];
    history[number + data[0]] = 1;
#elif defined(CHECK)
    uint history[!IsDebuggingEnabled() ? 2 : 8];
    if (!IsDebuggingEnabled())
        history[data[0]] = 1;
#elif defined(DESCRIPTOR)
    data[0] = uint(texelFetch(images[number], ivec2(0), 0).x);
#elif defined(LEVEL)
    data[number] = uint(texelFetch(images[0], ivec2(0), number).x) + textureSize(images[0], number).x;
#elif defined(OFFSET)
    data[0] = uint(texelFetchOffset(images[0], ivec2(0), 0, ivec2(number)).x);
#elif defined(FOREIGN)
    data[0] = min3(uint(number), data[1], data[2]);
#elif defined(TABLE)
    const int table[2] = int[](number, 5);
    data[0] = table[data[1]];
#endif
}
