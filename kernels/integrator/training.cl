// What a training launch records of each vertex, for `guide/fit.cl`. Its light counts as it would in the pixel.

FN bool is_training(const LaunchParams *params) { return GUIDING && params->flags & LAUNCH_TRAINS; }

// The records lie in one run for each depth.
FN uint training_index(const LaunchParams *params, PixelSample work, uint vertex) {
    return ((vertex * params->training_samples + work.sample % params->training_samples) * TRAINING_SIDE + work.pixel.y) * TRAINING_SIDE +
           work.pixel.x;
}

// `throughput` is what the path would bring to its pixel of an even, white light.
FN void record_vertex(global TrainingVertex *record, float3 point, float3 normal, float throughput, bool is_rough) {
    record->point = (float4)(point, throughput);
    record->normal = (float4)(normal, 0.0f);
    record->found |= VERTEX_SCATTERS | (is_rough ? VERTEX_IS_ROUGH : 0);
}

FN void record_light_numbers(global TrainingVertex *record, const Scene *scene, LightSampleContext context, LightNumbers numbers) {
    uint choice = (uint)(numbers.choice * (float)quadtree_bins(CHOICE_LEVELS));
    uint environment = bin_of_point(ENVIRONMENT_LEVELS, numbers.u);
    record->found |= choice << VERTEX_CHOICE_SHIFT | environment << VERTEX_ENVIRONMENT_SHIFT |
                     (chooses_environment(scene, context, numbers.choice) ? VERTEX_SAMPLES_ENVIRONMENT : 0);
    vstore_half2((float2)(numbers.choice_pdf, numbers.u_pdf), 0, (global half *)&record->light_pdfs);
}

FN void record_direction(global TrainingVertex *record, float3 direction, float pdf) {
    float3 point = octahedral_point(direction);
    record->found |= bin_of_point(DIRECTION_LEVELS, point.xy);
    record->normal.w = ratio(pdf, point.z);
}

// Takes the light of a shadow ray that nothing stopped, if the launch trains.
FN bool record_direct_light(const Scene *scene, const LaunchParams *params, const ShadowRay *shadow, float3 radiance) {
    if (is_training(params)) scene->training_vertices[shadow->id].direct = total(radiance);
    return is_training(params);
}
