#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef VULKAN_MODEL
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif
#include "common.glsl"
layout(local_size_x = 64) in;

uint scramble(uint value)
{
    DebugAssert(value != 0xbad);
    return floatBitsToUint(sqrt(float(value) + 0.3)) * 7 + value;
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    data[id] = scramble(data[id]);
}
