#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "shaderbreak.glsl"
#include "particle.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 1) const int steps = 3;
layout(push_constant) uniform Push { float dt; bool enabled; layout(row_major) mat3 turn; } push;
layout(binding = 0) buffer Particles { uint count; Particle items[]; } particles;
shared float partial[steps * 2];
const vec3 gravity = vec3(0, -9.8, 0);

void integrate(inout Particle p, const in float dt, out bool moved)
{
    DebugAssert(p.mass > 0.0);
    p.motion.velocity += push.turn * gravity * dt;
    p.position += p.motion.velocity * dt;
    moved = length(p.motion.velocity) > 0.0;
}

int classify(int64_t key, double weight)
{
    switch (int(key)) {
    case 0:
        return 1;
    case 1: {
        float16_t half_weight = float16_t(weight);
        return int(half_weight);
    }
    default:
        break;
    }
    return -1;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= particles.count || !push.enabled)
        return;
    Particle p = particles.items[index];
    float grid[2][3] = {{0, 1, 2}, {3, 4, 5}};
    const float scale = push.dt * 2.0;
    bool moved = false;
    for (int i = 0; i < steps; i++) {
        integrate(p, scale * grid[1][2], moved);
        if (!moved)
            continue;
        mat2 spin = mat2(p.mass);
        spin[1].x = p.history[1];
        partial[i] = determinant(spin);
    }
    integrate(p, partial[0], moved);
    p.motion.bounces += classify(int64_t(index), double(p.mass));
    particles.items[index] = p;
}
