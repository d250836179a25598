//! Emitters that have no shape.

use super::plugin::Plugin;
use super::sunsky;
use super::texture::{Meaning, Textures};
use crate::formats::description::MainFile;
use crate::formats::description::world::World;
use crate::formats::images;
use crate::scene::error::Result;
use crate::scene::{Falloff, Image, Light, LightKind};
use glam::{DAffine3, DVec3, Vec3};
use std::sync::Arc;

/// A map of more rows is taken as it is: half a row is then less than a thousandth of its light.
const MOST_ROWS_RESAMPLED: u32 = 1024;

pub fn add(it: Plugin, textures: &Textures, world: &mut World) -> Result<()> {
    let (to_world, position) = (it.transform("to_world")?, Vec3::ZERO);
    let light = |name| textures.constant(it, name, Meaning::Radiance, 1.0);
    let named = |kind, intensity| Light {
        name: it.attribute("id").unwrap_or(it.kind()).into(),
        ..Light::new(kind, intensity)
    };
    match it.kind() {
        "point" => {
            let place = it
                .vector("position")?
                .map_or(to_world, DAffine3::from_translation);
            world.lights.push((
                named(LightKind::Point { position }, light("intensity")?),
                place,
            ));
        }
        "spot" => {
            let outer = it.float("cutoff_angle", 20.0)?.clamp(1e-3, 180.0);
            let inner = it.float("beam_width", 0.75 * outer)?.clamp(0.0, outer);
            let spot = named(
                LightKind::Spot {
                    position,
                    direction: Vec3::Z,
                    inner,
                    outer,
                },
                light("intensity")?,
            );
            world.lights.push((
                Light {
                    falloff: Falloff::Linear,
                    ..spot
                },
                to_world,
            ));
        }
        "directional" => {
            let direction = it.vector("direction")?.unwrap_or(DVec3::Z).as_vec3();
            world.lights.push((
                named(LightKind::Directional { direction }, light("irradiance")?),
                to_world,
            ));
        }
        "constant" => world.add_constant_light(light("radiance")?),
        "envmap" => {
            let scale = it.float("scale", 1.0)?;
            if let Some(map) = it.file.image(&it.filename()?, it.place())? {
                // The middle of Mitsuba's map faces +Z.
                let turn = DAffine3::from_rotation_y(-std::f64::consts::FRAC_PI_2);
                world.add_environment_map(
                    with_centred_rows(map, it.file)?,
                    Vec3::splat(scale),
                    to_world * turn,
                )?;
            }
        }
        "sunsky" | "sky" | "sun" => sunsky::add(it, to_world, textures, world)?,
        _ => it.approximate("is left out"),
    }
    Ok(())
}

/// Mitsuba 3 has the first and the last row on the poles, and claro half a row from them.
fn with_centred_rows(map: Arc<Image>, file: MainFile) -> Result<Arc<Image>> {
    let Image { width, height, .. } = *map;
    if !(2..=MOST_ROWS_RESAMPLED).contains(&height) {
        return Ok(map);
    }
    let (map, rows) = (
        images::to_radiance(map, file.context)?,
        (2 * height).max(256),
    );
    file.paint([width, rows], |x, y| {
        let at = (y as f32 + 0.5) / rows as f32 * (height - 1) as f32;
        let [above, below] = [0, 1]
            .map(|step| map.texel((((at as u32 + step).min(height - 1)) * width + x) as usize));
        above.lerp(below, at.fract()).truncate()
    })
}
