#version 450
layout(binding = 0) uniform Lamp { vec3 position; float range; vec3 tint; } lamp;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    float away = distance(vec3(uv, 0.0), lamp.position);
    float glow = sqrt(1.0 - away / lamp.range);
    color = vec4(lamp.tint * (0.2 + glow), 1.0);
}
