//! The last steps of any picture: denoise, apply the look, save.

use super::{Content, Format, Radiance, Samples, write_radiance, write_stamped_pixels};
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
}

impl PictureWriter {
    /// The pixels that the window would show.
    pub fn pixels(&self, device: &Device, mut picture: Picture) -> Result<Vec<[u8; 4]>> {
        let mut look = self.look.clone();
        if let Some(oidn) = &self.oidn {
            oidn.denoise(&mut picture)?;
            look.denoise = false;
        }
        Ok(post::apply_look(device, &picture, &look)?)
    }

    /// Saves a picture in the format that its name asks for. Radiance takes only the denoiser, and
    /// without the fast one it needs no device.
    pub fn save(
        &self,
        path: &Path,
        mut radiance: Radiance,
        device: impl FnOnce() -> Result<Device>,
    ) -> Result<()> {
        if !Format::of(path)?.holds_radiance() {
            let (size, pixels) = (
                radiance.picture.size,
                self.pixels(&device()?, radiance.picture)?,
            );
            return Ok(write_stamped_pixels(
                path,
                size,
                &pixels,
                radiance.stamp.as_ref(),
            )?);
        }
        let has_layers = radiance.content == Content::Aovs;
        if let Some(oidn) = &self.oidn {
            denoise_layers(&mut radiance.picture, has_layers, |it| oidn.denoise(it))?;
        } else if self.look.denoise {
            let (device, weights) = (device()?, self.look.denoise_weights);
            let fast = |it: &mut Picture| {
                post::denoise(&device, it, weights).map(|clean| it.pixels = clean.pixels)
            };
            denoise_layers(&mut radiance.picture, has_layers, fast)?;
        }
        // A denoised picture is no sum of samples, so it cannot be merged.
        if let Some(part) = radiance
            .part
            .as_mut()
            .filter(|_| self.look.denoise || self.oidn.is_some())
        {
            part.samples = Samples::default();
        }
        Ok(write_radiance(path, &radiance)?)
    }
}

/// Denoises the colour, and with `has_layers` the direct light too. Indirect light is the rest, so the two add up.
fn denoise_layers(
    picture: &mut Picture,
    has_layers: bool,
    denoise: impl Fn(&mut Picture) -> crate::render::Result<()>,
) -> crate::render::Result<()> {
    let direct = has_layers.then(|| {
        let mut direct = picture.clone();
        for (pixel, aovs) in direct
            .pixels
            .iter_mut()
            .zip(direct.aovs.iter_mut().flatten())
        {
            // It keeps the variance of the whole.
            aovs.square +=
                luminance(aovs.direct.into()).powi(2) - luminance((*pixel).into()).powi(2);
            *pixel = aovs.direct;
        }
        denoise(&mut direct).map(|()| direct.pixels)
    });
    let direct = direct.transpose()?.into_iter().flatten();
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
    Ok(())
}
