    {
        vec4 source = lights[light++];
        vec3 to_light = source.xyz - place;
        float range = length(to_light);
        vec3 l = to_light / range;
        float nl = dot(n, l);
        if (nl > 0.0) {
            vec3 h = normalize(l + v);
            float nh = max(dot(n, h), 0.0);
            float a2 = source.w * source.w;
            float lobe = nh * nh * (a2 - 1.0) + 1.0;
            float distribution = a2 / (3.14159 * lobe * lobe);
            float k = (source.w + 1.0) * (source.w + 1.0) / 8.0;
            float geometry = nl / mix(nl, 1.0, k);
            vec3 fresnel = fresnel_of(base * 0.1, min(dot(v, h), 0.99));
            vec3 specular = distribution * geometry * fresnel;
            vec3 diffuse = (1.0 - fresnel) * base / 3.14159;
            sum += (diffuse + specular) * nl / (range * range);
        }
    }
