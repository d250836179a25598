//! Where a floor goes.

use crate::scene::{Instance, Scene};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

/// What takes the unit square to just under the subjects, wide enough for a low sun.
pub fn floor(scene: &Scene, subjects: &[Instance]) -> Affine3A {
    let bounds = scene.extent(subjects);
    let lowest = subjects
        .par_iter()
        .map(|subject| scene.bounds_of(subject).min.y);
    let height = lowest.reduce(|| f32::INFINITY, f32::min) - 1e-4 * bounds.radius();
    Affine3A::from_translation(bounds.center().with_y(height))
        * Affine3A::from_scale(Vec3::splat(24.0 * bounds.radius()))
}
