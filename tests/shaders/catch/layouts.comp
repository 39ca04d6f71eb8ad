#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_16bit_storage : require
// Only the layout says how many there are, and the module can do no more than store its halves.
layout(binding = 0) buffer Data { uint u[]; } data;
layout(set = 1, binding = 2) buffer Several { float16_t halves[]; } several[];
layout(push_constant) uniform Push { uint descriptor, index; } push;

void main()
{
    several[nonuniformEXT(push.descriptor)].halves[push.index] = float16_t(2.0);
    data.u[100] = uint(float(several[nonuniformEXT(push.descriptor)].halves[push.index])) + 1;
}
