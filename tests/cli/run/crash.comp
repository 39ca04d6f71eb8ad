#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) volatile buffer Data { uint data[]; };
layout(buffer_reference) buffer Word { uint value; };

void main()
{
    uint index = data[0];
    DebugAssert(index != 0xbad);
#ifdef SPIN
    while (data[65] == 0)
        data[64] = 1;
#else
    Word(uvec2(16 + 4 * index, 0)).value = 1;
#endif
}
