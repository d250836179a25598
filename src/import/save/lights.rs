//! Saving the environment and the lamps.

use super::paths::Paths;
use crate::import::error::{Result, bail};
use crate::import::lighting::source_of;
use crate::import::scene_file::schema;
use crate::import::scene_file::values::Valid;
use crate::import::{Lighting, Loaded};
use crate::scene::{Environment, Lamp, LampKind, Scene};
use glam::Vec3;
use std::collections::HashSet;

pub fn environment(environment: &Environment, paths: &Paths) -> Result<schema::Environment> {
    use schema::Environment as Written;
    let Environment {
        color,
        map,
        rotation,
    } = environment;
    let strength = (*color != Vec3::ONE).then_some((*color).into());
    let rotation = (*rotation != 0.0).then_some((*rotation).into());
    Ok(match map.as_ref().map(source_of) {
        None if *color == Vec3::ZERO => Written::Dark,
        None => Written::Color((*color).into()),
        Some(Some(Lighting::Studio)) => Written::Studio(schema::Studio { strength, rotation }),
        Some(Some(Lighting::Sky(sky))) => Written::Sky(schema::Sky {
            elevation: Some(sky.elevation.into()),
            azimuth: Some(sky.azimuth.into()),
            turbidity: Some(sky.turbidity.into()),
            strength,
            rotation,
        }),
        Some(Some(Lighting::File(file))) => Written::Map(schema::Panorama {
            file: paths.to(&file)?,
            strength,
            rotation,
        }),
        Some(_) => bail!("the environment map came from no file"),
    })
}

pub struct Lamps {
    /// Those that the file lists.
    pub own: Vec<schema::Lamp>,
    /// The placements of models whose lamps were edited, and so are among `own` now.
    pub taken_from: HashSet<usize>,
}

impl Lamps {
    pub fn new(loaded: &Loaded, edited: &Scene) -> Self {
        let (mut own, mut taken_from) = (edited.lamps.clone(), HashSet::new());
        // From the back, where a scene's list has the lamps of its last model.
        for (index, placement) in loaded.origin.placements.iter().enumerate().rev() {
            let lamps = &loaded.scene.lamps[placement.lamps.clone()];
            if !lamps.is_empty() {
                match own.windows(lamps.len()).rposition(|run| run == lamps) {
                    Some(at) => drop(own.drain(at..at + lamps.len())),
                    None => drop(taken_from.insert(index)),
                }
            }
        }
        Self {
            own: own.iter().map(lamp).collect(),
            taken_from,
        }
    }
}

fn lamp(lamp: &Lamp) -> schema::Lamp {
    let name = Some(lamp.name.clone());
    let (color, intensity) = match lamp.intensity == Vec3::splat(lamp.intensity.x) {
        true => (None, Some(lamp.intensity.x.into())),
        false => (Some(lamp.intensity.into()), None),
    };
    match lamp.kind {
        LampKind::Point { position } => schema::Lamp::Point(schema::Point {
            position: position.into(),
            name,
            color,
            intensity,
        }),
        LampKind::Spot {
            position,
            direction,
            inner,
            outer,
        } => schema::Lamp::Spot(Valid(schema::Spot {
            position: position.into(),
            direction: Some(direction.normalize_or(Vec3::NEG_Y).into()),
            inner: Some(inner.min(outer).into()),
            outer: Some(outer.into()),
            name,
            color,
            intensity,
        })),
        LampKind::Directional { direction } => schema::Lamp::Directional(schema::Directional {
            direction: Some(direction.normalize_or(Vec3::NEG_Y).into()),
            name,
            color,
            intensity,
        }),
    }
}
