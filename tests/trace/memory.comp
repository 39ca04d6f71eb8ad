#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second; } push;
struct Body { mat2 turn; float weights[3]; };
shared uint neighbours[8];
uvec2 spot;

void main()
{
    uint id = gl_GlobalInvocationID.x;
    double precise_id = double(id) / 3.0lf;
    int64_t wide = -(int64_t(id) << 40);
    Body body;
    body.turn = mat2(id) * 2.0;
    body.weights[id % 3] = 0.5;
    spot.y = id;
    uint large[2000];
    large[id + 1000] = push.first;
    neighbours[id] = id * 10;
    barrier();
    uint other = neighbours[(id + 1) % 8];
    uint own = neighbours[id] + large[id + 1000];
    switch (id) {
    case 5:
        own += 1;
    case 6:
        own += 2;
        break;
    default:
        own = 0;
    }
    uint before = atomicAdd(data[8 + id], own);
    data[id] = other + own + before + uint(precise_id + double(wide >> 50) + body.turn[0].x);
}
