//! An image as an environment map: linear floats, whatever it came in.

use super::coverage;
use crate::formats::common::context::ReadContext;
use crate::scene::color::linear;
use crate::scene::{Image, Result, Texels};
use rayon::prelude::*;
use std::sync::Arc;

/// An environment has nothing behind it, so what is see-through in a map of floats is dark.
pub fn to_radiance(image: Arc<Image>, context: &ReadContext) -> Result<Arc<Image>> {
    if matches!(image.texels, Texels::Floats(_)) && !image.has_alpha() {
        return Ok(image);
    }
    context.spend(image.texels.count(), 16)?;
    let table: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
    let radiance = |index: usize| {
        let texel = image.texel(index);
        let color = match image.texels.depth() {
            1 => texel
                .truncate()
                .map(|x| table[(255.0 * x).round() as usize]),
            2 => texel.truncate().map(linear),
            _ => texel.truncate() * coverage(texel.w),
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
