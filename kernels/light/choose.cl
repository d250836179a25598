// One light sample from the whole scene: a lamp from the tree, a distant lamp, or the sky.

// How often a receiver samples the tree. Shadows are unknown here, so neither side is ever starved.
FN float near_share(const Scene *scene, Receiver to) {
#if LAMPS && FAR_LIGHTS
    if (scene->lighting.lamps == 0) return 0.0f;
    if (scene->lighting.far_light == 0.0f) return 1.0f;
    float near = sum_of(lamp_importance(scene->lamp_nodes, to));
    return near > 0.0f ? clamp(ratio(near, near + scene->lighting.far_light), 0.1f, 0.9f) : 0.0f;
#else
    return LAMPS && scene->lighting.lamps > 0;
#endif
}

FN Arrival light_sample(const Scene *scene, Receiver to, float2 u, float choice) {
    Arrival arrival = no_arrival();
    float near = near_share(scene, to), chance = near;
#if LAMPS
    if (choice < near) {
        uint lamp = choose_lamp(scene, to, FAR_LIGHTS ? reuse(choice, 0.0f, near) : choice, &chance);
        if (lamp != NONE) arrival = lamp_sample(scene, scene->lamps + lamp, to.point, u);
    }
#endif
#if FAR_LIGHTS
    if (choice >= near) {
        float sky = scene->lighting.sky_share;
        choice = LAMPS ? reuse(choice, near, 1.0f - near) : choice;
        chance = (1.0f - near) * (choice < sky ? sky : 1.0f - sky);
#if SKY_MAP
        if (choice < sky) arrival = sky_sample(scene, u);
#endif
        if (choice >= sky && scene->lighting.distant_lamps > 0) arrival = distant_sample(scene, reuse(choice, sky, 1.0f - sky));
    }
#endif
    arrival.density *= chance;
    return arrival;
}

// The sky's radiance along a ray that escaped, and in W the density of `light_sample` for it.
FN float4 light_from_sky(const Scene *scene, Receiver to, float3 direction) {
    float4 sky = sky_evaluate(scene, direction);
#if SKY_MAP
    sky.w *= (1.0f - near_share(scene, to)) * scene->lighting.sky_share;
#endif
    return sky;
}

// The density of `light_sample` for the point where a ray met an emitter.
FN float light_density(const Scene *scene, Receiver to, float3 direction, const Surface *s) {
#if LAMPS
    uint index = s->instance->lamps == NONE ? NONE : scene->lamp_of_primitive[s->instance->lamps + s->triangle];
    if (index != NONE) {
        global const Lamp *lamp = scene->lamps + index;
        float chance = near_share(scene, to) * lamp_chance(scene, to, lamp);
        if (chance > 0.0f) return chance * lamp_density(scene, lamp, to.point, direction, s->point);
    }
#endif
    return 0.0f;
}
