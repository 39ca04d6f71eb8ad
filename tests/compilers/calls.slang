#include "shaderbreak.slang"
[[vk::binding(0)]] RWStructuredBuffer<uint> data;

[ForceInline] uint thrice(uint value) { return 3 * value; }

[shader("compute")][numthreads(1, 1, 1)]
void main()
{
    uint six = thrice(data[0] + 2);
    DebugBreak(); // after an inlined call
    data[1] = six;
    renumbered();
}

void renumbered()
{
#line 101 "generated.slang"
    DebugBreak();
}
