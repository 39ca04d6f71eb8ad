#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

uint depth = 0u;

uint leaf(uint value, const in uint limit)
{
    depth++;
    if (value == limit)
        DebugBreak(); // in leaf
    return value + 1u;
}

void middle(inout uint total, out uint doubled)
{
    vec2 own = vec2(total, 0.5);
    total = leaf(total, push.first); // from middle
    doubled = total * 2u + uint(own.x);
}

void main()
{
    uint a = leaf(10u + data[0], push.first); // first call
    uint b = leaf(a + 9u, push.first);        // second call
    uint c;
    middle(b, c); // call of middle
    data[1] = a + b + c + depth;
}
