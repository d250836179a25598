//! The light around a scene, from a name, a file, a colour or an array.

use crate::errors::{detached, scene_error, value_error};
use crate::fields::{Any, Convert};
use crate::texture;
use claro::formats::common::context::ReadContext;
use claro::glam::{Affine3A, Vec3};
use claro::{Environment, EnvironmentSource};
use pyo3::prelude::*;
use std::path::PathBuf;

/// What `--environment` takes; or a path, or a colour.
pub fn source(value: &Any) -> PyResult<EnvironmentSource> {
    if let Ok(text) = value.extract::<&str>() {
        text.parse().map_err(value_error)
    } else if let Ok(path) = value.extract::<PathBuf>() {
        Ok(EnvironmentSource::File(path))
    } else {
        Vec3::read(value).map(EnvironmentSource::Color)
    }
}

pub fn read(value: &Any) -> PyResult<Environment> {
    let axes = value.getattr_opt("ndim")?.map(|it| it.extract::<u32>());
    if axes.transpose()?.is_none_or(|it| it < 2) {
        let source = source(value)?;
        return detached(value.py(), || {
            Environment::new(&source).map_err(scene_error)
        });
    }
    let map = claro::formats::images::to_radiance(texture::image(value)?, &ReadContext::default());
    let mut environment = Environment::constant(Vec3::ONE);
    environment.map = Some(map.map_err(scene_error)?);
    // A saved scene gives it a file.
    environment.source = Some(EnvironmentSource::File(PathBuf::new()));
    Ok(environment)
}

/// Degrees about +Y, or a transform whose rotation counts.
pub fn turned(mut environment: Environment, rotation: &Any) -> PyResult<Environment> {
    if let Ok(degrees) = rotation.extract() {
        environment.rotation = degrees;
        return Ok(environment);
    }
    let transform = Affine3A::read(rotation)?.as_daffine3();
    Ok(environment.with_orientation(claro::scene::placement::rotation_of(&transform)))
}
