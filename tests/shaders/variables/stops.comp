#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

struct Body { vec3 at; float mass[3]; };

uint twice(uint value)
{
    return value * 2u; // helper
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    int centred = int(id) - 32;
    float ratio = float(centred) / float(id % 16u);
    bool even = id % 2u == 0u;
    Body body = Body(vec3(id, 1, -float(id)), float[3](0.5, id, 2.0));
    uint total = data[id];
    // a comment
    total = total + 5u; // assignment
    for (uint i = 0u; i < 3u + push.first; i++) { // for
        total += even && i > 0u ? twice(i) : 1u; // body
        if (i == 1u) {
            continue; // continue
        }
    }
    uint left = 2u + push.first;
    while (left > 0u) // while
        left--;
    total += twice(left +  // two lines
                   twice(id));
    if (even)
        total++; // then
    data[id] = total + uint(centred) + uint(body.mass[id % 3u] + body.at.x) + (isnan(ratio) ? 1u : 0u); // last
}
