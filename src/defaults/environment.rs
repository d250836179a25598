//! The light around a scene. Sun, sky and studio are baked to maps, so the kernels sample one kind.

use super::studio;
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::common::model::Choices;
use crate::formats::{images, is_model, read_model};
use crate::scene::error::fault;
use crate::scene::{Environment, EnvironmentSource, Image, Result};
use glam::Vec3;
use std::path::Path;
use std::sync::Arc;

/// Reads or bakes an environment.
pub fn environment(source: &EnvironmentSource) -> Result<Environment> {
    guarded(|| environment_in(source, &ReadContext::default()))
}

pub fn environment_in(source: &EnvironmentSource, context: &ReadContext) -> Result<Environment> {
    let map = match source {
        EnvironmentSource::None => return Ok(Environment::default()),
        &EnvironmentSource::Color(color) => return Ok(Environment::constant(color)),
        EnvironmentSource::Studio => Arc::new(studio::bake()),
        EnvironmentSource::Sky(sky) => Arc::new(sky.bake()?),
        EnvironmentSource::File(path) => read(path, context)?,
    };
    Ok(Environment {
        color: Vec3::ONE,
        map: Some(map),
        source: Some(source.clone()),
        ..Environment::default()
    })
}

/// The image in a file, or the map that a model holds.
fn read(path: &Path, context: &ReadContext) -> Result<Arc<Image>> {
    if !is_model(path) {
        return images::to_radiance(context.image(path)?, context).map_err(|e| e.in_file(path));
    }
    let map = read_model(path, &Choices::default(), context)?
        .environment
        .and_then(|it| it.map);
    map.ok_or_else(|| fault!("it is a model without an environment map").in_file(path))
}
