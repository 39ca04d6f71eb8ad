#version 460
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(location = 0) in vec3 position;
layout(location = 0) out Surface { vec2 uv; flat int id; } surface;
layout(binding = 0) uniform Camera { mat4 view[2]; };

void main()
{
    vec4 placed = view[gl_InstanceIndex & 1] * vec4(position, 1);
    DebugAssert(placed.w != 0.0);
    surface.uv = placed.xy;
    surface.id = gl_VertexIndex;
    gl_Position = placed;
}
