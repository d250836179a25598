//! Saving the environment and the lights.

use super::Original;
use crate::formats::ron::values::{Position, Valid};
use crate::formats::ron::{Text, schema};
use crate::scene::EnvironmentSource;
use crate::scene::error::{Result, bail};
use crate::scene::{Environment, Light, LightKind, Scene};
use glam::{DVec3, EulerRot, Quat, Vec3};
use std::collections::HashSet;
use std::path::Path;

/// `name_of` names the file of its map.
pub fn environment(
    environment: &Environment,
    name_of: &dyn Fn(&Path) -> Result<Text>,
) -> Result<schema::Environment> {
    use schema::Environment as Written;
    let Environment {
        color,
        map,
        rotation,
        tilt,
        source,
    } = environment;
    let strength = (*color != Vec3::ONE).then_some((*color).into());
    let rotation = (*rotation != 0.0).then_some((*rotation).into());
    Ok(match map.as_ref().map(|_| source) {
        None if *color == Vec3::ZERO => Written::Dark,
        None => Written::Color((*color).into()),
        Some(Some(EnvironmentSource::Studio)) => {
            Written::Studio(schema::Studio { strength, rotation })
        }
        Some(Some(EnvironmentSource::Sky(sky))) => Written::Sky(schema::Sky {
            elevation: Some(sky.elevation.into()),
            azimuth: Some(sky.azimuth.into()),
            turbidity: Some(sky.turbidity.into()),
            strength,
            rotation,
        }),
        Some(Some(EnvironmentSource::File(file))) => Written::Map(schema::Panorama {
            file: name_of(file)?,
            tilt: (*tilt != Quat::IDENTITY).then(|| {
                let (z, y, x) = tilt.as_dquat().to_euler(EulerRot::ZYX);
                DVec3::new(x, y, z).map(f64::to_degrees).as_vec3().into()
            }),
            strength,
            rotation,
        }),
        Some(_) => bail!("the environment map came from no file"),
    })
}

pub struct Lights {
    /// Those that the file lists.
    pub own: Vec<schema::Light>,
    /// The placements of models whose lights were edited, and so are among `own` now.
    pub taken_from: HashSet<usize>,
}

impl Lights {
    pub fn new(loaded: &Original, edited: &Scene) -> Self {
        let (mut own, mut taken_from) = (edited.lights().to_vec(), HashSet::new());
        // From the back, where a scene's list has the lights of its last model.
        for (index, placement) in loaded.origin.placements.iter().enumerate().rev() {
            let lights = &loaded.scene.lights()[placement.lights.clone()];
            if !lights.is_empty() {
                match own.windows(lights.len()).rposition(|run| run == lights) {
                    Some(at) => drop(own.drain(at..at + lights.len())),
                    None => drop(taken_from.insert(index)),
                }
            }
        }
        Self {
            own: own.iter().map(|it| light(it, edited.offset())).collect(),
            taken_from,
        }
    }
}

pub fn light(light: &Light, offset: DVec3) -> schema::Light {
    let name = Some(light.name.clone());
    let (color, intensity) = match light.intensity == Vec3::splat(light.intensity.x) {
        true => (None, Some(light.intensity.x.into())),
        false => (Some(light.intensity.into()), None),
    };
    match light.kind {
        LightKind::Point { position } => schema::Light::Point(schema::Point {
            position: Position::of(position, offset),
            name,
            color,
            intensity,
        }),
        LightKind::Spot {
            position,
            direction,
            inner,
            outer,
        } => schema::Light::Spot(Valid(schema::Spot {
            position: Position::of(position, offset),
            direction: Some(direction.normalize_or(Vec3::NEG_Y).into()),
            inner: Some(inner.min(outer).into()),
            outer: Some(outer.into()),
            falloff: Some(light.falloff).filter(|it| *it != Default::default()),
            name,
            color,
            intensity,
        })),
        LightKind::Directional { direction } => schema::Light::Directional(schema::Directional {
            direction: Some(direction.normalize_or(Vec3::NEG_Y).into()),
            name,
            color,
            intensity,
        }),
    }
}
