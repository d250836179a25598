// Where a pixel's surface was in the last frame. Only the camera has moved.

#define PAST_SIZE(params) ((int2)((int)(params).past_size[0], (int)(params).past_size[1]))

FN float3 point_at(const DeviceCamera *view, float2 at, float depth, bool parallel) {
    at = (at - 0.5f) * (float2)(2.0f * view->right.w, -2.0f * view->up.w) * (parallel ? 1.0f : depth);
    return view->eye.xyz + at.x * view->right.xyz + at.y * view->up.xyz + depth * view->ahead.xyz;
}

// `at` runs from 0 to 1 across the picture. Gives the place among that frame's pixels, and the depth; or zeros if it was out of sight.
FN float3 place_in_past(const PostParams *params, float2 at, float depth) {
    bool parallel = params->flags & POST_ORTHOGRAPHIC;
    const DeviceCamera *view = &params->past_view;
    float3 from_eye = point_at(&params->view, at, depth, parallel) - view->eye.xyz;
    depth = dot(from_eye, view->ahead.xyz);
    at = (float2)(dot(from_eye, view->right.xyz) / view->right.w, -dot(from_eye, view->up.xyz) / view->up.w) / (parallel ? 1.0f : depth);
    if (!(depth > 0.0f && fabs(at.x) < 1.0f && fabs(at.y) < 1.0f)) return splat(0.0f);
    return (float3)((0.5f + 0.5f * at) * convert_float2(PAST_SIZE(*params)) - 0.5f, depth);
}

// A miss is held to a depth that can be squared.
FN float depth_at(global const Aovs *aovs, int2 p, int2 size) { return min(aovs[index_of(p, size)].depth, 1e18f); }

// The nearest and the farthest of a pixel and its eight neighbours.
FN float2 depths_around(global const Aovs *aovs, int2 p, int2 size) {
    float near = FLT_MAX, far = 0.0f;
    for (int tap = 0; tap < 9; tap++) {
        const float depth = depth_at(aovs, p + (int2)(tap % 3 - 1, tap / 3 - 1), size);
        near = min(near, depth), far = max(far, depth);
    }
    return (float2)(near, far);
}

// Whether a range of depths lies within another, give or take 5%.
FN bool is_among(float2 depths, float2 range) { return depths.x > 0.95f * range.x && depths.y < 1.05f * range.y; }
