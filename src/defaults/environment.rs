//! The light around a scene. Sun, sky and studio are baked to maps, so the kernels sample one kind.

use super::studio;
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::images;
use crate::scene::color::linear;
use crate::scene::{Environment, EnvironmentSource, Image, Result, Texels};
use glam::Vec3;
use rayon::prelude::*;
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
        rotation: 0.0,
        source: Some(source.clone()),
    })
}

/// An environment has nothing behind it, so what is see-through in a map of floats is dark.
fn read(path: &Path, context: &ReadContext) -> Result<Arc<Image>> {
    let image = context.image(path)?;
    if matches!(image.texels, Texels::Floats(_)) && !image.has_alpha() {
        return Ok(image);
    }
    let spent = context.spend(image.width as usize * image.height as usize, 16);
    spent.map_err(|e| e.in_file(path))?;
    let table: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
    let radiance = |index: usize| {
        let texel = image.texel(index);
        let color = match image.texels.depth() {
            1 => texel
                .truncate()
                .map(|x| table[(255.0 * x).round() as usize]),
            2 => texel.truncate().map(linear),
            _ => texel.truncate() * images::coverage(texel.w),
        };
        color.extend(1.0).to_array()
    };
    let texels = (0..image.texels.count())
        .into_par_iter()
        .map(radiance)
        .collect();
    Ok(Arc::new(Image {
        width: image.width,
        height: image.height,
        texels: Texels::Floats(texels),
    }))
}
