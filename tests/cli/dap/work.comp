#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_debug_printf : require
#include "shaderbreak.glsl"
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

struct Particle { vec3 position; float mass; };

uint weigh(Particle p, uint id)
{
    uint weight = uint(p.mass) * 10;
    {
        uint id = id + 100;
        // no code
        weight += id; // weigh
#ifdef WITH_BREAK
        DebugBreak(); // break
#endif
    }
    return weight;
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    uint weight = weigh(Particle(vec3(0.1, id, -2), id + 1), id); // call
    data[id] += weight; // store
    if (id == 3)
        debugPrintfEXT("weight %u", weight); // print
}
