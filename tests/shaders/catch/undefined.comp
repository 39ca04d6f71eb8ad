#version 450
#extension GL_GOOGLE_include_directive : require
#include "planted.glsl"

void maybe_set(out int result)
{
    if (push.is_bad == 0)
        result = 3;
}

void main()
{
    BEGIN;
    int none = PICK(0, 1);
    float negative = PICK(-2.0, 0.5);
    switch (push.bug) {
    case 1:
        data.i[0] = 7 / none; //! div SDiv [7,0]
        break;
    case 2:
        data.u[0] = 7u % uint(none); //! div UMod [7,0]
        break;
    case 3:
        data.i[0] = PICK(-2147483647 - 1, 8) / PICK(-1, -2); //! div SDiv [-2147483648,-1]
        break;
    case 4:
        data.u[0] = 1u << PICK(32u, 31u); //! undefined ShiftLeftLogical [1,32]
        break;
    case 5:
        data.i[0] = int(PICK(3e9, -2147483648.0)); //! undefined ConvertFToS [3e+09]
        break;
    case 6:
        data.u[0] = uint(PICK(-1.0, -0.5)); //! undefined ConvertFToU [-1]
        break;
    case 7:
        data.f[0] = pow(negative, 3.0); //! undefined Pow [-2,3]
        break;
    case 8:
        if (sqrt(negative) < 0.25) //! undefined Sqrt [-2]
            data.f[0] = 1.0;
        break;
    case 9:
        data.f[0] = log2(float(none)); //! undefined Log2 [0]
        break;
    case 10:
        data.f[0] = asin(PICK(1.5, 1.0)); //! undefined Asin [1.5]
        data.f[1] = acos(negative); //! undefined Acos [-2]
        break;
    case 11:
        data.f[0] = atan(0.0, float(none)); //! undefined Atan2 [0,0]
        break;
    case 12:
        data.f[0] = clamp(NOUGHT, 0.5, negative); //! undefined FClamp [0,0.5,-2]
        break;
    case 13:
        data.i[0] = clamp(data.i[1], 1, none); //! undefined SClamp [0,1,0]
        break;
    case 14:
        data.f[0] = smoothstep(0.0, negative, 0.25); //! undefined SmoothStep [0,-2,0.25]
        break;
    case 15:
        data.u[0] = bitfieldExtract(255u, PICK(30, 28), 4); //! undefined BitFieldUExtract [255,30,4]
        break;
    case 16: {
        float unset;
        if (none != 0)
            unset = data.f[2];
        data.f[0] = unset + 1.0; //! undefined unset []
        break;
    }
    case 17: {
        int result;
        maybe_set(result); //! undefined unset []
        data.i[0] = result;
        break;
    }
    case 18: // as an address
        data.f[0] = data.f[(1 >> PICK(40, 1)) & 7]; //! undefined ShiftRightArithmetic [1,40]
        break;
    case 19:
        data.f[0] = negative > 0.0 ? sqrt(negative) : 0.0;
        break;
    case 20: { // both sides are computed
        float root = sqrt(negative);
        int ratio = 7 / none;
        data.f[0] = mix(0.0, root, negative > 0.0);
        data.i[0] = none != 0 ? ratio : 0;
        bool is_small = root < 1.0, is_positive = negative > 0.0;
        if (is_positive && is_small)
            data.f[1] = 1.0;
        break;
    }
    case 21: { // components that nobody uses
        vec4 part;
        part.xy = sqrt(vec3(1, 4, negative)).xy;
        vec4 copy = part;
        data.v[0].xy = copy.yx;
        break;
    }
    case 22:
        data.u[0] = (1u << PICK(32u, 3u)) & PICK(0u, ~0u);
        break;
    }
}
