#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(set = 0, binding = 0) buffer First { uint data[]; } first;
layout(set = 3, binding = 0) buffer Fourth { uint data[]; } fourth;
layout(push_constant) uniform Push { uint words[32]; } push;

void main()
{
    first.data[0] = push.words[0];
    DebugBreak();
    fourth.data[1] = push.words[31];
}
