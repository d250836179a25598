//! UsdLux. An intensity is the radiance of the light's surface; `normalize` divides it by the area.

use super::preview_surface::constant;
use super::shapes::{SEGMENTS, Solid};
use super::transform::Transform;
use super::values::{Values, numbers, vectors};
use crate::geometry::lathe;
use crate::scene::color::{black_body, luminance};
use crate::scene::{Light, LightKind, Mesh, Profile, Result, SharedMesh};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use openusd::sdf::{AssetPath, Value};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub enum Emitter {
    Punctual(Light),
    /// With its radiance.
    Area(Solid, Vec3),
    /// The factor on its map, and its transform within the stage.
    Dome(Vec3, Option<AssetPath>, DAffine3),
}

/// Files from before 2021 have no `inputs:`.
fn input(prim: &Values, name: &str) -> Result<Option<Value>> {
    Ok(constant(prim, name)?.or(prim.value(name)?))
}

/// `None` for a prim of another kind.
pub fn read(
    prim: &Values,
    kind: &str,
    meters_per_unit: f64,
    read_profile: &dyn Fn(&AssetPath) -> Result<Option<Profile>>,
    warn: &dyn Fn(&str),
) -> Result<Option<Emitter>> {
    let Some(shape) = kind.trim_end_matches("_1").strip_suffix("Light") else {
        return Ok(None);
    };
    let numbers = |name| input(prim, name).map(|it| it.as_ref().map(numbers).unwrap_or_default());
    let number = |name, default| numbers(name).map(|it| it.first().copied().unwrap_or(default));
    let file = |name| {
        input(prim, name).map(|it| match it {
            Some(Value::AssetPath(file)) if !file.is_empty() => Some(file),
            _ => None,
        })
    };
    let mut radiance = vectors(&numbers("color")?).next().unwrap_or(DVec3::ONE)
        * number("intensity", if shape == "Distant" { 50_000.0 } else { 1.0 })?
        * number("exposure", 0.0)?.exp2();
    if number("enableColorTemperature", 0.0)? != 0.0 {
        // 6,500 K is white, and the luminance stays.
        let kelvin = number("colorTemperature", 6500.0)? as f32;
        let tint = black_body(kelvin).max(Vec3::ZERO) / black_body(6500.0);
        radiance *= (tint / luminance(tint)).as_dvec3();
    }
    if ["inputs:intensity", "inputs:exposure", "inputs:color"]
        .iter()
        .any(|it| prim.changes(it).unwrap_or(false))
    {
        warn("a light's colour and intensity stay as they are at the start");
    }
    let (radiance, is_normalized) = (radiance.max(DVec3::ZERO), number("normalize", 0.0)? != 0.0);
    let to_root = Transform::to_root(prim)?.at(prim.start);
    let named = |kind, intensity: DVec3| Light {
        name: prim.name(),
        ..Light::new(kind, intensity.as_vec3())
    };
    let (position, direction) = (Vec3::ZERO, Vec3::NEG_Z);

    let [x, y, z] = [0, 1, 2].map(|axis| to_root.matrix3.col(axis).length());
    let (radius, turned) = (
        number("radius", 0.5)?,
        DAffine3::from_rotation_x(-FRAC_PI_2),
    );
    let scaled = |x, y, z| DAffine3::from_scale(DVec3::new(x, y, z));
    // Its shape, its area, and the share of that which shows along its axis.
    let (mesh, transform, area, seen) = match shape {
        "Dome" => {
            return Ok(Some(Emitter::Dome(
                radiance.as_vec3(),
                file("texture:file")?,
                to_root,
            )));
        }
        "Distant" => {
            let half = (0.5 * number("angle", 0.53)?).clamp(0.0, 90.0).to_radians();
            let size = if is_normalized || half == 0.0 {
                1.0
            } else {
                PI * half.sin().powi(2)
            };
            return Ok(Some(Emitter::Punctual(Light {
                angle: 2.0 * half.to_degrees() as f32,
                visible: false,
                ..named(LightKind::Directional { direction }, radiance * size)
            })));
        }
        "Sphere" => (
            None,
            scaled(radius, radius, radius),
            2.0 * TAU * radius * radius * (x * y * z).powf(2.0 / 3.0),
            0.25,
        ),
        "Rect" => {
            let (width, height) = (number("width", 1.0)?, number("height", 1.0)?);
            let quad = Mesh::quad(Vec3::new(0.5, -0.5, 0.0), Vec3::NEG_X, Vec3::Y);
            (
                Some(quad),
                scaled(width, height, width),
                width * height * x * y,
                1.0,
            )
        }
        "Disk" => {
            let disc = lathe(&[Vec2::X, Vec2::ZERO], SEGMENTS);
            (
                Some(disc),
                turned * scaled(radius, radius, radius),
                PI * radius * radius * x * y,
                1.0,
            )
        }
        "Cylinder" => {
            let (tube, length) = (
                lathe(&[Vec2::new(1.0, -0.5), Vec2::new(1.0, 0.5)], SEGMENTS),
                number("length", 1.0)?,
            );
            let along_x = DAffine3::from_rotation_z(FRAC_PI_2) * scaled(radius, length, radius);
            (
                Some(tube),
                along_x,
                TAU * radius * length * x * (y * z).sqrt(),
                0.25,
            )
        }
        _ => {
            warn(&format!("prims of the type {kind} are left out"));
            return Ok(None);
        }
    };
    if file("texture:file")?.is_some() || number("shaping:focus", 0.0)? > 0.0 {
        warn("the textures and the focus of lights are left out");
    }
    let profile = file("shaping:ies:file")?
        .map(|it| read_profile(&it))
        .transpose()?
        .flatten();
    let has_cone = prim.prim.has_api_schema("ShapingAPI").unwrap_or(false);
    let outer = number("shaping:cone:angle", if has_cone { 90.0 } else { 180.0 })? as f32;
    let (is_spot, outer) = (outer < 90.0 || outer == 90.0 && seen < 1.0, outer.max(1e-3));
    if !is_spot && outer < 180.0 && seen < 1.0 {
        warn("a light's cone that is wider than a hemisphere is left out");
    }
    if profile.is_some() || is_spot || area == 0.0 || prim.number("treatAsPoint", 0.0)? != 0.0 {
        if profile.is_some() && area > 0.0 {
            warn("lights with an IES profile are taken as points, without a cone");
        } else if is_spot && area > 0.0 {
            warn("lights with a cone are taken as spots of no size");
        }
        let inner = outer * (1.0 - number("shaping:cone:softness", 0.0)?.clamp(0.0, 1.0) as f32);
        let kind = if profile.is_some() {
            LightKind::Photometric {
                position,
                direction,
                across: Vec3::X,
            }
        } else if is_spot {
            LightKind::Spot {
                position,
                direction,
                inner,
                outer,
            }
        } else {
            LightKind::Point { position }
        };
        let area = if is_normalized || area == 0.0 {
            1.0
        } else {
            area
        };
        let mean = match &profile {
            Some(it) if number("shaping:ies:normalize", 0.0)? != 0.0 => {
                f64::from(it.lumens()).max(1e-12) / (2.0 * TAU)
            }
            _ => 1.0,
        };
        return Ok(Some(Emitter::Punctual(Light {
            profile: profile.map(Into::into),
            ..named(
                kind,
                radiance * area.abs() * seen * meters_per_unit.powi(2) / mean,
            )
        })));
    }
    warn("lights that have a size show in the picture, and cast shadows");
    let radiance = if is_normalized {
        radiance / area.abs()
    } else {
        radiance
    };
    Ok(Some(Emitter::Area(
        (mesh.map(SharedMesh::new).transpose()?, transform),
        radiance.as_vec3(),
    )))
}
