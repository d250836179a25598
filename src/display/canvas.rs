//! A picture that OpenCL paints and OpenGL draws, by either route.

use super::{Error, Route, Screen, shared::SharedTexture, staging::Staging, texture::Texture};
use crate::device::{Device, Image};
use std::time::Duration;

/// It has one size for life: a shared texture cannot be resized under OpenCL.
pub struct Canvas {
    // The OpenCL side is dropped first.
    backing: Backing,
    texture: Texture,
}

enum Backing {
    Shared(SharedTexture),
    Copied(Staging),
}

impl Canvas {
    pub(super) fn new(
        screen: &Screen,
        device: &Device,
        route: Route,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let texture = Texture::new(&screen.gl, size)?;
        let backing = match route {
            Route::Shared { implicit_sync } => {
                Backing::Shared(SharedTexture::new(device, &texture, implicit_sync)?)
            }
            Route::Copy => Backing::Copied(Staging::new(device, &texture)?),
        };
        Ok(Self { backing, texture })
    }

    pub fn size(&self) -> [u32; 2] {
        self.texture.size()
    }

    /// Runs `work`, which enqueues kernels that write the image, top row first. Afterwards the
    /// canvas may be drawn.
    pub fn paint<T>(&mut self, work: impl FnOnce(&Image) -> T) -> Result<T, Error> {
        match &mut self.backing {
            Backing::Shared(shared) => shared.paint(&self.texture, work),
            Backing::Copied(staging) => staging.paint(&self.texture, work),
        }
    }

    /// Shows pixels from the host. They go through OpenGL, because OpenCL may see a shared
    /// texture's bytes as BGRA.
    pub fn show(&mut self, pixels: &[[u8; 4]]) {
        self.texture.write(pixels.as_flattened());
    }

    /// Whether next to nothing can be seen in it. This waits for the device.
    pub fn is_dark(&self) -> bool {
        let bytes = self.texture.read();
        let pixels = bytes.as_chunks::<4>().0;
        // A prime step visits every column.
        let some = pixels.iter().step_by(13);
        let lit = some.clone().filter(|[r, g, b, _]| *r.max(g).max(b) >= 16);
        100 * lit.count() < some.count()
    }

    /// How long the last picture took to copy from the device to the texture.
    pub fn transfer_time(&self) -> Duration {
        match &self.backing {
            Backing::Shared(_) => Duration::ZERO,
            Backing::Copied(staging) => staging.transfer,
        }
    }

    pub(super) fn texture(&self) -> &Texture {
        &self.texture
    }
}
