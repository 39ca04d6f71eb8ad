#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "planted.glsl"
layout(binding = 0) buffer Wide { double d[4]; f16vec2 h[4]; int64_t l[2]; } wide;

void main()
{
    BEGIN;
    switch (push.bug) {
    case 1:
        wide.d[0] = double(NOUGHT) / double(ZERO); //! nan FDiv [0,0]
        break;
    case 2:
        wide.d[0] = PICK(1e300lf, 1.0lf) * 1e100lf; //! inf FMul [1e+300,1e+100]
        break;
    case 3:
        wide.h[0] = f16vec2(1, 2) / f16vec2(1, ZERO); //! inf FDiv [[1,2],[1,0]]
        break;
    case 4:
        wide.h[0].x = float16_t(PICK(300.0, 3.0)) * 300.0hf; //! inf FMul [300,300]
        break;
    case 5:
        wide.l[0] = 1l << PICK(64, 63); //! undefined ShiftLeftLogical [1,64]
        break;
    case 6:
        wide.l[0] = 7l / PICK(0l, 1l << 32); //! div SDiv [7,0]
        break;
    case 7:
        wide.h[0] = wide.h[PICK(4, 3)]; //! bounds Load [4,4]
        break;
    }
}
