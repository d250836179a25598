//! Height maps become normal maps, so that the kernels need to know only one kind.

use crate::scene::{Image, Texels};
use glam::Vec3;
use rayon::prelude::*;

/// The height of a bump map whose format gives it no unit, in image widths.
pub const USUAL_HEIGHT: f32 = 0.004;

/// The normal map of a repeating height map whose white is `height` image widths above its black.
pub fn to_normal_map(image: &Image, channel: usize, height: f32) -> Image {
    let (width, rows) = (image.width as usize, image.height as usize);
    let level = |x: usize, y: usize| image.texel(y % rows * width + x % width)[channel];
    let steepness = 0.5 * height * width as f32;
    let normal = |index: usize| {
        let (x, y) = (index % width + width, index / width + rows);
        // Green points up the image, which is towards lower rows.
        let fall = [
            level(x - 1, y) - level(x + 1, y),
            level(x, y + 1) - level(x, y - 1),
        ];
        let normal = Vec3::new(steepness * fall[0], steepness * fall[1], 1.0).normalize_or(Vec3::Z);
        (0.5 * normal + 0.5).extend(1.0).to_array()
    };
    let normals = (0..width * rows)
        .into_par_iter()
        .with_min_len(1 << 14)
        .map(normal);
    // Fine heights give slopes too gentle for a byte.
    let texels = match image.texels.depth() {
        1 => Texels::Bytes(
            normals
                .map(|it| it.map(|x| (255.0 * x).round() as u8))
                .collect(),
        ),
        _ => Texels::Shorts(
            normals
                .map(|it| it.map(|x| (65535.0 * x).round() as u16))
                .collect(),
        ),
    };
    Image {
        width: image.width,
        height: image.height,
        texels,
    }
}

/// Whether an image holds normals rather than heights: it is mostly the blue of a flat surface.
pub fn is_normal_map(image: &Image) -> bool {
    let (sum, count) = image
        .spread()
        .fold((Vec3::ZERO, 0.0), |(sum, count), texel| {
            (sum + texel.truncate(), count + 1.0)
        });
    let mean = sum / count;
    mean.z > mean.x.max(mean.y) + 0.15
}
