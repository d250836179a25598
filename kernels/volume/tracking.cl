// Null-collision tracking (Woodcock et al. 1965): tentative collisions are drawn along a ray at the rate of a majorant,
// which is constant within a brick. The medium then decides which of them are real.

#if GRIDS

// Tentative collisions and bricks, on one ray. This bounds the time that it takes.
#define MOST_TRACKING_STEPS 4096u
// Emission is found at collisions, so it gets this many for each brick that it fills, or along a ray.
#define EMISSION_COLLISIONS 2.0f

typedef struct {
    // The majorant holds from `t` to `t_end`.
    float t, t_end, majorant;
    uint steps, random;
} Tracker;

FN float next_random(Tracker *tracker) { return to_unit_interval(hash(tracker->random += 0x9e3779b9u)); }

FN float media_majorant(const Scene *scene, MediumStack media, Ray ray, bool finds_emission, float t, float *t_end) {
    float3 sum = 0.0f;
    global const Material *m;
    FOR_EACH_MEDIUM(m, media) {
        global const Grid *grids = scene->grids + m->grids;
        bool has_grids = m->grids != NONE;
        Ray own = has_grids ? ray_in_medium(scene, m, ray) : ray;
        float most = has_grids && grids[DENSITY_GRID].channels ? grid_majorant(scene, grids + DENSITY_GRID, own, t, t_end) : 1.0f;
        sum += most * m->density.xyz + m->absorption.xyz;
        if (!finds_emission || total(m->medium_emission.xyz) == 0.0f) continue;
        global const Grid *glowing = has_grids && grids[EMISSION_GRID].channels ? grids + EMISSION_GRID : grids + DENSITY_GRID;
        if (!has_grids || !glowing->channels)
            sum += EMISSION_COLLISIONS / ray.t_max;
        else if (grid_majorant(scene, glowing, own, t, t_end) > 0.0f)
            sum += EMISSION_COLLISIONS / (float)BRICK * max_component(fabs(transform_vector(glowing->to_grid, own.direction)));
    }
    return max_component(sum);
}

// Moves on by an optical depth of the majorant. False if the ray ends first, or the steps do.
FN bool next_collision(const Scene *scene, Tracker *tracker, MediumStack media, Ray ray, bool finds_emission, float depth) {
    while (++tracker->steps < MOST_TRACKING_STEPS) {
        if (tracker->t >= tracker->t_end) {
            if (tracker->t >= ray.t_max) return false;
            tracker->t_end = ray.t_max;
            tracker->majorant = media_majorant(scene, media, ray, finds_emission, tracker->t, &tracker->t_end);
        }
        float reach = tracker->majorant * (tracker->t_end - tracker->t);
        if (depth < reach) {
            tracker->t += ratio(depth, tracker->majorant);
            return true;
        }
        depth -= reach;
        tracker->t = tracker->t_end;
    }
    return false;
}

// Ratio tracking (Novák et al. 2014), with Russian roulette once little is left.
FN float3 track_transmittance(const Scene *scene, MediumStack media, Ray ray, Tracker *tracker) {
    const float roulette = 0.1f;
    float3 left = 1.0f;
    tracker->t = tracker->t_end = 0.0f;
    while (next_collision(scene, tracker, media, ray, false, exponential(next_random(tracker)))) {
        left *= max(1.0f - coefficients_at(scene, media, ray, tracker->t, 0.0f).extinction * reciprocal(tracker->majorant), 0.0f);
        float survival = max_component(left) * (1.0f / roulette);
        if (survival >= 1.0f) continue;
        if (next_random(tracker) >= survival) return splat(0.0f);
        left *= reciprocal(survival);
    }
    return splat(tracker->steps < MOST_TRACKING_STEPS) * left;
}

#endif
