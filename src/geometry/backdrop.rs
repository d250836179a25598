//! A photographer's sweep: a floor that curves up into a wall.

use crate::scene::Mesh;
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

const STEPS: u32 = 32;

/// Its floor is `size.x` by `size.z` about the origin, and its wall is at the back, `size.y` high.
pub fn backdrop(size: Vec3, radius: f32) -> Mesh {
    let radius = radius.min(0.99 * size.y).min(0.99 * size.z);
    let axis = Vec3::new(0.0, radius, radius - 0.5 * size.z);
    let curve = (0..=STEPS).map(|step| {
        let turn = Vec2::from_angle(FRAC_PI_2 * step as f32 / STEPS as f32);
        let normal = Vec3::new(0.0, turn.x, turn.y);
        (axis - radius * normal, normal)
    });
    let front = (0.5 * size.z * Vec3::Z, Vec3::Y);
    let top = (Vec3::new(0.0, size.y, -0.5 * size.z), Vec3::Z);
    let (mut mesh, mut last, mut length) = (Mesh::default(), front.0, 0.0);
    for (point, normal) in [front].into_iter().chain(curve).chain([top]) {
        length += std::mem::replace(&mut last, point).distance(point);
        let next = mesh.positions.len() as u32;
        for u in [0.0, 1.0] {
            mesh.positions.push(point.with_x((u - 0.5) * size.x));
            mesh.normals.push(normal);
            mesh.uvs[0].push(Vec2::new(u, 1.0 - length / size.x));
        }
        if next > 0 {
            mesh.triangles
                .extend([[next - 2, next - 1, next + 1], [next - 2, next + 1, next]]);
        }
    }
    mesh
}
