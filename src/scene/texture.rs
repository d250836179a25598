//! Images, and the way that a material reads them.

use super::{Result, validate};
use glam::{Affine2, Vec4};
use std::sync::Arc;

/// RGBA texels, top row first. It has at least one.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Texels,
}

#[derive(Clone, PartialEq)]
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Floats(Vec<[f32; 4]>),
}

impl Image {
    /// The texel at an index, as stored: bytes count from 0 to 1.
    pub fn texel(&self, index: usize) -> Vec4 {
        match &self.texels {
            Texels::Bytes(bytes) => Vec4::from(bytes[index].map(f32::from)) / 255.0,
            Texels::Floats(floats) => Vec4::from(floats[index]),
        }
    }

    /// A few thousand texels from all over it, to judge it by.
    pub fn spread(&self) -> impl Iterator<Item = Vec4> {
        let count = self.width as usize * self.height as usize;
        // A prime step does not fall into one column.
        (0..count.min(4096))
            .map(move |i| self.texel((i as u64 * 2_654_435_761 % count as u64) as usize))
    }

    pub fn has_alpha(&self) -> bool {
        match &self.texels {
            Texels::Bytes(texels) => texels.iter().any(|texel| texel[3] < 255),
            Texels::Floats(texels) => texels.iter().any(|texel| texel[3] < 1.0),
        }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// One use of an image. Textures that hold the same allocation share its memory on the device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    #[doc(hidden)]
    pub image: Arc<Image>,
    /// Whether RGB is sRGB-encoded. Alpha never is.
    pub srgb: bool,
    /// The channel that a number is read from: 0 to 3 for R, G, B and A.
    pub channel: u8,
    /// 0 or 1.
    pub uv_set: u8,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Takes the nearest texel, where the default blends four.
    pub nearest: bool,
}

impl Texture {
    /// From sRGB and alpha, top row first. Clear [`Self::srgb`] for data, such as normals.
    pub fn from_bytes(size: [u32; 2], texels: Vec<[u8; 4]>) -> Result<Self> {
        Self::from_texels(size, Texels::Bytes(texels))
    }

    /// From linear RGB and alpha, top row first.
    pub fn from_floats(size: [u32; 2], texels: Vec<[f32; 4]>) -> Result<Self> {
        Self::from_texels(size, Texels::Floats(texels))
    }

    fn from_texels([width, height]: [u32; 2], texels: Texels) -> Result<Self> {
        let image = Image {
            width,
            height,
            texels,
        };
        validate::image(&image).map(|()| Self::of_color(Arc::new(image)))
    }
}

#[doc(hidden)]
impl Texture {
    /// A repeating, blended texture on the first UV set.
    pub fn new(image: Arc<Image>, srgb: bool) -> Self {
        Self {
            image,
            srgb,
            channel: 0,
            uv_set: 0,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
        }
    }

    /// The same, for colours: bytes are sRGB, and floats are linear.
    pub fn of_color(image: Arc<Image>) -> Self {
        let srgb = matches!(image.texels, Texels::Bytes(_));
        Self::new(image, srgb)
    }
}
