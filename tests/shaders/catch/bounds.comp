#version 450
#extension GL_GOOGLE_include_directive : require
#include "planted.glsl"
layout(set = 1, binding = 0, r32f) uniform image2D picture;
layout(set = 1, binding = 1) uniform sampler2D photo;
layout(set = 1, binding = 2) buffer Several { uint words[]; } several[2];
layout(set = 1, binding = 3, r32ui) uniform uimage2D counts;
shared uint tile[8];
vec2 kept[3];

void main()
{
    BEGIN;
    switch (push.bug) {
    case 1:
        data.u[PICK(100000, 16223)] = 5; //! bounds Store [100000,16224]
        break;
    case 2:
        data.u[0] = data.u[PICK(16224, 1)]; //! bounds Load [16224,16224]
        break;
    case 3: // it would land on data.i[0]
        data.f[PICK(64, 63)] = 5.0; //! bounds Store [64,64]
        break;
    case 4:
        atomicAdd(data.i[PICK(-1, 1)], 1); //! bounds AtomicIAdd [-1,64]
        break;
    case 5: {
        int local[4] = int[](1, 2, 3, 4);
        local[PICK(4, 3)] = 9; //! bounds Store [4,4]
        data.i[0] = local[push.bug - 5] - 1;
        break;
    }
    case 6:
        tile[PICK(8, 7)] = 1; //! bounds Store [8,8]
        barrier();
        data.u[0] = tile[7] & 0x10000 * push.is_bad;
        break;
    case 7:
        kept = vec2[](vec2(1), vec2(2), vec2(3));
        data.v[0].xy = kept[PICK(3, 2)]; //! bounds Load [3,3]
        break;
    case 8:
        data.f[0] = data.v[1][PICK(4, 3)]; //! bounds Load [4,4]
        break;
    case 9: {
        mat3 m = mat3(data.f[62]);
        data.v[0].xyz = m[PICK(3, 2)]; //! bounds Load [3,3]
        break;
    }
    case 10:
        data.f[0] = (data.v[1] + 1.0)[PICK(7, 0)]; //! bounds VectorExtractDynamic [7,4]
        break;
    case 11:
        imageStore(picture, ivec2(PICK(4, 3), 1), vec4(2)); //! bounds ImageWrite [[4,1],[4,4]]
        break;
    case 12:
        data.f[0] = imageLoad(picture, ivec2(0, PICK(-1, 1))).x; //! bounds ImageRead [[0,-1],[4,4]]
        break;
    case 13:
        imageAtomicAdd(counts, ivec2(PICK(9, 0)), 1u); //! bounds AtomicIAdd [[9,9],[4,4]]
        break;
    case 14:
        several[PICK(2, 1)].words[200] = 1; //! bounds Store [2,2]
        break;
    case 15: // two in one invocation
        data.f[0] = data.f[PICK(70, 1)]; //! bounds Load [70,64]
        data.i[PICK(80, 1)] = 1; //! bounds Store [80,64]
        break;
    case 16: // the test has put a NaN in the first texel
        data.f[0] = textureLod(photo, vec2(PICK(0.1, 0.9)), 0).x; //! nan ImageSampleExplicitLod []
        break;
    case 17:
        imageStore(picture, ivec2(2), vec4(1.0 / ZERO)); //! inf FDiv [1,0]
        break;
    case 18: // the image has no such channel
        imageStore(picture, ivec2(2), vec4(1, 1.0 / ZERO, 0, 0));
        break;
    case 19:
        data.u[0] = several[PICK(100000000, 1)].words[200]; //! bounds Load [100000000,2]
        break;
    case 20: { // it is not reached
        uint place = PICK(100000, 1);
        if (place < data.u.length())
            data.u[place] = 1;
        break;
    }
    }
}
