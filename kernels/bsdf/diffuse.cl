// Lambert's lobe.

FN float diffuse_density(float3 wi) { return max(wi.z, 0.0f) * INV_PI; }
FN float3 diffuse_evaluate(float3 color, float3 wi) { return color * diffuse_density(wi); }
FN Scatter diffuse_sample(float2 u) { return spread_to(cosine_direction(u)); }
