RWStructuredBuffer<uint> data : register(u0);

uint helper(uint value)
{
    float2 pair = float2(value, 0.5);
    return value + uint(pair.x); // helper
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    data[id.x] = helper(id.x + 3); // call
}
