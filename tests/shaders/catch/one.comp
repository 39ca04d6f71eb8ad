#version 450
// One fault of each family, for the settings that choose among reports.
layout(binding = 0) buffer Data { float f[]; } data;
layout(push_constant) uniform Push { uint divisor, index; } push;

float ratio(float below)
{
    return SCALE / below; // ratio
}

void main()
{
    float discarded = data.f[0] / float(push.divisor); // discarded
    data.f[1] = ratio(float(push.divisor));
    data.f[2] = push.divisor == 0 ? 0.0 : discarded;
    data.f[push.index] = 1.0; // store
}
