#include "shaderbreak.hlsl"

[[vk::binding(0)]] RWStructuredBuffer<uint> data;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    DebugAssert(data[id.x] != 0xbad);
    data[id.x] = IsDebuggingEnabled() ? 1 : 0;
}
