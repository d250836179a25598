// Random numbers where nothing is gained by stratifying them.

// Wellons' "lowbias32".
FN uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

FN float to_unit_interval(uint x) { return (float)(x >> 8) * 0x1p-24f; }
