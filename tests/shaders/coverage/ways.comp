// A comment "runs N" says from which value of `mode` on a line has run, as the tests count up.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint mode, unused; };
#include "scale.glsl"

void fail()
{
    DebugBreak(); // through a function
}

void main()
{
    uint id = gl_GlobalInvocationID.x; // runs 0
    DebugAssert(id < 1000); // first assert
    if (mode == 1 && id == 37) // one lane
        data[id] = scale(id); // runs 1
    switch (mode) { // switch
    case 2:
        data[id] += 2; // runs 2
    case 3:
    case 4:
        data[id] += 3; // runs 2
        break;
    case 9:
        data[id] += 9; // runs 9
    }
    for (uint i = 3; i < mode; i++) { // loop
        DebugAssert(i < 100); // second assert
        if (data[id] > 5000) // runs 4
            fail();
    }
    if (mode < 5) // return
        return;
    data[id] *= 7; // runs 5
}
