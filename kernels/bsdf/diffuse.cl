// Lambert's lobe.

FN float diffuse_pdf(float3 wi) { return max(wi.z, 0.0f) * INV_PI; }
FN float3 diffuse_evaluate(float3 color, float3 wi) { return color * diffuse_pdf(wi); }
FN BsdfSample diffuse_sample(float2 u) { return non_delta_sample(sample_cosine_hemisphere(u)); }
