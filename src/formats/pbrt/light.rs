//! Light sources.

use super::parameters::{Meaning, Parameters};
use crate::formats::common::equirectangular::texels;
use crate::formats::description::MainFile;
use crate::formats::description::texture::Input;
use crate::formats::description::world::World;
use crate::formats::images;
use crate::scene::error::{Result, bail};
use crate::scene::{Falloff, Image, Light, LightKind, Texture};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::{FRAC_2_PI, PI};
use std::sync::Arc;

/// The most rows that an equal-area map is given as an equirectangular one.
const MOST_ROWS: u32 = 2048;

fn scaled(it: Parameters, name: &str) -> Result<Vec3> {
    Ok(it.color(name, Meaning::Radiance, 1.0)?
        * it.color("scale", Meaning::Quantity, 1.0)?.max(Vec3::ZERO))
}

/// A factor that makes a light's `name` what its file says, where a light of 1 has `of_unit`.
fn factor_for(it: Parameters, name: &str, of_unit: f32) -> Result<f32> {
    it.float(name, -1.0)
        .map(|wanted| if wanted > 0.0 { wanted / of_unit } else { 1.0 })
}

/// An `AreaLightSource`'s radiance, and whether its back emits too.
pub fn area(it: Parameters) -> Result<(Input, bool)> {
    let image = it
        .string("filename")
        .map(|name| it.file.context.texture(it.file.path, name));
    let texture = image.transpose()?.flatten().map(Texture::of_color);
    Ok((
        Input {
            factor: scaled(it, "L")?,
            texture,
        },
        it.boolean("twosided", false)?,
    ))
}

pub fn add(it: Parameters, to_world: DAffine3, world: &mut World) -> Result<()> {
    let from = it.point("from", DVec3::ZERO)?;
    let (position, direction) = (Vec3::ZERO, (it.point("to", DVec3::Z)? - from).as_vec3());
    let light = match it.kind() {
        "distant" => Light::new(
            LightKind::Directional { direction },
            scaled(it, "L")? * factor_for(it, "illuminance", 1.0)?,
        ),
        "spot" => {
            let outer = it.float("coneangle", 30.0)?.clamp(1e-3, 180.0);
            let inner = (outer - it.float("conedeltaangle", 5.0)?).clamp(0.0, outer);
            let solid_angle = PI * (2.0 - inner.to_radians().cos() - outer.to_radians().cos());
            let spot = Light::new(
                LightKind::Spot {
                    position,
                    direction,
                    inner,
                    outer,
                },
                scaled(it, "I")? * factor_for(it, "power", solid_angle)?,
            );
            Light {
                falloff: if it.is_v3 {
                    Falloff::Quartic
                } else {
                    Falloff::Smoothstep
                },
                ..spot
            }
        }
        "point" => Light::new(
            LightKind::Point { position },
            scaled(it, "I")? * factor_for(it, "power", 4.0 * PI)?,
        ),
        "goniometric" => {
            let light = Light::new(LightKind::Point { position }, scaled(it, "I")?);
            it.approximate("a goniometric light shines evenly, without its image");
            light
        }
        "infinite" => return infinite(it, to_world, world),
        kind => {
            it.approximate(format!("the light {kind:?} is left out"));
            return Ok(());
        }
    };
    world.lights.push((
        Light {
            name: it.kind().into(),
            ..light
        },
        to_world * DAffine3::from_translation(from),
    ));
    Ok(())
}

fn infinite(it: Parameters, to_world: DAffine3, world: &mut World) -> Result<()> {
    let (file, factor) = (it.file, scaled(it, "L")?);
    let name = it
        .string(if it.is_v3 { "mapname" } else { "filename" })
        .filter(|it| !it.is_empty());
    let Some(map) = name
        .map(|name| file.context.texture(file.path, name))
        .transpose()?
        .flatten()
    else {
        world.add_constant_light(factor * factor_for(it, "illuminance", PI)?);
        return Ok(());
    };
    // The pole is +Z. In version 3 the map's middle faces -X, and it is seen in a mirror.
    let (map, axes) = match it.is_v3 {
        true => (map, [DVec3::NEG_X, DVec3::Z, DVec3::NEG_Y]),
        false => (
            from_equal_area(map, file)?,
            [DVec3::X, DVec3::Z, DVec3::NEG_Y],
        ),
    };
    let factor = match it.get("illuminance") {
        Some(_) => factor * factor_for(it, "illuminance", illuminance(&map))?,
        None => factor,
    };
    world.add_environment_map(
        map,
        factor,
        to_world * DAffine3::from_mat3(DMat3::from_cols(axes[0], axes[1], axes[2])),
    )
}

/// Of a surface that faces the pole.
fn illuminance(map: &Image) -> f32 {
    let all: Vec<_> = texels(map.height).collect();
    let term = |(i, (d, solid_angle)): (usize, (Vec3, f32))| {
        f64::from(
            crate::scene::color::luminance(map.texel(i.min(map.texels.count() - 1)).truncate())
                * d.y.max(0.0)
                * solid_angle,
        )
    };
    all.into_iter()
        .enumerate()
        .map(term)
        .sum::<f64>()
        .max(1e-30) as f32
}

fn from_equal_area(map: Arc<Image>, file: MainFile) -> Result<Arc<Image>> {
    let Image {
        width: side,
        height,
        ..
    } = *map;
    if side != height {
        bail!("its environment map is {side}x{height}; pbrt-v4 takes a square, equal-area one");
    }
    let (map, rows) = (
        images::to_radiance(map, file.context)?,
        side.clamp(256, MOST_ROWS),
    );
    // Some points in each texel, so that a sun keeps its light.
    let points = 2 * side.div_ceil(rows);
    file.paint([2 * rows, rows], |x, y| {
        let at = |i: u32| {
            let within =
                (Vec2::new((i % points) as f32, (i / points) as f32) + 0.5) / points as f32;
            let angles = (Vec2::new(x as f32, y as f32) + within) * PI / rows as f32;
            let (polar, around) = (Vec2::from_angle(angles.y), Vec2::from_angle(angles.x - PI));
            let texel = (to_square(Vec3::new(polar.y * around.x, -polar.y * around.y, polar.x))
                * side as f32)
                .as_uvec2();
            map.texel((texel.y.min(side - 1) * side + texel.x.min(side - 1)) as usize)
                .truncate()
        };
        (0..points * points).map(at).sum::<Vec3>() / (points * points) as f32
    })
}

/// Clarberg 2008, "Fast equal-area mapping of the (hemi)sphere using SIMD".
fn to_square(direction: Vec3) -> Vec2 {
    let size = direction.abs();
    let (radius, turn) = (
        (1.0 - size.z).max(0.0).sqrt(),
        size.y.atan2(size.x) * FRAC_2_PI,
    );
    let upper = radius * Vec2::new(1.0 - turn, turn);
    let folded = if direction.z < 0.0 {
        1.0 - Vec2::new(upper.y, upper.x)
    } else {
        upper
    };
    0.5 + 0.5 * folded.copysign(direction.truncate())
}
