//! Two-dimensional RGBA images in a device's memory.

use super::error::{During, Error, Result};
use super::handle::{Handle, enqueued};
use super::{Arg, Buffer, Device, Reservation};
use bytemuck::Pod;
use cl3::command_queue as queue;
use cl3::memory::{
    self, CL_FLOAT, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_WRITE, CL_RGBA, CL_UNORM_INT8,
};
use cl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format, cl_mem};
use std::ptr::{null, null_mut};

const ORIGIN: &[usize; 3] = &[0; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PixelFormat {
    /// Bytes, which kernels see as numbers from 0 to 1.
    Rgba8,
    Rgba32F,
}

impl PixelFormat {
    fn bytes(self, [width, height]: [u32; 2]) -> usize {
        let pixel = match self {
            Self::Rgba8 => 4,
            Self::Rgba32F => 16,
        };
        pixel * width as usize * height as usize
    }
}

pub struct Image {
    handle: Handle,
    reservation: Reservation,
    size: [u32; 2],
    format: PixelFormat,
}

impl Device {
    /// An image that one kernel may write and the next read. Its pixels start undefined.
    pub fn image(&self, size: [u32; 2], format: PixelFormat) -> Result<Image> {
        let [width, height] = size.map(|n| n as usize);
        let limit = self.info().max_image;
        if width > limit[0] || height > limit[1] {
            let device = self.info().name.clone();
            return Err(Error::ImageSize {
                device,
                size,
                limit,
            });
        }
        let reservation = self.reserve(format.bytes(size) as u64)?;
        let channels = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: match format {
                PixelFormat::Rgba8 => CL_UNORM_INT8,
                PixelFormat::Rgba32F => CL_FLOAT,
            },
        };
        // SAFETY: the description is numbers and a pointer, for all of which zero means "unused".
        let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = CL_MEM_OBJECT_IMAGE2D;
        (shape.image_width, shape.image_height) = (width, height);
        let context = self.raw_context();
        // SAFETY: the context is alive, and no host memory is lent.
        let raw = unsafe {
            memory::create_image(context, CL_MEM_READ_WRITE, &channels, &shape, null_mut())
        };
        Ok(Image {
            handle: Handle::new(
                raw.during("allocating an image")?,
                memory::release_mem_object,
            ),
            reservation,
            size,
            format,
        })
    }
}

impl Image {
    /// Takes over an image made elsewhere, such as a shared texture, and releases it when dropped.
    ///
    /// # Safety
    /// `raw` is an owned reference to an image of this size and format in this device's context.
    pub unsafe fn from_raw(
        device: &Device,
        raw: cl_mem,
        size: [u32; 2],
        format: PixelFormat,
    ) -> Self {
        let device = device.clone();
        Self {
            handle: Handle::new(raw, memory::release_mem_object),
            reservation: Reservation { device, bytes: 0 },
            size,
            format,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn format(&self) -> PixelFormat {
        self.format
    }

    pub fn raw(&self) -> cl_mem {
        self.handle.raw()
    }

    /// Waits for the queue, and copies the pixels to the host, top row first.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(self.format.bytes(self.size) / size_of::<T>());
        self.read_into(&mut data).map(|()| data)
    }

    pub fn read_into<T: Pod>(&self, data: &mut [T]) -> Result<()> {
        let region = self.region(size_of_val(data))?;
        let (from, all, to) = (ORIGIN.as_ptr(), region.as_ptr(), data.as_mut_ptr().cast());
        let (on, raw) = (self.reservation.device.raw_queue(), self.raw());
        // SAFETY: `data` has room for every pixel, any value is valid for it, and the call blocks.
        let event = unsafe {
            queue::enqueue_read_image(on, raw, CL_BLOCKING, from, all, 0, 0, to, 0, null())
        };
        enqueued(event, "reading an image")
    }

    /// Replaces every pixel, after all that is enqueued.
    pub fn write<T: Pod>(&self, data: &[T]) -> Result<()> {
        let region = self.region(size_of_val(data))?;
        let (to, all, from) = (ORIGIN.as_ptr(), region.as_ptr(), data.as_ptr().cast_mut());
        let (on, raw) = (self.reservation.device.raw_queue(), self.raw());
        // SAFETY: `data` holds every pixel and is only read, and the call blocks.
        let event = unsafe {
            queue::enqueue_write_image(on, raw, CL_BLOCKING, to, all, 0, 0, from.cast(), 0, null())
        };
        enqueued(event, "writing an image")
    }

    /// Enqueues copying every pixel to the start of a buffer.
    pub fn copy_to_buffer<T: Pod>(&self, buffer: &Buffer<T>) -> Result<()> {
        let region = self.region(buffer.len() * size_of::<T>())?;
        let (on, from, all) = (
            buffer.device().raw_queue(),
            ORIGIN.as_ptr(),
            region.as_ptr(),
        );
        // SAFETY: the buffer has room for every pixel.
        let event = unsafe {
            queue::enqueue_copy_image_to_buffer(
                on,
                self.raw(),
                buffer.raw(),
                from,
                all,
                0,
                0,
                null(),
            )
        };
        enqueued(event, "copying an image to a buffer")
    }

    /// The whole image, once it is sure to fit in this many bytes.
    fn region(&self, bytes: usize) -> Result<[usize; 3]> {
        let (size, format) = (self.size, self.format);
        if bytes < format.bytes(size) {
            let why = format!("{bytes} bytes for a {format:?} image of {size:?}");
            return Err(Error::Misuse(why));
        }
        Ok([size[0] as usize, size[1] as usize, 1])
    }
}

impl<T: Pod> Buffer<T> {
    /// Enqueues filling an image from the start of this buffer.
    pub fn copy_to_image(&self, image: &Image) -> Result<()> {
        let region = image.region(self.len() * size_of::<T>())?;
        let (on, to, all) = (self.device().raw_queue(), ORIGIN.as_ptr(), region.as_ptr());
        // SAFETY: the buffer holds every pixel.
        let event = unsafe {
            queue::enqueue_copy_buffer_to_image(on, self.raw(), image.raw(), 0, to, all, 0, null())
        };
        enqueued(event, "copying a buffer to an image")
    }
}

impl Arg for Image {
    fn bytes(&self) -> Vec<u8> {
        self.handle.bytes()
    }
}
