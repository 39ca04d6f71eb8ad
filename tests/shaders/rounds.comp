#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 1) in;

#ifndef ROUNDS
#define ROUNDS push.first
#endif

uint advance(uint value)
{
    mat4 bulk = mat4(value); // too many words for the short form of a record
#ifndef NO_SITE
    DebugAssert(value != push.second);
#endif
    return value + uint(bulk[0].y) + 1;
}

void main()
{
    DebugAssert(push.first != 0xbad);
    uint count = 0;
    for (uint i = 0; i < ROUNDS; i++)
        count = advance(count);
    data[0] = count;
}
