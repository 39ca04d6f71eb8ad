#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 64) in;

// It reads no built-in and binds nothing.
void main()
{
    for (int pass = 0; pass < 10; pass++)
        DebugBreak();
}
