// Nothing here makes DXC inline at -Od.
#include "shaderbreak.hlsl"

[[vk::binding(0)]] RWByteAddressBuffer data;
static uint evaluated = 0;

bool count(bool result)
{
    evaluated++;
    return result;
}

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    DebugAssert(count(id.x == 0)); // thrice
    DebugAssert(id.x < 4); // quiet
    DebugAssert(id.x != 1 && // twice
                id.x != 2 && id.y == 0 && id.z == 0 && evaluated < 9);
    uint branch = 0;
    if (id.x == 3) DebugAssert(id.x == 0); else branch = 1; // once
    if (id.x == 0) DebugBreak(); // plain
    data.Store(4 * id.x, 100 * evaluated + 10 * branch + IsDebuggingEnabled());
}
