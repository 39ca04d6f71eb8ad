#version 450
#extension GL_GOOGLE_include_directive : require
#include "planted.glsl"
shared float common_value;

vec3 halfway(vec3 l, vec3 v)
{
    return normalize(l + v); //!2 nan Normalize [[0,0,0]]
}

void invert(inout vec2 both)
{
    both.y = 1.0 / both.y; //!3 inf FDiv [1,0]
}

void main()
{
    BEGIN;
    float zero = ZERO;
    switch (push.bug) {
    case 1:
        data.f[0] = NOUGHT / zero; //! nan FDiv [0,0]
        break;
    case 2:
        data.v[0].xyz = halfway(vec3(zero), vec3(0));
        break;
    case 3: {
        vec2 both = vec2(zero);
        invert(both);
        data.v[0].xy = both;
        break;
    }
    case 4:
        data.f[0] = PICK(1e30, 1.0) * 1e20; //! inf FMul [1e+30,1e+20]
        break;
    case 5:
        data.f[0] = data.f[NAN_AT] + 1.0; //! nan Load []
        break;
    case 6:
        data.f[0] = data.f[INFINITY_AT]; //! inf Load []
        break;
    case 7: {
        float large = 1.0 / zero;
        data.f[0] = large * NOUGHT; //! nan FMul ["Infinity",0]
        break;
    }
    case 8: { // the first is discarded
        float root = sqrt(zero - 1.0);
        float ratio = zero / data.f[PICK(1, 62)]; //! nan FDiv [0,0]
        data.f[0] = (zero > 0.5 ? root : 0.0) + ratio;
        break;
    }
    case 9: // two in one invocation
        data.f[0] = -2.0 / zero; //! inf FDiv [-2,0]
        data.f[2] = sqrt(zero - 1.0); //! nan Sqrt [-1]
        break;
    case 10: {
        mat2 m = mat2(zero, 0, 0, 1);
        data.v[0].x = inverse(m)[0][0]; //! inf MatrixInverse [[[0,0],[0,1]]]
        break;
    }
    case 11: {
        float sum = 0.0;
        for (uint n = 0; n < push.bug; n++)
            sum += 1.0 / (float(n) - PICK(4.0, 0.5)); //! inf FDiv [1,0]
        data.f[0] = sum;
        break;
    }
    case 12: { // through an array
        float terms[3] = float[](1.0, 2.0, 3.0);
        terms[push.is_bad] = exp(PICK(1000.0, 1.0)); //! inf Exp [1000]
        data.f[0] = terms[push.bug - 11];
        break;
    }
    case 13:
        data.u[0] = floatBitsToUint(inversesqrt(zero - 0.5)); //! nan InverseSqrt [-0.5]
        break;
    case 14:
        common_value = NOUGHT / zero;
        barrier();
        data.f[0] = common_value; //! nan Load []
        break;
    case 15: // a constant infinity is meant
        data.f[0] = PICK(uintBitsToFloat(0xff800000u), 1.0);
        data.f[2] = -1.0 / 0.0;
        break;
    case 16: { // a component that nobody uses
        vec3 all = vec3(1, 2, 0) / vec3(1, 2, zero);
        data.v[0].xy = all.xy;
        break;
    }
    case 17: // it is lost on the way
        data.f[0] = min(1.0 / zero, 5.0) + 1.0 / (1.0 / zero);
        break;
    case 18: // an integer that looks like one
        data.u[0] = floatBitsToUint(uintBitsToFloat(PICK(~0u, 1u) - data.u[1]));
        break;
    }
}
