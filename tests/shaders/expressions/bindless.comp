#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint count; uint data[]; };
layout(binding = 4) readonly buffer Table { uint first; uint values[]; } tables[];

void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint which = id % 2u * 2u;
    uint sum = tables[nonuniformEXT(which)].values[id]; // read
    if (id == 3u)
        sum += tables[0].first;
    data[id] = sum; // last
}
