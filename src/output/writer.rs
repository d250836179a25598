//! The last steps of any picture: denoise, apply the look, save.

use super::{Format, Radiance, Samples, write_pixels, write_radiance};
use crate::device::Device;
use crate::post::{self, Look, Oidn};
use crate::render::Picture;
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
            let size = radiance.picture.size;
            return Ok(write_pixels(
                path,
                size,
                &self.pixels(&device()?, radiance.picture)?,
            )?);
        }
        if let Some(oidn) = &self.oidn {
            oidn.denoise(&mut radiance.picture)?;
        } else if self.look.denoise {
            radiance.picture.pixels =
                post::denoise(&device()?, &radiance.picture, self.look.denoise_weights)?.pixels;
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
