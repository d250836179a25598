// Rays from the camera.

// An offset from the pixel's centre, in proportion to the filter, whose inverse distribution is tabulated.
FN float filter_offset(global const float *filter, float u) {
    float at = u * FILTER_STEPS;
    uint i = (uint)at;
    return mix(filter[i], filter[i + 1], at - i);
}

// A panorama or a fisheye, whose picture is of angles.
FN bool is_angular(const LaunchParams *params) { return LENSES && params->flags & (LAUNCH_PANORAMA | LAUNCH_FISHEYE); }

// Of a point, from the camera: along the line of sight, or where there is no one such line, its distance.
FN float depth_along(const LaunchParams *params, float3 to) { return is_angular(params) ? fast_length(to) : dot(to, params->views[0].ahead.xyz); }

// To the right, up and ahead. `turns` is the longitude and the latitude, or for a fisheye the angle from the axis, in proportion.
FN float3 angular_direction(const LaunchParams *params, float2 turns) {
    if (params->flags & LAUNCH_PANORAMA) {
        float2 around = on_circle(turns.x - floor(turns.x)), up = on_circle(turns.y - floor(turns.y));
        return (float3)(up.x * around.y, up.y, up.x * around.x);
    }
    float off = fast_length(turns);
    float2 tilt = on_circle(off - floor(off));
    return (float3)(turns * ratio(tilt.y, max(off, 1e-12f)), tilt.x);
}

// `pixel` counts from the whole picture's top left. Outside a fisheye's circle, the ray's `t_max` is 0.
FN Ray camera_ray(const LaunchParams *params, global const float *filter, uint2 pixel, SobolPoint point) {
    float2 u = sample_2d(point, 0);
    float2 at = convert_float2(pixel) + 0.5f + (float2)(filter_offset(filter, u.x), filter_offset(filter, u.y));
    at = (at * (float2)(params->pixel_size[0], params->pixel_size[1]) - 0.5f) * (float2)(2.0f, -2.0f);
    if (LENSES) at += (float2)(params->shift[0], params->shift[1]);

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
    bool is_blind = false;
    if (is_angular(params)) {
        float2 turns = at * (float2)(view.right.w, view.up.w);
        is_blind = params->flags & LAUNCH_FISHEYE && fast_length(turns) > min(view.right.w, view.up.w);
        direction = frame_to_world((Frame){view.right.xyz, view.up.xyz, view.ahead.xyz}, angular_direction(params, turns));
        Frame across = frame_from_normal(direction);
        view.right.xyz = across.x, view.up.xyz = across.y;
    }
    if (view.eye.w > 0.0f) {
        u = sample_2d(point, 1);
        float2 lens = view.eye.w * (LENSES && params->blades > 0.0f ? sample_polygon(u, params->blades, params->blade_rotation) : sample_disk(u));
        float3 shift = lens.x * view.right.xyz + lens.y * view.up.xyz;
        start += shift;
        direction -= shift * reciprocal(view.ahead.w);
    }
    if (CLIPPING) start += params->near_clip * direction;
    Ray ray = {view.eye.xyz + start, unit(direction), is_blind ? 0.0f : FLT_MAX, time};
    return ray;
}
