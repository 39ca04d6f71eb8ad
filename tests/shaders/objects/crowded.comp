#version 450
#extension GL_GOOGLE_include_directive : require
#include "shaderbreak.glsl"
// All that lavapipe has: 8 sets and 256 bytes of push constants.
#define SET(n) layout(set = n, binding = 0) buffer Set##n { uint words[]; } set##n;
SET(0) SET(1) SET(2) SET(3) SET(4) SET(5) SET(6) SET(7)
layout(push_constant) uniform Push { uint words[64]; } push;

#define COPY(n) set##n.words[i] = push.words[8 * n + i];

void main()
{
    uint last = push.words[63];
    DebugAssert(last != 0xbad);
    for (int i = 0; i < 8; i++) {
        COPY(0) COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7)
    }
}
