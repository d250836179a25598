//! `claro.load`.

use crate::errors::{about, detached, scene_error, warn};
use crate::fields::{Any, Convert, Field, Keywords, fields, named};
use crate::scene::Scene;
use crate::settings::within;
use claro::EnvironmentSource;
use claro::formats::Up;
use claro::load::LoadOptions;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

named!(Up, &[("x", Up::X), ("y", Up::Y), ("z", Up::Z)]);

struct Environment<'a>(&'a mut Option<EnvironmentSource>);

impl Field for Environment<'_> {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        None::<bool>.write(py)
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        *self.0 = (!value.is_none())
            .then(|| crate::environment::source(value))
            .transpose()?;
        Ok(())
    }
}

/// Reads a RON, Mitsuba or pbrt scene, or a glTF, GLB, USD, FBX, OBJ, PLY, STL, 3MF or VDB model. Without a path, gives the Cornell box.
///
/// A model without a camera is framed for `size`, which becomes the scene's, and one without lights gets a studio light.
/// `time` poses an animation at that second. `defines` are a Mitsuba scene's, and `overrides` are those of `--set`.
/// The other options are the command line's: `environment`, `up`, `floor`, `camera`, `variant`, `animation` and `subdivision`.
#[pyfunction]
#[pyo3(signature = (path=None, *, size=None, time=None, defines=None, overrides=None, **options))]
pub fn load(
    py: Python,
    path: Option<PathBuf>,
    size: Option<Any>,
    time: Option<f32>,
    defines: Option<BTreeMap<String, String>>,
    overrides: Option<BTreeMap<String, String>>,
    options: Option<&Keywords>,
) -> PyResult<Scene> {
    let size: Option<[u32; 2]> = size
        .map(|it| crate::fields::argument("size", &it))
        .transpose()?;
    let checked = size
        .map(|it| claro::output::check_size(it.map(u64::from)))
        .transpose();
    checked.map_err(|cause| about(py, "size", crate::errors::value_error(cause)))?;
    within("time", time, 0.0..=1e9)?;
    let mut all = LoadOptions {
        aspect: size.map(|[width, height]| width as f32 / height as f32),
        defines: defines.unwrap_or_default(),
        overrides: overrides.into_iter().flatten().collect(),
        ..LoadOptions::default()
    };
    let mut environment = Environment(&mut all.environment);
    fields!(all; up, floor, camera, variant, animation, subdivision; ("environment", &mut environment)).set(options)?;
    within("subdivision", Some(all.subdivision), 0..=10)?;
    let mut scene = detached(py, || {
        let loaded = claro::load::load(path.as_deref(), &all).map_err(scene_error)?;
        let posed = loaded
            .animation
            .zip(time)
            .map(|(it, time)| it.scene_at(time));
        Ok(posed.unwrap_or(loaded.scene))
    })?;
    let mut defaults = scene.render_defaults();
    defaults.size = size.or(defaults.size);
    scene.set_render_defaults(defaults);
    scene.warnings().iter().try_for_each(|it| warn(py, it))?;
    Ok(Scene::of(scene))
}
