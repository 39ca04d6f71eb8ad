#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

layout(constant_id = 1) const int N = 2;

struct Inner { bool ok; ivec2 at; };
struct Outer { Inner inner[2]; float weight; };

void main()
{
    bvec2 flags = bvec2(true, false);
    mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);
    Outer outer = Outer(Inner[2](Inner(true, ivec2(-1, 2)), Inner(false, ivec2(3, -4))), 0.1);
    vec4 odd = uintBitsToFloat(uvec4(0x7fc00000u, 0x7f800000u, 0xff800000u, 0x80000000u) + data[0]);
    int sized[N * 2], grid[2][3], many[100], half_filled[4], left_early[4], unset[2];
    for (int i = 0; i < N * 2; i++)
        sized[i] = i * i;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j <= 2; j++)
            grid[i][j] = 10 * i + j;
    for (int i = 0; i < 100; i++)
        many[i] = i;
    for (int i = 2; i < 4; i++)
        half_filled[i] = i;
    for (int i = 0; i < 4; i++) {
        if (i == push.second)
            break;
        left_early[i] = i;
    }
    DebugBreak(); // all set
    data[1] = sized[data[2]] + grid[data[2]][data[2]] + many[data[2]] + outer.inner[data[2]].at.y;
}
