// particles.comp, in HLSL.
#include "shaderbreak.hlsl"

struct Particle {
    float3 position;
    float mass;
    float3 velocity;
    float burn_rate;
};
struct Frame { float dt; };

[[vk::binding(0)]] RWStructuredBuffer<Particle> particles;
[[vk::push_constant]] Frame frame;

Particle integrate(Particle p, float dt)
{
    DebugAssert(p.mass > 0.0);
    float3 drag = -0.1 * p.velocity;
    p.velocity += (float3(0.0, -9.8, 0.0) + drag / p.mass) * dt;
    p.position += p.velocity * dt;
    return p;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Particle p = particles[id.x];
    if (p.mass <= 0.0)
        return;
    p.mass -= p.burn_rate * frame.dt;
    particles[id.x] = integrate(p, frame.dt);
}
