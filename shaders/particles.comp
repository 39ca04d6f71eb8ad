#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"

// The demo's shader: embers that lose mass as they fall. It has a bug.
layout(local_size_x = 64) in;

struct Particle {
    vec3 position;
    float mass;
    vec3 velocity;
    float burn_rate;
};

layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Frame { float dt; } frame;

Particle integrate(Particle p, float dt)
{
    DebugAssert(p.mass > 0.0);
    vec3 drag = -0.1 * p.velocity;
    p.velocity += (vec3(0.0, -9.8, 0.0) + drag / p.mass) * dt;
    p.position += p.velocity * dt;
    return p;
}

void main()
{
    Particle p = particles[gl_GlobalInvocationID.x];
    if (p.mass <= 0.0)
        return;
    // The bug: an ember that burns out in this very step has already passed the test above.
    p.mass -= p.burn_rate * frame.dt;
    particles[gl_GlobalInvocationID.x] = integrate(p, frame.dt);
}
