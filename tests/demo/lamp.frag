#version 450
layout(binding = 0) uniform Lamp { vec3 position; float range; vec3 tint; } lamp;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float falloff(float away)
{
    if (away > lamp.range)
        return 0.0;
    return 1.0 - away / lamp.range;
}

void main()
{
    vec3 place = vec3(uv, 0.0);
    float away = distance(place, lamp.position);
    float light = falloff(away);
    color = vec4(lamp.tint * light, 1.0);
}
