#include "shaderbreak.hlsl"

struct Light { float3 color; float range; };
[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::binding(0, 1)]] cbuffer Scene {
    row_major float2x3 rows;
    column_major float2x3 columns;
    Light light;
};

struct Counter {
    uint count;
    void add(uint amount)
    {
        count += amount;
        DebugAssert(count < 5); // in a method
    }
};

template <typename T> T twice(T value)
{
    T sum = value + value;
    DebugAssert(all(sum == 0)); // in a template
    return sum;
}

void split(uint value, out uint low, inout uint high)
{
    low = value & 15;
    high += value >> 4;
    DebugAssert(low == 0); // with out parameters
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint total = data[0] + 0x23;
    uint low, high = 1;
    split(total, low, high);
    total += low; // reads low
    Counter counter = {high};
    counter.add(6);
    float2x3 by_rows = rows, by_columns = columns;
    Light lamp = light;
    lamp.color.y = 4;
    float3 doubled = twice(lamp.color);
    uint3 unset;
    unset.zx = uint2(high, low + 1);
    DebugBreak(); // plain
    data[1] = total + counter.count;
    data[2] = uint(by_rows[1][2] + by_columns[1][2] + doubled.y + lamp.range);
}
