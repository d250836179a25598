// The normal that a material is shaded with.

#if HEIGHT_MAPS && ALL_TEXTURES
// The smooth normal, tilted by the slope of a height map (Blinn 1978), which is taken across one texel.
FN float3 bumped_normal(const Scene *scene, const Surface *s, Scalar height) {
    if (height.texture == NONE) return s->normal;
    global const Texture *texture = scene->textures + height.texture;
    float2 texels = fabs(texture->transform[0].xy) * (float)texture->size[0] + fabs(texture->transform[1].xy) * (float)texture->size[1];
    float2 step = 0.5f * native_recip(max(texels, 1.0f));
    float4 along_u = (float4)(step.x, 0.0f, step.x, 0.0f), along_v = (float4)(0.0f, step.y, 0.0f, step.y);
    float2 rise = (float2)(scalar_at(scene, height, s->uvs + along_u) - scalar_at(scene, height, s->uvs - along_u),
                           scalar_at(scene, height, s->uvs + along_v) - scalar_at(scene, height, s->uvs - along_v));
    float3 slope = ratio(rise.x, 2.0f * step.x) * s->u_gradient + ratio(rise.y, 2.0f * step.y) * s->v_gradient;
    float3 bent = unit(s->normal + (s->front ? -1.0f : 1.0f) * (slope - dot(slope, s->normal) * s->normal));
    return dot(bent, bent) > 0.5f ? bent : s->normal;
}
#endif

// The smooth normal, bent by a normal map whose scale is `map.factor`.
FN float3 mapped_normal(const Scene *scene, const Surface *s, Scalar map) {
#if ALL_TEXTURES
    if (map.texture != NONE) {
        float3 m = 2.0f * texture_at(scene, map.texture, s->uvs).xyz - 1.0f;
        float3 x = unit_of_any(s->tangent - dot(s->tangent, s->normal) * s->normal);
        float3 y = cross(s->normal, x);
        y *= copysign(1.0f, dot(y, s->bitangent));
        float3 bent = unit((s->front ? map.factor : -map.factor) * (m.x * x + m.y * y) + max(m.z, 1e-3f) * s->normal);
        // A triangle without an area in UV space has no tangent.
        if (dot(bent, bent) > 0.5f) return bent;
    }
#endif
    return s->normal;
}

// The nearest normal that faces the viewer and mirrors the view to above the true surface
// (Keller et al. 2017, "The Iray light transport simulation and rendering system").
FN float3 facing_normal(float3 normal, float3 geometric_normal, float3 view) {
#if SMOOTH || ALL_TEXTURES
    float3 reflected = reflect(view, normal);
    float lack = min(0.01f, 0.5f * dot(view, geometric_normal)) - dot(reflected, geometric_normal);
    if (lack > 0.0f || dot(view, normal) <= 0.0f) return unit(view + unit(reflected + max(lack, 0.0f) * geometric_normal));
#endif
    return normal;
}
