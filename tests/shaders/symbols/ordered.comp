/* With debug info, glslang declares these variables in another order, and the unused ones too. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };

struct Idle { mediump float a; mediump int b[2]; };

void main()
{
    float v; int i = 1;
    mediump float unused; Idle idle;
    v = float(i) + 1.5;
    DebugAssert(v < 0.0); // assert
    data[0] = uint(v);
}
