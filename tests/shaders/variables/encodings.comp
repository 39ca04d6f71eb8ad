#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e5m2 : require
#include "prelude.glsl"

void main()
{
    bfloat16_t brain = bfloat16_t(float(data[0]));
    floate4m3_t precise8 = floate4m3_t(float(data[0]));
    floate5m2_t wide8 = floate5m2_t(float(data[0]));
    DebugBreak();
}
