//! Images, and the way that a material reads them.

use super::color::linear;
use super::{Result, validate};
use bytemuck::cast_slice;
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::sync::Arc;

/// Texels, top row first. It has at least one.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub texels: Texels,
}

/// RGBA; or one channel, for an image that is grey and opaque.
#[derive(Clone, PartialEq)]
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Shorts(Vec<[u16; 4]>),
    Floats(Vec<[f32; 4]>),
    GreyBytes(Vec<u8>),
    GreyShorts(Vec<u16>),
    GreyFloats(Vec<f32>),
}

impl Texels {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(it) => cast_slice(it),
            Self::Shorts(it) => cast_slice(it),
            Self::Floats(it) => cast_slice(it),
            Self::GreyBytes(it) => it,
            Self::GreyShorts(it) => cast_slice(it),
            Self::GreyFloats(it) => cast_slice(it),
        }
    }

    /// The bytes of one channel: 1, 2, or 4 for floats.
    pub fn depth(&self) -> usize {
        match self {
            Self::Bytes(_) | Self::GreyBytes(_) => 1,
            Self::Shorts(_) | Self::GreyShorts(_) => 2,
            Self::Floats(_) | Self::GreyFloats(_) => 4,
        }
    }

    pub fn are_floats(&self) -> bool {
        self.depth() == 4
    }

    pub fn are_grey(&self) -> bool {
        matches!(
            self,
            Self::GreyBytes(_) | Self::GreyShorts(_) | Self::GreyFloats(_)
        )
    }

    pub fn count(&self) -> usize {
        self.as_bytes().len() / self.depth() / if self.are_grey() { 1 } else { 4 }
    }

    /// The same, in one channel if that loses nothing.
    pub fn compacted(self) -> Self {
        fn grey<T: Copy + PartialEq>(texels: &[[T; 4]], full: T) -> Option<Vec<T>> {
            let is_grey = |it: &[T; 4]| *it == [it[0], it[0], it[0], full];
            texels
                .iter()
                .all(is_grey)
                .then(|| texels.iter().map(|it| it[0]).collect())
        }
        let compact = match &self {
            Self::Bytes(it) => grey(it, u8::MAX).map(Self::GreyBytes),
            Self::Shorts(it) => grey(it, u16::MAX).map(Self::GreyShorts),
            Self::Floats(it) => grey(it, 1.0).map(Self::GreyFloats),
            _ => None,
        };
        compact.unwrap_or(self)
    }
}

impl Image {
    /// The texel at an index, as stored: integers count from 0 to 1.
    pub fn texel(&self, index: usize) -> Vec4 {
        let grey = |value: f32| Vec4::splat(value).with_w(1.0);
        match &self.texels {
            Texels::Bytes(it) => Vec4::from(it[index].map(f32::from)) / 255.0,
            Texels::Shorts(it) => Vec4::from(it[index].map(f32::from)) / 65535.0,
            Texels::Floats(it) => Vec4::from(it[index]),
            Texels::GreyBytes(it) => grey(f32::from(it[index]) / 255.0),
            Texels::GreyShorts(it) => grey(f32::from(it[index]) / 65535.0),
            Texels::GreyFloats(it) => grey(it[index]),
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
            Texels::Shorts(texels) => texels.iter().any(|texel| texel[3] < u16::MAX),
            Texels::Floats(texels) => texels.iter().any(|texel| texel[3] < 1.0),
            _ => false,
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

    /// The same, for colours: integers are sRGB, and floats are linear.
    pub fn of_color(image: Arc<Image>) -> Self {
        let srgb = !image.texels.are_floats();
        Self::new(image, srgb)
    }

    /// The colour of the texel nearest to a mesh's texture coordinates.
    pub fn nearest_color(&self, uv: Vec2) -> Vec3 {
        let (uv, image) = (self.transform.transform_point2(uv), &self.image);
        let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, size)| {
            let within = match self.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Clamp => uv[axis],
                Wrap::Mirror => 1.0 - (1.0 - uv[axis].rem_euclid(2.0)).abs(),
            };
            ((within * size as f32) as usize).min(size as usize - 1)
        });
        let color = image.texel(y * image.width as usize + x).truncate();
        if self.srgb { color.map(linear) } else { color }
    }
}
