//! Discs, cylinders and their kin, as meshes that are turned about Z.

use crate::scene::Mesh;
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use std::f32::consts::TAU;

pub const SEGMENTS: u32 = 128;
/// The steps of a profile that is curved, or whose texture coordinates would bend in long triangles.
pub const RINGS: u32 = 64;
pub const FACETED: &str =
    "discs, cylinders, cones and spheres that are cut or inside out have 128 flat sides";

/// Takes claro's sphere to one whose pole is +Z, and whose U begins at +X.
pub const SPHERE_TO_Z_UP: DAffine3 = DAffine3 {
    matrix3: DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y),
    translation: DVec3::ZERO,
};

/// `profile` gives the radius and the height from 0 to 1; where it climbs, the front faces out.
/// `uv` is told the shares of the turn and of the profile.
pub fn revolve(
    turns: f32,
    rings: u32,
    profile: impl Fn(f32) -> Vec2,
    uv: impl Fn(f32, f32) -> Vec2,
) -> Mesh {
    let mut mesh = Mesh::default();
    for (ring, segment) in (0..=rings).flat_map(|ring| (0..=SEGMENTS).map(move |it| (ring, it))) {
        let (around, along) = (segment as f32 / SEGMENTS as f32, ring as f32 / rings as f32);
        // A whole turn ends exactly where it began.
        let out = Vec2::from_angle(TAU * (around * turns).fract());
        let (point, slope) = (
            profile(along),
            profile((along + 1e-3).min(1.0)) - profile((along - 1e-3).max(0.0)),
        );
        mesh.positions.push((point.x * out).extend(point.y));
        mesh.normals
            .push((slope.y * out).extend(-slope.x).normalize_or(Vec3::Z));
        mesh.uvs[0].push(uv(around, along));
        if ring > 0 && segment > 0 {
            let c = ring * (SEGMENTS + 1) + segment;
            let (b, d) = (c - SEGMENTS - 1, c - 1);
            let differ = |i: u32, j: u32| mesh.positions[i as usize] != mesh.positions[j as usize];
            let halves = [
                differ(b - 1, b).then_some([b - 1, b, c]),
                differ(c, d).then_some([b - 1, c, d]),
            ];
            mesh.triangles.extend(halves.into_iter().flatten());
        }
    }
    mesh
}

/// Of the unit sphere, between two angles from its south pole.
pub fn meridian(from: f32, to: f32, along: f32) -> Vec2 {
    let (radius, depth) = (from + (to - from) * along).sin_cos();
    Vec2::new(if radius < 1e-6 { 0.0 } else { radius }, -depth)
}
