//! What both the host and the kernels work out from a film. The host needs no device to merge films.

use crate::pack::declare::shared_functions;

shared_functions! {
    /// The share of a shadow catcher's light that other things keep from it.
    fn caught_shadow(lit, unshadowed) = either(unshadowed > 0f32, min(max(1f32 - lit / unshadowed, 0f32), 1f32), 0f32);
    /// What that shadow adds to the variance of a sample, over this luminance. It is not tracked, so it is taken as
    /// a quarter of what samples that are wholly lit or wholly shadowed would have.
    fn shadow_variance(shadow, behind) = shadow * (1f32 - shadow) * behind * behind / 4f32;
    /// Of one sample, from the means of the samples and of their squares.
    fn sample_variance(mean, mean_square, samples) = max(mean_square - mean * mean, 0f32) * samples / (max(samples, 2f32) - 1f32);
}

fn min(a: f32, b: f32) -> f32 {
    a.min(b)
}

fn max(a: f32, b: f32) -> f32 {
    a.max(b)
}

fn either(condition: bool, yes: f32, no: f32) -> f32 {
    if condition { yes } else { no }
}
