#version 460
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
#line 500
void main()
{
    DebugBreak();
}
