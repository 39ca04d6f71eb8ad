#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// A variable of each type that expressions compute with. test_expressions.c lists them in this order.
layout(binding = 0) readonly buffer Data { uint data[]; };

void main()
{
    uint at = gl_GlobalInvocationID.x * 32u;
    int i = int(data[at]);
    ivec3 iv = ivec3(data[at + 1], data[at + 2], data[at + 3]);
    int list[3] = int[3](int(data[at + 4]), int(data[at + 5]), int(data[at + 6]));
    uint u = data[at + 7];
    uvec3 uv = uvec3(data[at + 8], data[at + 9], data[at + 10]);
    float f = uintBitsToFloat(data[at + 11]);
    float g = uintBitsToFloat(data[at + 12]);
    vec3 v = uintBitsToFloat(uvec3(data[at + 13], data[at + 14], data[at + 15]));
    mat3x2 m = mat3x2(uintBitsToFloat(uvec3(data[at + 16], data[at + 17], data[at + 18])),
                      uintBitsToFloat(uvec3(data[at + 19], data[at + 20], data[at + 21])));
    bool b = data[at + 22] != 0u;
    double d = packDouble2x32(uvec2(data[at + 23], data[at + 24]));
    int64_t l = packInt2x32(ivec2(data[at + 25], data[at + 26]));
    at++; // stop
}
