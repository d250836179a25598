//! Textures, and all their images in one table of words.

use super::by_address::ByAddress;
use super::records::{self, *};
use crate::scene::{Image, Texels, Texture, Wrap};
use std::borrow::Cow;
use std::collections::HashMap;

/// An image, and whether it is cut to bytes. sRGB colour needs no more, and normals and heights do.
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
        let is_cut = texture.srgb && matches!(image.texels, Texels::Shorts(_));
        let depth = if is_cut { 1 } else { image.texels.depth() };
        let stored = (ByAddress::to(image), is_cut);
        let start = *self.starts.entry(stored.clone()).or_insert_with(|| {
            self.images.push(stored);
            // Images start at multiples of the largest texel, so that none lies across two banks.
            let bytes = image.texels.as_bytes().len() / image.texels.depth() * depth;
            let end = self.words + 4 * bytes.div_ceil(16);
            std::mem::replace(&mut self.words, end)
        });
        let flags = [
            (depth == 2, TEXTURE_SHORTS),
            (depth == 4, TEXTURE_FLOATS),
            (image.texels.are_grey(), TEXTURE_GREY),
            (texture.srgb, TEXTURE_SRGB),
            (texture.nearest, TEXTURE_NEAREST),
            (texture.uv_set == 1, TEXTURE_SECOND_UV),
        ];
        let matrix = glam::Mat3::from(texture.transform);
        self.records.push(records::Texture {
            transform: [0, 1].map(|row| matrix.row(row).extend(0.0)),
            first_word: start as u32,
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

    /// Each image's first word, and its part of the table.
    pub fn contents(&self) -> impl Iterator<Item = (usize, Cow<'_, [[u8; 4]]>)> {
        self.images.iter().map(|stored @ (image, is_cut)| {
            let byte = |short: u16| ((u32::from(short) + 128) / 257) as u8;
            let words = match (&image.0.texels, image.0.texels.as_bytes().as_chunks()) {
                (Texels::Shorts(texels), _) if *is_cut => {
                    texels.iter().map(|it| it.map(byte)).collect()
                }
                (_, (words, [])) => words.into(),
                (_, (words, rest)) => {
                    let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0));
                    [words, &[last]].concat().into()
                }
            };
            (self.starts[stored], words)
        })
    }
}
