#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_debug_printf : require
#include "prelude.glsl"

void main()
{
    int64_t a = int64_t(data[0]) - 2;
    uint b = 42u;
    double c = 0.1lf;
    int8_t d = int8_t(-1);
    float16_t e = 1.5hf;
    uint64_t f = 0xffffffffffffffffUL;
    i16vec2 g = i16vec2(-32768, 7);
    uint8_t h = uint8_t(255);
    DebugBreak();
    debugPrintfEXT("%ld %u %.17g %d %.1f %lu %ul %x %v2x", a, b, c, d, e, f, f, d, g); // the last line
}
