// Learned visibility: a guide warps the numbers of a light sample, and leaves the lights' own sampling as it is.

// The numbers that `sample_lights` is given.
typedef struct {
    float2 u;
    float choice;
    // Theirs, against that of even ones; 0 if no light is to be sampled. MIS weights leave it out, and still add up to 1.
    float pdf;
    // That of `choice` alone, and that of `u`.
    float choice_pdf, u_pdf;
} LightNumbers;

FN bool has_choice_of_lights(const Scene *scene) {
    LightParams lights = scene->light_params;
    return lights.lights + lights.distant_lights + (lights.environment_size[0] > 0) > 1;
}

// Moves even numbers towards those that have found light, so that a cell learns which lights, and which of the sky, it can see.
FN LightNumbers guided_light_numbers(const Scene *scene, const Guide *guide, LightSampleContext context, float2 u, float choice) {
    LightNumbers numbers = {u, choice, 1.0f, 1.0f, 1.0f};
    if (!GUIDING || !guide->is_known) return numbers;
    if (falls_in_second(&choice, guide->light_survival, 1.0f - guide->light_survival)) {
        numbers.pdf = 0.0f;
        return numbers;
    }
    if (has_choice_of_lights(scene)) {
        uint bin = quadtree_sample(guide->quadtrees + CHOICE_NODES, CHOICE_LEVELS, &choice, &choice);
        numbers.choice_pdf = quadtree_pdf(guide->quadtrees + CHOICE_NODES, CHOICE_LEVELS, bin);
        choice = min(((float)bin + choice) * (1.0f / (float)quadtree_bins(CHOICE_LEVELS)), BELOW_ONE);
    }
    numbers.choice = choice;
    if (chooses_environment(scene, context, choice)) {
        float x = u.x, y = u.y;
        uint bin = quadtree_sample(guide->quadtrees + ENVIRONMENT_NODES, ENVIRONMENT_LEVELS, &x, &y);
        numbers.u_pdf = quadtree_pdf(guide->quadtrees + ENVIRONMENT_NODES, ENVIRONMENT_LEVELS, bin);
        numbers.u = point_in_bin(ENVIRONMENT_LEVELS, bin, x, y);
    }
    numbers.pdf = guide->light_survival * numbers.choice_pdf * numbers.u_pdf;
    return numbers;
}
