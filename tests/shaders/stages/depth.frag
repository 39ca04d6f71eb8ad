#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(binding = 0) buffer Data { uint data[]; };
#ifdef HAS_ALPHA
layout(location = 0) out
#endif
vec4 color;

void main()
{
    DebugBreak();
    color = vec4(data[0]);
#if defined(DISCARDS)
    if (gl_FragCoord.x > 99.0)
        discard;
#elif defined(SETS_DEPTH)
    gl_FragDepth = 0.5;
#elif defined(SETS_MASK)
    gl_SampleMask[0] = 1;
#elif defined(STORES)
    data[1] = 1u;
#elif defined(COUNTS)
    atomicAdd(data[1], 1u);
#endif
}
