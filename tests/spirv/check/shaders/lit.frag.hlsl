struct Light { float3 direction; float power; };
cbuffer Scene { Light light; float4x4 tint; };
Texture2D albedo;
SamplerState linear_filter;

float lambert(Light source, float3 normal)
{
    return saturate(dot(source.direction, normal)) * source.power;
}

float4 main(float3 normal : NORMAL, float2 uv : TEXCOORD) : SV_Target
{
    float4 texel = albedo.Sample(linear_filter, uv);
    return mul(tint, texel) * lambert(light, normal);
}
