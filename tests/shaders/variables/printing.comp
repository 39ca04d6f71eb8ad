#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_debug_printf : require
#define SHADERBREAK_DISABLE
#include "prelude.glsl"
void main()
{
    uint id = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < push.first; i++) {
        debugPrintfEXT("round %u of %u", i, id); // flood
        if (i + 1u == push.second)
            debugPrintfEXT("%1.2v3f %d%%\nsecond\tline\n", vec3(1, 2.345, -3), -7); // rare
    }
    data[id] = id + 1u;
}
