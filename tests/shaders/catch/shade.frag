#version 450
layout(push_constant) uniform Push { uint unused, divisor; } push;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(1.0 / float(push.divisor));
}
