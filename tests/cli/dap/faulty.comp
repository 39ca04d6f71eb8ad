#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

vec3 direction(uint seed)
{
    return normalize(vec3(seed)); // nan
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint table[3] = {data[4], data[5], data[6]};
    data[id + 8] = table[id]; // bounds
    data[id] = floatBitsToUint(direction(id).x);
}
