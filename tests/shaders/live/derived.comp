#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second; } push;
layout(constant_id = 1) const uint base = 10;

const bool quiet = !IsDebuggingEnabled();
const uint rounds = IsDebuggingEnabled() ? base + 3 : base;
const uvec2 pair = uvec2(rounds * 2, uint(IsDebuggingEnabled()));

uint choose(bool flag)
{
    return flag ? 7 : 8;
}

bool enabled()
{
    return IsDebuggingEnabled();
}

// It has no site, and each word differs with the constant.
void main()
{
    data[0] = uint(quiet);
    data[1] = rounds;
    data[2] = (pair * push.first).x + pair[push.second];
    data[3] = choose(IsDebuggingEnabled());
    data[4] = uint(IsDebuggingEnabled() && choose(push.first == 1) == 7);
    data[5] = uint(enabled());
    data[6] = min(rounds, 12 * push.first);
    switch (rounds) {
    case 13:
        data[7] = 1;
        break;
    default:
        data[7] = 2;
    }
    uint sum = 0;
    for (uint i = 0; i < rounds; i++)
        sum = quiet ? sum + i : sum + 2 * i;
    data[8] = sum;
    data[9] = 0;
    atomicAdd(data[9], rounds);
#ifdef SIZES_AN_ARRAY
    const uint size = IsDebuggingEnabled() ? 8 : 2;
    uint history[size];
    for (uint i = 0; i < size; i++)
        history[i] = i;
    data[10] = history[size - push.first];
#endif
}
