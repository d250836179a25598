//! Surfaces of revolution: glasses, vases, columns and rings.

use crate::scene::Mesh;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// A profile that bends more than this, about 35 degrees, has an edge there.
const CREASE_COSINE: f32 = 0.82;

/// Chaikin's corner cutting. The ends stay, and so does a corner that is given twice.
pub fn rounded(profile: &[Vec2]) -> Vec<Vec2> {
    let cuts = profile
        .windows(2)
        .flat_map(|w| [w[0] + 0.25 * (w[1] - w[0]), w[0] + 0.75 * (w[1] - w[0])]);
    profile
        .first()
        .copied()
        .into_iter()
        .chain(cuts)
        .chain(profile.last().copied())
        .collect()
}

/// Turns a profile of (radius, height) about +Y. Where the profile climbs, the front faces out.
pub fn lathe(profile: &[Vec2], segments: u32) -> Mesh {
    let mut profile = profile.to_vec();
    profile.dedup();
    let facing: Vec<Vec2> = profile
        .windows(2)
        .map(|w| -(w[1] - w[0]).normalize_or_zero().perp())
        .collect();
    let length: f32 = profile.windows(2).map(|w| w[0].distance(w[1])).sum();
    let mut mesh = Mesh::default();
    let mut travelled = 0.0;
    for (band, &flat) in facing.iter().enumerate() {
        let first = mesh.positions.len() as u32;
        for (end, neighbour) in [(band, band.wrapping_sub(1)), (band + 1, band + 1)] {
            let smooth = facing
                .get(neighbour)
                .filter(|other| other.dot(flat) > CREASE_COSINE);
            let (point, normal) = (
                profile[end],
                (flat + *smooth.unwrap_or(&flat)).normalize_or(flat),
            );
            travelled += point.distance(profile[band]);
            for step in 0..=segments {
                // The seam's two sides must be the same points, or light would leak through.
                let (sin, cos) = (TAU * (step % segments) as f32 / segments as f32).sin_cos();
                let turned = |v: Vec2| Vec3::new(v.x * sin, v.y, v.x * cos);
                mesh.positions.push(turned(point));
                mesh.normals.push(turned(normal));
                mesh.uvs[0].push(Vec2::new(
                    step as f32 / segments as f32,
                    1.0 - travelled / length,
                ));
            }
        }
        for low in first..first + segments {
            let high = low + segments + 1;
            let halves = [
                ([low, low + 1, high + 1], band),
                ([low, high + 1, high], band + 1),
            ];
            let with_area = halves.into_iter().filter(|&(_, end)| profile[end].x != 0.0);
            mesh.triangles
                .extend(with_area.map(|(triangle, _)| triangle));
        }
    }
    mesh
}
