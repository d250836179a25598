// Rays from the camera.

// An offset from the pixel's centre, in proportion to the filter, whose inverse distribution is tabulated.
FN float filter_offset(global const float *filter, float u) {
    float at = u * FILTER_STEPS;
    uint i = (uint)at;
    return mix(filter[i], filter[i + 1], at - i);
}

// `pixel` counts from the whole picture's top left.
FN Ray camera_ray(const Shot *shot, global const float *filter, uint2 pixel, Draw draw) {
    float2 u = pair(draw, 0);
    float2 at = convert_float2(pixel) + 0.5f + (float2)(filter_offset(filter, u.x), filter_offset(filter, u.y));
    at = (at * (float2)(shot->pixel_size[0], shot->pixel_size[1]) - 0.5f) * (float2)(2.0f, -2.0f);

    View view = shot->views[0];
    if (shot->flags & SHOT_MOVING) {
        float time = pair(draw, 2).x;
        view.eye = mix(view.eye, shot->views[1].eye, time);
        view.right = mix(view.right, shot->views[1].right, time);
        view.up = mix(view.up, shot->views[1].up, time);
        view.ahead = mix(view.ahead, shot->views[1].ahead, time);
    }
    float3 aside = at.x * view.right.w * view.right.xyz + at.y * view.up.w * view.up.xyz;
    bool parallel = shot->flags & SHOT_ORTHOGRAPHIC;
    float3 start = parallel ? aside : splat(0.0f);
    float3 direction = parallel ? view.ahead.xyz : view.ahead.xyz + aside;
    if (view.eye.w > 0.0f) {
        float2 lens = view.eye.w * in_disc(pair(draw, 1));
        float3 shift = lens.x * view.right.xyz + lens.y * view.up.xyz;
        start += shift;
        direction -= shift * inverse(view.ahead.w);
    }
    Ray ray = {view.eye.xyz + start, unit(direction), FLT_MAX};
    return ray;
}
