#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 4) in;
layout(constant_id = 3) const int STEPS = 1;
const int TWICE = STEPS * 2;
const vec2 HALF = vec2(0.5, -0.5);

struct Light { vec3 color; float radius; };
layout(binding = 0) buffer Data { uint count; uint data[]; };
layout(binding = 1) uniform Scene { float exposure; bool is_lit; mat2 turn; Light lights[64]; float beyond; } scene;
layout(binding = 2) readonly buffer Rare { uint values[]; } rare;
layout(binding = 3) writeonly buffer Results { float results[]; };
layout(push_constant) uniform Push { uint first, second; } push;
shared uint tile[4];

float shade(uint light)
{
    return scene.lights[light].color.r * HALF.x; // shade
}

void main()
{
    uint id = gl_GlobalInvocationID.x; // start
    tile[gl_LocalInvocationID.x] = id * 10u;
    barrier();
    DebugAssert(push.first != 1u || id != 5u); // early
    float sum = scene.is_lit ? scene.exposure * scene.turn[1].y : 0.0;
    for (int i = 0; i < STEPS; i++) // steps
        sum += shade(uint(i)) + float(TWICE);
    if (id == push.second)
        sum += float(rare.values[0]);
    sum += float(data[id] + tile[3u - gl_LocalInvocationID.x]);
    DebugAssert(push.first != 2u || id != 5u); // late
    results[id] = sum; // last
}
