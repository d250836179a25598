//! A GL texture that OpenCL writes in place, and the hand-over between the two.

use super::{Error, texture::Texture};
use crate::device::{Device, Image, PixelFormat};
use cl3::types::{cl_command_queue, cl_event, cl_mem};
use cl3::{event, gl, memory::CL_MEM_WRITE_ONLY};
use std::ptr::null;

type HandOver =
    unsafe fn(cl_command_queue, u32, *const cl_mem, u32, *const cl_event) -> Result<cl_event, i32>;

/// OpenCL's view of a texture. It is dropped before the texture.
pub struct SharedTexture {
    image: Image,
    device: Device,
    /// Whether the driver orders GL and CL by itself (`cl_khr_gl_event`).
    implicit_sync: bool,
    /// The end of the last frame.
    released: Option<Marker>,
}

impl SharedTexture {
    pub fn new(device: &Device, texture: &Texture, implicit_sync: bool) -> Result<Self, Error> {
        texture.finish();
        let (context, name) = (device.raw_context(), texture.name());
        // SAFETY: the context was made for the current GL context, whose complete RGBA8 texture
        // this is, and the reference that the driver returns is ours.
        let image = unsafe {
            let raw =
                gl::create_from_gl_texture(context, CL_MEM_WRITE_ONLY, glow::TEXTURE_2D, 0, name)
                    .map_err(Error::of("clCreateFromGLTexture"))?;
            Image::from_raw(device, raw, texture.size(), PixelFormat::Rgba8)
        };
        Ok(Self {
            image,
            device: device.clone(),
            implicit_sync,
            released: None,
        })
    }

    /// Lends the texture to `work`, and takes it back whatever `work` returns.
    pub fn paint<T>(
        &mut self,
        texture: &Texture,
        work: impl FnOnce(&Image) -> T,
    ) -> Result<T, Error> {
        if !self.implicit_sync {
            texture.finish();
        }
        self.hand_over(gl::enqueue_acquire_gl_objects)
            .map_err(Error::of("clEnqueueAcquireGLObjects"))?;
        let outcome = work(&self.image);
        let released = self
            .hand_over(gl::enqueue_release_gl_objects)
            .map_err(Error::of("clEnqueueReleaseGLObjects"))?;
        if !self.implicit_sync {
            self.device.finish()?;
            return Ok(outcome);
        }
        self.device.flush()?;
        // With no finishes the host could queue frames without end, and input would lag behind them.
        if let Some(previous) = self.released.replace(released) {
            event::wait_for_events(&[previous.0]).map_err(Error::of("clWaitForEvents"))?;
        }
        Ok(outcome)
    }

    fn hand_over(&self, call: HandOver) -> Result<Marker, i32> {
        // SAFETY: the queue and the one image are alive, and the GL context is current.
        unsafe { call(self.device.raw_queue(), 1, &self.image.raw(), 0, null()) }.map(Marker)
    }
}

impl Drop for SharedTexture {
    fn drop(&mut self) {
        // No kernel may still be writing when the texture goes. A failure means a lost device.
        let _ = self.device.finish();
    }
}

/// An owned event.
struct Marker(cl_event);

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the reference.
        let _ = unsafe { event::release_event(self.0) };
    }
}
