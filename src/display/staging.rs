//! The way to the texture for a device that cannot share: through the host's memory.

use super::{Error, texture::Texture};
use crate::device::{Buffer, Device, Format, Image};
use std::time::{Duration, Instant};

pub struct Staging {
    image: Image,
    host: Buffer<u8>,
    plain: Vec<u8>,
    how: String,
    /// How long the last picture took from the device to the texture.
    pub transfer: Duration,
}

impl Staging {
    pub fn new(device: &Device, texture: &Texture) -> Result<Self, Error> {
        let image = device.image(texture.size(), Format::Rgba8)?;
        let how = std::env::var("CLARO_TRANSFER").unwrap_or("map".into());
        let host = if how == "map" {
            device.zeroed_on_host(texture.bytes())?
        } else {
            device.zeroed(texture.bytes())?
        };
        // Rows that are not yet traced show as black.
        host.copy_to_image(&image)?;
        Ok(Self {
            image,
            host,
            plain: vec![0; texture.bytes()],
            how,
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
        match &*self.how {
            "map" => {
                self.image.copy_to_buffer(&self.host)?;
                self.host.map(|pixels| texture.write(pixels))?;
            }
            "read" => {
                self.image.copy_to_buffer(&self.host)?;
                self.host.read_into(0, &mut self.plain)?;
                texture.write(&self.plain);
            }
            _ => {
                self.image.read_into(&mut self.plain)?;
                texture.write(&self.plain);
            }
        }
        self.transfer = start.elapsed();
        Ok(outcome)
    }
}
