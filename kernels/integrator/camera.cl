// Rays from the camera.

// An offset from the pixel's centre, in proportion to the filter, whose inverse distribution is tabulated.
FN float filter_offset(global const float *filter, float u) {
    float at = u * FILTER_STEPS;
    uint i = (uint)at;
    return mix(filter[i], filter[i + 1], at - i);
}

// `pixel` counts from the whole picture's top left.
FN Ray camera_ray(const LaunchParams *params, global const float *filter, uint2 pixel, SobolPoint point) {
    float2 u = sample_2d(point, 0);
    float2 at = convert_float2(pixel) + 0.5f + (float2)(filter_offset(filter, u.x), filter_offset(filter, u.y));
    at = (at * (float2)(params->pixel_size[0], params->pixel_size[1]) - 0.5f) * (float2)(2.0f, -2.0f);

    DeviceCamera view = params->views[0];
    float time = MOTION ? sample_2d(point, 2).x : 0.0f;
    if (MOTION) {
        view.eye = mix(view.eye, params->views[1].eye, time);
        view.right = mix(view.right, params->views[1].right, time);
        view.up = mix(view.up, params->views[1].up, time);
        view.ahead = mix(view.ahead, params->views[1].ahead, time);
    }
    float3 aside = at.x * view.right.w * view.right.xyz + at.y * view.up.w * view.up.xyz;
    bool parallel = params->flags & LAUNCH_ORTHOGRAPHIC;
    float3 start = parallel ? aside : splat(0.0f);
    float3 direction = parallel ? view.ahead.xyz : view.ahead.xyz + aside;
    if (view.eye.w > 0.0f) {
        float2 lens = view.eye.w * sample_disk(sample_2d(point, 1));
        float3 shift = lens.x * view.right.xyz + lens.y * view.up.xyz;
        start += shift;
        direction -= shift * reciprocal(view.ahead.w);
    }
    if (CLIPPING) start += params->near_clip * direction;
    Ray ray = {view.eye.xyz + start, unit(direction), FLT_MAX, time};
    return ray;
}
