#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

#ifndef FACTOR
#define FACTOR 3
#endif

uint secret_helper(uint secret_value)
{
    DebugAssert(secret_value != 5);
    switch (secret_value) {
    case 2:
        return 100;
    default:
        return secret_value * FACTOR;
    }
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    data[id] = secret_helper(id);
}
