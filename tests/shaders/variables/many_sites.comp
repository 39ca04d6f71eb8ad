#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#define TIMES_8(statement) statement statement statement statement statement statement statement statement

void main()
{
    uint early = data[0];
    for (uint i = 0u; i < push.first; i++) {
        TIMES_8(TIMES_8(TIMES_8(DebugAssert(data[i] != early);)))
    }
}
