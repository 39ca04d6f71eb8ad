#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) volatile buffer Data { uint released, spinning; };
layout(push_constant) uniform Push { uint before, after; } push;

// Hangs until the host lets it go.
void main()
{
    for (uint round = 0; round < push.before + push.after; round++) {
        uint clue = 40 + round;
        DebugBreak();
        if (round + 1 == push.before) {
            spinning = 1;
            while (released == 0) {
            }
        }
    }
}
