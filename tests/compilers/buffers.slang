struct Lamp { float3 color; bool is_on; };
struct Look { row_major float2x3 rows; column_major float2x3 columns; float weights[2]; Lamp lamp; };
[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::binding(0, 1)]] cbuffer Scene { Look look; };
[vk::constant_id(5)] const uint STEPS = 3;
groupshared uint tile[2];

[shader("compute")][numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    tile[id.x] = tile[id.x + 1] = STEPS;
    float sum = look.rows[1][2] + look.columns[1][2] + look.weights[id.x + 1];
    if (look.lamp.is_on)
        sum += look.lamp.color.y;
    data[id.x] = uint(sum) + tile[data[1]]; // last
}
