#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_buffer_reference : require
#ifdef VULKAN_MODEL
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif
// Members that a shader can only load, pointers, and arrays of descriptors with no NonUniform.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint LENGTH = 3;
layout(constant_id = 2) const float GAIN = 1.5;
layout(buffer_reference) buffer Node { uint value; };
struct Cell { f16vec2 small; int8_t tiny; Node node; dvec2 wide; uint inner[LENGTH]; };
layout(binding = 0) coherent buffer Cells { layout(row_major) mat3x2 turn; Cell cells[]; };
layout(binding = 1) uniform Bank { uvec4 slots[4][2]; } banks[3];
shared vec3 scratch[LENGTH][2];

void main()
{
    uint at = gl_WorkGroupID.x;
    scratch[at][1] = vec3(vec2(cells[at].small), GAIN) * float(cells[at].wide.x);
    uint slot = banks[at].slots[at][1].x + banks[2].slots[0][0].y;
    atomicAdd(cells[slot].inner[at], cells[at].node.value + uint(int(cells[0].tiny)) + uint((turn * scratch[0][at]).x));
}
