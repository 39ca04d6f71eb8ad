#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint first, second, never_pushed; } push;
