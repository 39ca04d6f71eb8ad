#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second; } push;

uint twice(uint x)
{
    uint y = x * 2; // double
    return y; // return
}

void main()
{
    uint id = gl_GlobalInvocationID.x; // first
    uint total = push.first; // start
    for (uint i = 0; i < 3; i++) { // loop
        total += twice(i + id); // call
    }
    data[id] = total; // store
}
