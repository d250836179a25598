//! The last steps of any picture: denoise, apply the look, save.

use super::pixels::{write_16_bit_png, write_stamped_pixels};
use super::{Content, Encoding, Format, Radiance, Samples, write_radiance};
use crate::device::Device;
use crate::post::{self, Look, Oidn};
use crate::render::Picture;
use crate::scene::color::luminance;
use std::path::Path;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Default)]
pub struct PictureWriter {
    pub look: Look,
    /// It takes the place of the look's own denoiser.
    pub oidn: Option<Arc<Oidn>>,
    pub encoding: Encoding,
}

impl PictureWriter {
    /// The pixels that the window would show.
    pub fn pixels(&self, device: &Device, mut picture: Picture) -> Result<Vec<[u8; 4]>> {
        let look = self.prepare(&mut picture)?;
        Ok(post::apply_look(device, &picture, &look)?)
    }

    /// Does what needs no device, and gives the rest of the look.
    fn prepare(&self, picture: &mut Picture) -> Result<Look> {
        picture.mix_lights(&self.look.mix);
        self.oidn.iter().try_for_each(|it| it.denoise(picture))?;
        Ok(Look {
            denoise: self.look.denoise && self.oidn.is_none(),
            ..self.look.clone()
        })
    }

    /// Saves a picture in the format that its name asks for. Radiance takes only the mix and the denoiser, and
    /// without one of claro's own it needs no device.
    pub fn save(
        &self,
        path: &Path,
        mut radiance: Radiance,
        device: impl FnOnce() -> Result<Device>,
    ) -> Result<()> {
        let (format, size, stamp) = (
            Format::of(path)?,
            radiance.picture.size,
            radiance.stamp.as_ref(),
        );
        if format == Format::Png && self.encoding.sixteen_bits {
            let look = self.prepare(&mut radiance.picture)?;
            let pixels = post::apply_look_in_16_bits(&device()?, &radiance.picture, &look)?;
            return Ok(write_16_bit_png(path, size, &pixels, stamp)?);
        } else if !format.holds_radiance() {
            let pixels = self.pixels(&device()?, radiance.picture)?;
            return Ok(write_stamped_pixels(path, size, &pixels, stamp)?);
        }
        radiance.picture.mix_lights(&self.look.mix);
        self.denoise(&mut radiance.picture, radiance.content, device)?;
        // A picture that is denoised, mixed or rounded is no sum of samples, so it cannot be merged.
        if let Some(part) = radiance.part.as_mut().filter(|_| {
            self.look.denoise
                || self.oidn.is_some()
                || !self.look.mix.is_empty()
                || !self.encoding.is_exact()
        }) {
            part.samples = Samples::default();
        }
        Ok(write_radiance(path, &radiance, self.encoding)?)
    }

    /// Applies its denoiser, if it has one, to all the light in `content`.
    pub fn denoise(
        &self,
        picture: &mut Picture,
        content: Content,
        device: impl FnOnce() -> Result<Device>,
    ) -> Result<()> {
        let has_layers = content == Content::Aovs;
        if let Some(oidn) = &self.oidn {
            denoise_layers(picture, has_layers, |it| oidn.denoise(it))?;
        } else if self.look.denoise {
            let device = device()?;
            denoise_layers(picture, has_layers, |it| {
                let clean = post::denoise_for(&device, it, &self.look);
                clean.map(|clean| (it.pixels, it.aovs) = (clean.pixels, clean.aovs))
            })?;
        }
        Ok(())
    }
}

/// Denoises the colour, and with `has_layers` each part of the light too, so that those still add up to it.
fn denoise_layers(
    picture: &mut Picture,
    has_layers: bool,
    denoise: impl Fn(&mut Picture) -> crate::render::Result<()>,
) -> crate::render::Result<()> {
    let mut compositing = std::mem::take(&mut picture.compositing);
    let denoised = |light: Vec<[f32; 3]>| {
        let mut part = Picture {
            pixels: light,
            ..picture.clone()
        };
        let each = part.pixels.iter().zip(&picture.pixels);
        for ((own, whole), aovs) in each.zip(part.aovs.iter_mut().flatten()) {
            // It keeps the variance of the whole.
            aovs.square += luminance((*own).into()).powi(2) - luminance((*whole).into()).powi(2);
        }
        denoise(&mut part).map(|()| part.pixels)
    };
    let mut direct = Vec::new();
    if has_layers {
        direct = denoised(picture.aovs.iter().flatten().map(|it| it.direct).collect())?;
        for at in compositing.layout.light().into_iter().flatten() {
            let light: Vec<[f32; 3]> = compositing
                .pixels_mut()
                .map(|it| it[at].truncate().into())
                .collect();
            if light.as_flattened().iter().any(|it| *it > 0.0) {
                let pairs = compositing.pixels_mut().zip(denoised(light)?);
                pairs.for_each(|(pixel, clean)| {
                    pixel[at] = glam::Vec3::from(clean).max(glam::Vec3::ZERO).extend(0.0)
                });
            }
        }
    }
    denoise(picture)?;
    for ((aovs, color), direct) in picture
        .aovs
        .iter_mut()
        .flatten()
        .zip(&picture.pixels)
        .zip(direct)
    {
        aovs.direct = [0, 1, 2].map(|c| direct[c].max(0.0).min(color[c]));
    }
    compositing.fit_to(&picture.pixels);
    picture.compositing = compositing;
    Ok(())
}
