//! Textures, and all their images in one table of words.

use super::by_address::ByAddress;
use super::records::{self, *};
use crate::scene::{Image, Texels, Texture, Wrap, color::linear};
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

/// An image, and whether its floats are decoded from sRGB. Kernels decode bytes themselves.
pub type Stored = (ByAddress<Image>, bool);

#[derive(Default)]
pub struct Textures {
    pub records: Vec<records::Texture>,
    /// In the order of the table.
    pub images: Vec<Stored>,
    starts: HashMap<Stored, usize>,
    /// The length of the table.
    pub words: usize,
}

impl Textures {
    /// Gives the texture's index.
    pub fn add(&mut self, texture: Option<&Texture>) -> u32 {
        let Some(texture) = texture else { return NONE };
        let image = &texture.image;
        let floats = matches!(image.texels, Texels::Floats(_));
        let stored = (ByAddress::to(image), floats && texture.srgb);
        let start = *self.starts.entry(stored.clone()).or_insert_with(|| {
            self.images.push(stored);
            let end = self.words + raw_words(image).len();
            std::mem::replace(&mut self.words, end)
        });
        let flags = [
            (floats, TEXTURE_FLOATS),
            (texture.srgb, TEXTURE_SRGB),
            (texture.nearest, TEXTURE_NEAREST),
            (texture.uv_set == 1, TEXTURE_SECOND_UV),
        ];
        let matrix = glam::Mat3::from(texture.transform);
        self.records.push(records::Texture {
            transform: [0, 1].map(|row| matrix.row(row).extend(0.0)),
            first_texel: start as u32,
            flags: super::flags(&flags),
            size: [image.width, image.height],
            wrap: texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => WRAP_REPEAT,
                Wrap::Clamp => WRAP_CLAMP,
                Wrap::Mirror => WRAP_MIRROR,
            }),
            channel: texture.channel.into(),
            padding: 0,
        });
        self.records.len() as u32 - 1
    }
}

fn raw_words(image: &Image) -> &[[u8; 4]] {
    match &image.texels {
        Texels::Bytes(bytes) => bytes,
        Texels::Floats(floats) => bytemuck::cast_slice(floats),
    }
}

/// An image's part of the table.
pub fn words((image, decoded): &Stored) -> std::borrow::Cow<'_, [[u8; 4]]> {
    let (Texels::Floats(floats), true) = (&image.0.texels, decoded) else {
        return raw_words(&image.0).into();
    };
    let decoded = floats
        .iter()
        .map(|&texel| Vec4::from(texel))
        .map(|t| t.truncate().map(linear).extend(t.w));
    decoded
        .flat_map(|texel| texel.to_array().map(f32::to_ne_bytes))
        .collect()
}

/// The colour of the texel nearest to a mesh's texture coordinates.
pub fn nearest(texture: &Texture, uv: Vec2) -> Vec3 {
    let (uv, image) = (texture.transform.transform_point2(uv), &texture.image);
    let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, size)| {
        let within = match texture.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (1.0 - uv[axis].rem_euclid(2.0)).abs(),
        };
        ((within * size as f32) as usize).min(size as usize - 1)
    });
    let color = image.texel(y * image.width as usize + x).truncate();
    if texture.srgb {
        color.map(linear)
    } else {
        color
    }
}
