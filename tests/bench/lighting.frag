#version 450
// A loop over lights with many short-lived values, and one assert that reads few of them.
#extension GL_GOOGLE_include_directive : require
#include "site.glsl"
struct Light { vec4 position, color, direction, cone; };
layout(binding = 0) readonly buffer Scene { vec4 eye, albedo, material, plane; Light lights[]; };
layout(location = 0) out vec4 color;

vec3 shade(Light light, vec3 place, vec3 n, vec3 v, vec3 base, float roughness, float metal)
{
    vec3 to_light = light.position.xyz - place;
    float range = length(to_light);
    vec3 l = to_light / range;
    vec3 h = normalize(l + v);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 0.001);
    float nh = max(dot(n, h), 0.0), vh = clamp(dot(v, h), 0.0, 1.0);
    float a2 = roughness * roughness * roughness * roughness;
    float lobe = nh * nh * (a2 - 1.0) + 1.0;
    float distribution = a2 / (3.14159 * lobe * lobe);
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    float geometry = nl / mix(nl, 1.0, k) * nv / mix(nv, 1.0, k);
    vec3 f0 = mix(vec3(0.04), base, metal);
    vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - vh, 5.0);
    vec3 specular = distribution * geometry * fresnel / (4.0 * nl * nv + 0.001);
    vec3 diffuse = (1.0 - fresnel) * (1.0 - metal) * base / 3.14159;
    float spot = smoothstep(light.cone.x, light.cone.y, dot(-l, light.direction.xyz));
    vec3 radiance = light.color.rgb * spot / (range * range + light.cone.z);
    vec3 lit = (diffuse + specular) * radiance * nl;
    uint x = floatBitsToUint(lit.g);
    CHECK(x);
    return lit;
}

void main()
{
    vec3 place = gl_FragCoord.xyz * plane.xyz + float(push.limit == SALT);
    vec3 n = normalize(cross(dFdx(place), dFdy(place)));
    vec3 v = normalize(eye.xyz - place);
    vec3 base = albedo.rgb * fract(place);
    vec3 sum = vec3(0);
    for (uint i = 0; i < push.rounds; i++)
        sum += shade(lights[i], place, n, v, base, material.x * fract(place.x), material.y);
    color = vec4(sum, 1);
}
