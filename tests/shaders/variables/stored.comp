#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_16bit_storage : require
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { float16_t scale; int16_t offset; bool on; };

void main()
{
    data[0] = on ? uint(float(scale) + float(int(offset))) : 0u;
    DebugBreak(); // stored
}
