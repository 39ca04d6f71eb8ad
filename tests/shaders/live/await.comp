#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef VULKAN_MODEL
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) volatile buffer Data { uint spinning; };

void main()
{
    uint clue = 42;
    spinning = 1;
    while (!IsDebuggingEnabled()) {
    }
    DebugBreak();
}
