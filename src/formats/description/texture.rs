//! Textures that are made from others. A material has a factor and one image, so the rest is baked.

use super::{MainFile, Place};
use crate::formats::images;
use crate::scene::error::Result;
use crate::scene::{Color, Image, Scalar, Texels, Texture};
use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// A material's input. A number is a grey.
pub type Input = Color<Texture>;

/// The side of an image that is baked from textures which lie differently on a surface.
const UNIT_SQUARE_SIDE: u32 = 1024;

pub fn grey(value: f32) -> Input {
    Vec3::splat(value).into()
}

pub fn of(texture: Texture) -> Input {
    Input {
        factor: Vec3::ONE,
        texture: Some(texture),
    }
}

/// Of an input that is grey.
pub fn scalar(input: Input) -> Scalar<Texture> {
    Scalar {
        factor: input.factor.x,
        texture: input.texture,
    }
}

pub fn is_grey(input: &Input) -> bool {
    input.factor == Vec3::splat(input.factor.x)
        && input
            .texture
            .as_ref()
            .is_none_or(|it| it.image.texels.are_grey())
}

/// Two by two squares in the unit square; `first` is at its top left.
pub fn checkerboard(first: Vec3, second: Vec3, transform: Affine2) -> Input {
    let [a, b] = [first, second].map(|it| it.extend(1.0).to_array());
    let image = Image {
        width: 2,
        height: 2,
        texels: Texels::Floats(vec![a, b, b, a]).compacted(),
    };
    of(Texture {
        transform,
        nearest: true,
        ..Texture::new(Arc::new(image), false)
    })
}

impl MainFile<'_> {
    /// The image that a line names, or `None` with a warning.
    pub fn image(&self, name: &str, place: &Place) -> Result<Option<Arc<Image>>> {
        self.context
            .texture(self.path, name)
            .map_err(|e| place.blame(e))
    }

    /// Decodes images on all cores, ahead of their use. That use reports any fault.
    pub fn prefetch<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut paths: Vec<_> = names
            .filter_map(|it| self.context.find(self.path, it))
            .collect();
        paths.sort();
        paths.dedup();
        images::check_together(paths.clone())?;
        paths.par_iter().for_each(|it| drop(self.context.image(it)));
        Ok(())
    }

    /// A function of some inputs, at each point.
    pub fn combine<const N: usize>(
        &self,
        inputs: [&Input; N],
        function: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<Input> {
        let textures = || inputs.iter().filter_map(|it| it.texture.as_ref());
        let Some(first) = textures().next() else {
            return Ok(function(inputs.map(|it| it.factor)).into());
        };
        let lie_alike =
            textures().all(|it| (it.transform, it.wrap) == (first.transform, first.wrap));
        let most = |side: fn(&Image) -> u32| {
            let most = textures().map(|it| side(&it.image)).max().unwrap_or(1);
            if lie_alike {
                most
            } else {
                most.max(UNIT_SQUARE_SIDE)
            }
        };
        let (width, height) = (most(|it| it.width), most(|it| it.height));
        if !lie_alike {
            self.warn("textures that are combined, and lie differently, become one image that repeats with the UVs");
        }
        let own = |it: &Texture| Texture {
            transform: if lie_alike {
                Affine2::IDENTITY
            } else {
                it.transform
            },
            ..it.clone()
        };
        let inputs = inputs.map(|it| (it.factor, it.texture.as_ref().map(own)));
        let texel = |x: u32, y: u32| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(width as f32, height as f32);
            let at = |(factor, texture): &(Vec3, Option<Texture>)| {
                texture
                    .as_ref()
                    .map_or(*factor, |it| factor * it.nearest_color(uv))
            };
            function(inputs.each_ref().map(at))
        };
        let plain = Texture::new(self.paint([width, height], texel)?, false);
        Ok(of(match lie_alike {
            true => Texture {
                transform: first.transform,
                wrap: first.wrap,
                nearest: textures().all(|it| it.nearest),
                ..plain
            },
            false => plain,
        }))
    }

    pub fn paint(
        &self,
        [width, height]: [u32; 2],
        color: impl Fn(u32, u32) -> Vec3 + Sync,
    ) -> Result<Arc<Image>> {
        crate::scene::limits::IMAGE_TEXELS.check(u64::from(width) * u64::from(height))?;
        self.context.spend(width as usize * height as usize, 16)?;
        let texel = |i: u32| {
            let color = color(i % width, i / width);
            if color.is_finite() { color } else { Vec3::ZERO }
                .extend(1.0)
                .to_array()
        };
        let texels = (0..width * height)
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(texel)
            .collect();
        Ok(Arc::new(Image {
            width,
            height,
            texels: Texels::Floats(texels).compacted(),
        }))
    }

    pub fn product(&self, a: Input, b: Input) -> Result<Input> {
        match a.texture.is_some() && b.texture.is_some() {
            true => self.combine([&a, &b], |[a, b]| a * b),
            false => Ok(Input {
                factor: a.factor * b.factor,
                texture: a.texture.or(b.texture),
            }),
        }
    }

    pub fn mix(&self, a: &Input, b: &Input, share: &Input) -> Result<Input> {
        self.combine([a, b, share], |[a, b, share]| a + (b - a) * share)
    }

    /// Squares of two inputs, which need not be constant.
    pub fn checkered(&self, first: &Input, second: &Input, transform: Affine2) -> Result<Input> {
        match first.texture.is_some() || second.texture.is_some() {
            true => self.mix(
                first,
                second,
                &checkerboard(Vec3::ZERO, Vec3::ONE, transform),
            ),
            false => Ok(checkerboard(first.factor, second.factor, transform)),
        }
    }

    /// The weights add up to 1.
    pub fn greyed(&self, input: Input, weights: Vec3) -> Result<Input> {
        match is_grey(&input) {
            true => Ok(input),
            false => self.combine([&input], |[it]| Vec3::splat(it.dot(weights))),
        }
    }

    /// One channel of a texture, as it is stored.
    pub fn channel(&self, texture: Texture, channel: usize) -> Result<Input> {
        let Image { width, height, .. } = *texture.image;
        let image = self.paint([width, height], |x, y| {
            Vec3::splat(texture.image.texel((y * width + x) as usize)[channel])
        })?;
        Ok(of(Texture {
            image,
            srgb: texture.srgb && channel < 3,
            ..texture
        }))
    }

    /// For a parameter whose factor is at most 1.
    pub fn within_unit(&self, input: Input) -> Result<Input> {
        match input.factor.max_element() > 1.0 {
            true => self.combine([&input], |[it]| it.min(Vec3::ONE)),
            false => Ok(input),
        }
    }
}
