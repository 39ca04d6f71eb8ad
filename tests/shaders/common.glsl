#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second; } push;
