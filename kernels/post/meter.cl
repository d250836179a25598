// Automatic exposure. Pure black does not count. It leaves its gain at the start of `scratch`.

// Cells are metered whole, because single pixels are mostly black while there are few samples.
POST_KERNEL(meter_cells) {
    if (!inside(HERE, (int2)((int)METER_CELLS))) return;
    float sum = 0.0f;
    for (int i = 0; i < (int)(METER_POINTS * METER_POINTS); i++) {
        int2 point = HERE * (int)METER_POINTS + (int2)(i % (int)METER_POINTS, i / (int)METER_POINTS);
        sum += fmax(luminance(READ((2 * point + 1) * SIZE / (int)(2 * METER_CELLS * METER_POINTS)).xyz), 0.0f);
    }
    float mean = sum / (METER_POINTS * METER_POINTS);
    scratch[HERE.y * METER_CELLS + HERE.x] = mean > 0.0f && isfinite(mean) ? (float4)(sqrt(mean), 1.0f, 0.0f, 0.0f) : (float4)(0.0f);
}

POST_KERNEL(meter_read) {
    if (HERE.x > 0 || HERE.y > 0) return;
    float2 sum = 0.0f;
    for (uint i = 0; i < METER_CELLS * METER_CELLS; i++) sum += scratch[i].xy;
    scratch[0] = sum.y > 0.0f ? METER_KEY / square(sum.x / sum.y) : 1.0f;
}
