#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint max, x; };

uint tripled(uint v) { v *= 3; return v; }

void main()
{
    uint a = max + x; // aligned, größer
    uint b = a * data[30]; // aligned
    uint c = data.length();
    uvec2 at = uvec2(gl_GlobalInvocationID);
    data[at.x] = b + c + tripled(at.x + at.y);
}
