//! The prims that are simple solids: Cube, Sphere, Cylinder, Cone, Capsule and Plane.

use super::values::Values;
use crate::geometry::lathe;
use crate::scene::{Mesh, Result, SharedMesh};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

pub const SEGMENTS: u32 = 64;

/// A mesh or the unit sphere, and the transform that gives it its size.
pub type Solid = (Option<SharedMesh>, DAffine3);

/// `None` for a prim of another kind.
pub fn read(prim: &Values, kind: &str) -> Result<Option<Solid>> {
    let scaled = |by| DAffine3::from_scale(DVec3::splat(by));
    let number = |name, default| prim.number(name, default).map(|it| it as f32);
    let radii = |usual| {
        Ok::<_, crate::scene::Error>(match kind.ends_with("_1") {
            true => [number("radiusBottom", usual)?, number("radiusTop", usual)?],
            false => [number("radius", usual)?; 2],
        })
    };
    let profile: Vec<Vec2> = match kind.trim_end_matches("_1") {
        "Sphere" => return Ok(Some((None, scaled(prim.number("radius", 1.0)?)))),
        "Cube" => {
            return Ok(Some((
                Some(SharedMesh::new(Mesh::cube())?),
                scaled(prim.number("size", 2.0)?),
            )));
        }
        "Plane" => {
            let (u, v) = (
                Vec3::X * number("width", 2.0)?,
                Vec3::Y * number("length", 2.0)?,
            );
            let axes = match prim.word("axis")?.as_deref() {
                Some("X") => [DVec3::NEG_Z, DVec3::Y, DVec3::X],
                Some("Y") => [DVec3::X, DVec3::NEG_Z, DVec3::Y],
                _ => DVec3::AXES,
            };
            return solid(Mesh::quad(-0.5 * (u + v), u, v), axes);
        }
        "Cylinder" | "Cone" => {
            let ([low, high], half) = (radii(1.0)?, 0.5 * number("height", 2.0)?);
            let high = if kind == "Cone" { 0.0 } else { high };
            [[0.0, -half], [low, -half], [high, half], [0.0, half]]
                .map(Vec2::from)
                .into()
        }
        "Capsule" => {
            let ([low, high], half) = (radii(0.5)?, 0.5 * number("height", 1.0)?);
            let steps = SEGMENTS / 4;
            let arc = (0..=steps)
                .map(|i| Vec2::from_angle(FRAC_PI_2 * i as f32 / steps as f32).max(Vec2::ZERO));
            let bottom = arc
                .clone()
                .rev()
                .map(|it| Vec2::new(low * it.x, -half - low * it.y));
            bottom
                .chain(arc.map(|it| high * it + half * Vec2::Y))
                .collect()
        }
        _ => return Ok(None),
    };
    let axes = match prim.word("axis")?.as_deref() {
        Some("X") => [DVec3::Z, DVec3::X, DVec3::Y],
        Some("Y") => DVec3::AXES,
        _ => [DVec3::Y, DVec3::Z, DVec3::X],
    };
    solid(lathe(&profile, SEGMENTS), axes)
}

fn solid(mesh: Mesh, [x, y, z]: [DVec3; 3]) -> Result<Option<Solid>> {
    let turn = DAffine3::from_mat3(DMat3::from_cols(x, y, z));
    Ok(Some((Some(SharedMesh::new(mesh)?), turn)))
}
