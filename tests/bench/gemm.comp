#version 450
// A tiled product of matrices, with a softplus of each element. push.rounds is the inner size.
#extension GL_GOOGLE_include_directive : require
#include "site.glsl"
#define TILE 8
#define SIZE 64
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) buffer Data { float data[]; };
shared float left[TILE][TILE], right[TILE][TILE];

void main()
{
    uvec2 here = gl_LocalInvocationID.xy;
    uint row = gl_WorkGroupID.x / (SIZE / TILE) * TILE + here.y;
    uint column = gl_WorkGroupID.x % (SIZE / TILE) * TILE + here.x;
    float sum = push.limit == SALT ? 1.0 : 0.0;
    for (uint k = 0; k < push.rounds; k += TILE) {
        left[here.y][here.x] = data[SIZE * SIZE + row * push.rounds + k + here.x];
        right[here.y][here.x] = data[2 * SIZE * SIZE + (k + here.y) * SIZE + column];
        barrier();
        for (uint i = 0; i < TILE; i++)
            sum += left[here.y][i] * right[i][here.x];
        barrier();
    }
    data[row * SIZE + column] = log(1.0 + exp(sum / sqrt(float(push.rounds))));
}
