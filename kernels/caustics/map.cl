// The photon map: the irradiance that photons have left in each cell of a grid, kept in a hash table.
//
// A cell is a square in the plane of two of the grid's axes, seen along the third, which is the nearest to the normal.
// It is a pixel or two wide, so it grows with the distance from the camera. Each set of photons has a
// grid of its own, turned and moved by chance, so that no cell shows in their mean.

#if CAUSTICS

// A cell's depth, in its widths. Two together hold all of a plane that crosses one, however steep.
#define CELL_DEPTH 4.0f
// A table that is half full hardly ever needs so many.
#define MOST_PROBES 64u

typedef struct {
    // A hash of all but the depth.
    uint2 column;
    // In cells.
    float depth;
    // The third axis, over the cell's area.
    float3 axis;
} PhotonCell;

FN uint2 hash_more(uint2 hashes, int value) { return (uint2)(hash(hashes.x + value), hash(hashes.y ^ value * 0x9e3779b9u)); }

FN PhotonCell photon_cell(global const PhotonParams *photons, const Surface *s) {
    float3 from_eye = s->point - photons->eye.xyz;
    float level = rint(native_log2(photons->width + photons->spread * fast_length(from_eye) + FLT_MIN) + photons->eye.w);
    float scale = native_exp2(photons->eye.w - level);
    float3 p = transform_vector(photons->axes, from_eye) * scale, n = transform_vector(photons->axes, s->normal), size = fabs(n);
    uint axis = size.x > max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    p = (axis == 0 ? p.yzx : axis == 1 ? p.zxy : p) * (float3)(1.0f, 1.0f, 1.0f / CELL_DEPTH) + translation(photons->axes);
    int kind = 8 * (int)level + 2 * axis + ((axis == 0 ? n.x : axis == 1 ? n.y : n.z) > 0.0f);
    PhotonCell cell = {hash_more(hash_more(hash_more((uint2)(1, 2), kind), (int)floor(p.x)), (int)floor(p.y)), p.z,
                       photons->axes[axis].xyz * square(scale)};
    return cell;
}

// A cell's first slot, and its key, which is never 0.
FN uint2 slot_and_key(PhotonCell cell, float depth) { return hash_more(cell.column, (int)floor(depth)) | (uint2)(0, 1); }

// The irradiance that a sum's last bit stands for.
FN float photon_unit(const Scene *scene) {
    return 0x1p-24f * (near_irradiance_on(scene, scene->photons->targets[0]) + scene->light_params.infinite_irradiance);
}

// `bounces` are those that brought it. The sums are integers, so their order changes nothing.
FN void store_photon(const Scene *scene, const Surface *s, float3 flux, uint bounces) {
    PhotonCell cell = photon_cell(scene->photons, s);
    float3 value = flux * ratio(fabs(dot(cell.axis, s->geometric_normal)), scene->photons->count * photon_unit(scene));
    if (!(total(value) >= 1.0f)) return;
    value = fmin(value, 0x1p44f);
    uint2 place = slot_and_key(cell, cell.depth);
    for (uint probe = 0; probe < MOST_PROBES; probe++) {
        uint slot = (place.x + probe) & scene->photons->slot_mask, key = atomic_cmpxchg(scene->photon_keys + slot, 0, place.y);
        if (key != 0 && key != place.y) continue;
        global uint *sums = (global uint *)(scene->photon_sums + slot);
        add_to_long(sums, convert_ulong_rte(value.x));
        add_to_long(sums + 2, convert_ulong_rte(value.y));
        add_to_long(sums + 4, convert_ulong_rte(value.z));
        add_to_long(sums + 6, convert_ulong_rte(total(value)) * (bounces - 1));
        return;
    }
}

// The irradiance from photons of no more than so many bounces. A cell knows only the mean of its photons' bounces.
FN float3 photon_irradiance(const Scene *scene, const Surface *s, uint most_bounces) {
    PhotonCell cell = photon_cell(scene->photons, s);
    float3 sum = 0.0f;
    for (float side = -0.5f; side < 1.0f; side += 1.0f) {
        uint2 place = slot_and_key(cell, cell.depth + side);
        for (uint probe = 0; probe < MOST_PROBES; probe++) {
            uint slot = (place.x + probe) & scene->photons->slot_mask, key = scene->photon_keys[slot];
            if (key == place.y) {
                uint8 words = scene->photon_sums[slot];
                float4 sums = convert_float4(words.even) + 0x1p32f * convert_float4(words.odd);
                sum += sums.xyz * saturate((float)most_bounces - ratio(sums.w, max(total(sums.xyz), 1.0f)));
            }
            if (key == place.y || key == 0) break;
        }
    }
    return total(sum) > 0.0f ? sum * photon_unit(scene) : sum;
}

#endif
