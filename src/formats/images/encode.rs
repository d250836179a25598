//! An image becomes a file that reads back as the same texels.

use crate::scene::error::{Error, Result};
use crate::scene::{Image, Texels};
use exr::prelude::{SpecificChannels, Vec2, WritableImage};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use std::io::Cursor;

pub fn extension_for(image: &Image) -> &'static str {
    if image.texels.are_floats() {
        "exr"
    } else {
        "png"
    }
}

pub fn encode(image: &Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let kind = match image.texels {
        Texels::Bytes(_) => ExtendedColorType::Rgba8,
        Texels::Shorts(_) => ExtendedColorType::Rgba16,
        Texels::GreyBytes(_) => ExtendedColorType::L8,
        Texels::GreyShorts(_) => ExtendedColorType::L16,
        Texels::Floats(_) | Texels::GreyFloats(_) => {
            let (width, height) = (image.width as usize, image.height as usize);
            let premultiplied = |Vec2(x, y)| {
                let texel = image.texel(y * width + x);
                <(f32, f32, f32, f32)>::from((texel * super::coverage(texel.w)).with_w(texel.w))
            };
            let file = exr::image::Image::from_channels(
                (width, height),
                SpecificChannels::rgba(premultiplied),
            );
            let written = file.write().to_buffered(Cursor::new(&mut bytes));
            return written.map(|()| bytes).map_err(Error::new);
        }
    };
    let written = PngEncoder::new(&mut bytes).write_image(
        image.texels.as_bytes(),
        image.width,
        image.height,
        kind,
    );
    written.map(|()| bytes).map_err(Error::new)
}
