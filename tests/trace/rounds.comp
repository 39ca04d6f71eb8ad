#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint rounds, boost; } push;
layout(constant_id = 1) const uint STRIDE = 3;

uint sum_up(uint count, inout uint calls)
{
    uint sum = 0;
    for (uint i = 0; i < count; i++)
        sum += i * STRIDE; // add
    calls++;
    return sum; // sum
}

void main()
{
    uint id = gl_GlobalInvocationID.x; // id
    uvec2 pair = uvec2(id + 100, push.rounds); // pair
    uint calls = 0, gain = 1, unused = 0;
    if (push.boost > 0) // boost
        gain = 2;
    if (id > 0) // aside
        unused = data[20];
    uint small = sum_up(2, calls); // small
    uint large = sum_up(pair.y, calls); // large
    data[id] = (large + small) * gain + calls; // write
    data[id + 8] = data[id] + unused; // read back
}
