#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "shaderbreak.glsl"
// Every ray tracing stage. Each has a bit of `faults`, which makes it break; 8 bits up, it divides by 0.
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uvec2 scene; uint faults; } push;
#define DIVIDE(bit) if ((push.faults & bit << 8) != 0) data[8] = 7 / (push.faults & 0xff)
#if defined(RGEN)
layout(location = 0) rayPayloadEXT uint payload;
layout(location = 1) callableDataEXT uint argument;
void main()
{
    uint x = gl_LaunchIDEXT.x;
    DebugAssert((push.faults & 1) == 0 || x != 1); DIVIDE(1);
    payload = 0;
    traceRayEXT(accelerationStructureEXT(push.scene), 0, 0xff, 0, 0, 0, vec3(x + 0.5, 0.5, -1), 0,
                vec3(0, 0, 1), 10, 0);
    argument = payload;
    if (x == 3)
        executeCallableEXT(0, 1);
    data[x] = argument;
}
#elif defined(RMISS)
layout(location = 0) rayPayloadInEXT uint payload;
void main()
{
    DebugAssert((push.faults & 2) == 0); DIVIDE(2);
    payload = 1;
}
#elif defined(RCALL)
layout(location = 1) callableDataInEXT uint argument;
void main()
{
    DebugAssert((push.faults & 4) == 0); DIVIDE(4);
    argument += 100;
}
#elif defined(RINT)
void main()
{
    DebugAssert((push.faults & 8) == 0); DIVIDE(8);
    reportIntersectionEXT(1.5, 0);
}
#elif defined(RAHIT)
layout(location = 0) rayPayloadInEXT uint payload;
void main()
{
    DebugAssert((push.faults & 16) == 0); DIVIDE(16);
    payload += 10;
}
#elif defined(RCHIT)
layout(location = 0) rayPayloadInEXT uint payload;
void main()
{
    float distance = gl_HitTEXT;
    DebugAssert((push.faults & 32) == 0); DIVIDE(32);
    payload += uint(distance * 2);
}
#endif
