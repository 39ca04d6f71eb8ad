#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

float seed, never_set;

void set_seed()
{
    seed = 2.5;
}

void main()
{
    int x = 1;
    {
        int gone = 5;
        data[0] = gone;
    }
    for (int x = 7; x < 9; x++)
        data[1] += x;
    float unset, maybe, both;
    if (push.second == 1u) {
        maybe = 1.0;
        both = 2.0;
    } else {
        both = 3.0;
    }
    vec3 partly;
    partly.y = 4.0;
    set_seed();
    if (push.first == 0u)
        DebugBreak(); // outer
    if (push.first == 1u) {
        float x = 0.5;
        DebugBreak(); // inner
    }
    int later = 3;
    data[2] = uint(x + later + unset + maybe + both + partly.y + seed + never_set);
}
