#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "planted.glsl"
// push.address is that of a buffer of 64 words.
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Pair { uvec2 both; };

void main()
{
    BEGIN;
    Words words = Words(push.address);
    switch (push.bug) {
    case 1:
        words.at[PICK(64, 63)] = 1; //! address Store *
        break;
    case 2:
        data.u[0] = Words(PICK(uvec2(0), push.address)).at[1]; //! address Load ["0x4",4]
        break;
    case 3:
        atomicAdd(words.at[PICK(1 << 28, 0)], 1); //! address AtomicIAdd *
        break;
    case 4:
        data.u[0] = Words(push.address - uvec2(64, 0)).at[PICK(15, 16)]; //! address Load *
        break;
    case 5:
        data.u[0] = Pair(PICK(uvec2(~7u, ~0u), push.address)).both.x; //! address Load *
        break;
    }
}
