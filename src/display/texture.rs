//! An RGBA8 texture in the one form that every driver shares: one level, no mipmap filter.

use super::Error;
use glow::{HasContext, PixelPackData, PixelUnpackData, RGBA, TEXTURE_2D, UNSIGNED_BYTE};
use std::sync::Arc;

/// Lives on the screen's thread, where its context is current.
pub struct Texture {
    gl: Arc<glow::Context>,
    name: glow::Texture,
    size: [u32; 2],
}

impl Texture {
    /// A black texture.
    pub fn new(gl: &Arc<glow::Context>, size: [u32; 2]) -> Result<Self, Error> {
        let texture = Self {
            gl: gl.clone(),
            // SAFETY: the context is current.
            name: unsafe { gl.create_texture() }.map_err(Error::Gl)?,
            size,
        };
        texture.bind();
        let [w, h] = size.map(|side| side as i32);
        let (format, nothing) = (glow::RGBA8 as i32, PixelUnpackData::Slice(None));
        // SAFETY: the context is current, and no host memory is read.
        let error = unsafe {
            for (name, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_MAX_LEVEL, 0),
            ] {
                gl.tex_parameter_i32(TEXTURE_2D, name, value as i32);
            }
            gl.tex_image_2d(TEXTURE_2D, 0, format, w, h, 0, RGBA, UNSIGNED_BYTE, nothing);
            gl.get_error()
        };
        if error != glow::NO_ERROR {
            let message = format!("error {error:#x} making a texture of {w}x{h} pixels");
            return Err(Error::Gl(message));
        }
        // Also makes drivers that allocate lazily do so before OpenCL asks for the memory.
        texture.write(&vec![0; texture.bytes()]);
        Ok(texture)
    }

    pub fn name(&self) -> u32 {
        self.name.0.get()
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn bytes(&self) -> usize {
        4 * self.size[0] as usize * self.size[1] as usize
    }

    pub fn bind(&self) {
        // SAFETY: the context is current, and the name is its own.
        unsafe { self.gl.bind_texture(TEXTURE_2D, Some(self.name)) }
    }

    /// Waits until GL has done all that it was asked, so that OpenCL may take the texture.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() }
    }

    pub fn write(&self, pixels: &[u8]) {
        assert_eq!(pixels.len(), self.bytes());
        self.bind();
        let [w, h] = self.size.map(|side| side as i32);
        let from = PixelUnpackData::Slice(Some(pixels));
        // SAFETY: the context is current, and the slice's length was checked.
        unsafe {
            self.gl
                .tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, w, h, RGBA, UNSIGNED_BYTE, from)
        }
    }

    pub fn read(&self) -> Vec<u8> {
        let mut pixels = vec![0; self.bytes()];
        self.bind();
        let into = PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: the context is current, and the slice is as large as the texture.
        unsafe {
            self.gl
                .get_tex_image(TEXTURE_2D, 0, RGBA, UNSIGNED_BYTE, into)
        };
        pixels
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the screen outlives its textures, and nothing else holds the name.
        unsafe { self.gl.delete_texture(self.name) }
    }
}
