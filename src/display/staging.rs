//! The way to the texture for a device that cannot share: through the host's memory.

use super::{Error, texture::Texture};
use crate::device::{Buffer, Device, Image, PixelFormat};
use std::time::{Duration, Instant};

pub struct Staging {
    image: Image,
    /// Mapping it is faster than reading a buffer of the device's.
    host: Buffer<u8>,
    /// How long the last picture took from the device to the texture.
    pub transfer: Duration,
}

impl Staging {
    pub fn new(device: &Device, texture: &Texture) -> Result<Self, Error> {
        let image = device.image(texture.size(), PixelFormat::Rgba8)?;
        let host = device.zeroed_on_host(texture.bytes())?;
        // Rows that are not yet traced show as black.
        host.copy_to_image(&image)?;
        Ok(Self {
            image,
            host,
            transfer: Duration::ZERO,
        })
    }

    /// Lends an image to `work`, then copies it to the texture.
    pub fn paint<T>(
        &mut self,
        texture: &Texture,
        work: impl FnOnce(&Image) -> T,
    ) -> Result<T, Error> {
        let outcome = work(&self.image);
        self.host.device().finish()?;
        let start = Instant::now();
        self.image.copy_to_buffer(&self.host)?;
        self.host.map(|pixels| texture.write(pixels))?;
        self.transfer = start.elapsed();
        Ok(outcome)
    }
}
