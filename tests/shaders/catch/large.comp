#version 450
#extension GL_GOOGLE_include_directive : require
#include "planted.glsl"
// It has too much arithmetic to watch it all, and more suspects than a shadow has bits.
#define STEP(n) sum = sum * 0.5 + 1.0 / (1.0 - float(push.bug == n || push.is_bad == n));
#define FOUR(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
#define WRITE(n) data.f[push.bug == 100 + n ? 64 + n : n] = 1.0;
#define WRITES(n) WRITE(n) WRITE(n + 1) WRITE(n + 2) WRITE(n + 3) WRITE(n + 4) WRITE(n + 5)

void main()
{
    float sum = 0.0;
    FOUR(1) FOUR(5) FOUR(9) FOUR(13) FOUR(17) FOUR(21) FOUR(25) FOUR(29)
    STEP(33) // last step
    data.f[40] = sum;
    float large = push.bug >= 50 && push.bug < 60 ? 1e20 : 1.0;
    data.f[41] = large * (push.bug == 50 ? 1e20 : 1.0); // one product
    data.f[42] = large * (push.bug == 51 ? 1e20 : 1.0) + large; // two operations
    data.f[43] = sqrt(large * (push.bug == 52 ? 1e20 : 1.0)); // passes on
    WRITES(0) WRITES(6) WRITES(12) WRITES(18) WRITES(24) WRITES(30)
}
