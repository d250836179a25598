//! Saving the environment and the lights.

use super::Original;
use super::paths::Paths;
use crate::formats::ron::lamps::Lamp;
use crate::formats::ron::{Text, schema};
use crate::scene::EnvironmentSource;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Environment, Profile, Scene};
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
    pub own: Vec<Lamp>,
    /// The placements of models whose lights were edited, and so are among `own` now.
    pub taken_from: HashSet<usize>,
}

impl Lights {
    pub fn new(loaded: &Original, edited: &Scene, paths: &Paths) -> Result<Self> {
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
        let name_of = &mut |it: &Profile| {
            paths.to(it
                .file
                .as_ref()
                .ok_or_else(|| fault!("a light's profile came from no file"))?)
        };
        let own = own
            .iter()
            .map(|it| Lamp::write(it, edited.offset(), name_of));
        Ok(Self {
            own: own.collect::<Result<_>>()?,
            taken_from,
        })
    }
}
