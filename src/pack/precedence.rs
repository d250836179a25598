//! Which of two surfaces that touch is seen. `kernels/bvh/tie.cl` applies it.
//!
//! An opaque surface beats a solid, so that glass does not hide the floor that it stands on, and a solid
//! beats a thin wall or a null surface. Then a front beats a back, a light beats what is not one, and the smaller object
//! beats the larger, as a rug lies on a floor.

use super::records::PRECEDENCE_FRONT;
use crate::scene::{Bsdf, Instance, Scene};
use glam::Vec3A;

pub fn of(scene: &Scene, instance: &Instance) -> u32 {
    let material = &scene[instance.material];
    let kind = match (material.transmits(), material.solid) {
        _ if material.bsdf == Bsdf::Null => 0,
        (false, _) => 2,
        (true, solid) => u32::from(solid),
    };
    let bounds = scene.mesh_of(instance).map(|mesh| mesh.bounds());
    let sides = bounds.map_or(Vec3A::splat(2.0), |it| (it.max - it.min).into());
    let matrix = instance.transform.matrix3;
    let size: f32 = (0..3).map(|i| sides[i] * matrix.col(i).length()).sum();
    // Positive floats are ordered as their bits are. Sizes that differ only by rounding count as equal.
    let smallness = !size.to_bits() >> 12;
    (kind * 2 * PRECEDENCE_FRONT) | (u32::from(material.emits()) * PRECEDENCE_FRONT / 2) | smallness
}
