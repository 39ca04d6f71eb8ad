#include "shaderbreak.hlsl"

struct Vertex {
    float4 position : SV_Position;
    nointerpolation float shade : SHADE;
};

Vertex vertex(uint index : SV_VertexID)
{
    float2 corner = float2(index & 1, index >> 1);
    Vertex result = {float4(corner * 4 - 1, 0.25, 1), 0.5};
    DebugAssert(index != 2); // in the vertex shader
    return result;
}

float4 pixel(Vertex input) : SV_Target
{
    int2 place = int2(input.position.xy);
    float light = input.shade * 2;
    DebugAssert(any(place != int2(3, 5))); // in the pixel shader
    return light; // lit
}
