#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint runs; };
layout(push_constant) uniform Push { uint hits; } push;

// Counts its own hits, so that a test can tell that it ran.
void main()
{
    uint doubled = push.hits * 2;
    if (gl_GlobalInvocationID.x < push.hits) {
        DebugBreak();
        atomicAdd(runs, 1);
    }
}
