#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint last_failure, second; } push;

void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint round = data[id]++;
    DebugAssert(id != 6 || round > push.last_failure); // assert
}
