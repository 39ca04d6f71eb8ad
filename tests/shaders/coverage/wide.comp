#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint mode, unused; };

#define TEST if (mode == number++) sum += number;
#define EIGHT TEST TEST TEST TEST TEST TEST TEST TEST

void main()
{
    uint number = 0, sum = 0;
    EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT
    data[0] = sum;
}
