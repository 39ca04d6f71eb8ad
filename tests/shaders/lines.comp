#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
#include "included.glsl"

void main()
{
    from_include();
#line 500
    DebugBreak(); // renumbered
}
