#version 450
// With no assert. A value of 0xbad makes an infinity, and is no index.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[64]; float results[]; } data;

float ratio(float below)
{
    return 1.0 / below;
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint value = data.values[id];
    data.results[id] = ratio(float(value) - 0xbad);
    data.results[64 + id] = float(data.values[value]);
}
