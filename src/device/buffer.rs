//! Typed arrays in a device's memory.

use super::error::{During, Error, Result};
use super::handle::{Handle, enqueued};
use super::{Arg, Device, Reservation};
use bytemuck::Pod;
use cl3::command_queue as queue;
use cl3::memory::{self, CL_MAP_READ, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use cl3::types::{CL_BLOCKING, cl_mem, cl_mem_flags};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

/// Allocations are whole words, so that they can be cleared a word at a time.
const WORD: usize = size_of::<u32>();

pub struct Buffer<T> {
    handle: Handle,
    reservation: Reservation,
    len: usize,
    element: PhantomData<T>,
}

impl Device {
    /// A buffer that holds a copy of `data`, which may be empty.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.allocate(data.len(), 0)?;
        match data {
            [] => buffer.clear()?,
            _ => buffer.write(0, data)?,
        }
        Ok(buffer)
    }

    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.allocate(len, 0)?;
        buffer.clear().map(|()| buffer)
    }

    /// A zeroed buffer in host memory that the device can reach, for [`Buffer::map`].
    pub fn zeroed_on_host<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.allocate(len, CL_MEM_ALLOC_HOST_PTR)?;
        buffer.clear().map(|()| buffer)
    }

    fn allocate<T>(&self, len: usize, flags: cl_mem_flags) -> Result<Buffer<T>> {
        // OpenCL has no empty buffers.
        let words = len.max(1).saturating_mul(size_of::<T>()).div_ceil(WORD);
        let bytes = words.saturating_mul(WORD);
        let reservation = self.reserve(bytes as u64)?;
        let flags = flags | CL_MEM_READ_WRITE;
        // SAFETY: the context is alive, and no host memory is lent.
        let raw = unsafe { memory::create_buffer(self.raw_context(), flags, bytes, null_mut()) };
        Ok(Buffer {
            handle: Handle::new(raw.during("allocating memory")?, memory::release_mem_object),
            reservation,
            len,
            element: PhantomData,
        })
    }
}

impl<T: Pod> Buffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn raw(&self) -> cl_mem {
        self.handle.raw()
    }

    pub fn device(&self) -> &Device {
        &self.reservation.device
    }

    /// Waits for the queue, and copies the buffer to the host.
    pub fn read(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(self.len);
        self.read_into(0, &mut data).map(|()| data)
    }

    /// As [`Self::read`], for the elements from `offset` on.
    pub fn read_into(&self, offset: usize, data: &mut [T]) -> Result<()> {
        let Some((start, size)) = self.span(offset, data.len())? else {
            return Ok(());
        };
        let (on, to) = (self.device().raw_queue(), data.as_mut_ptr().cast());
        // SAFETY: `data` has `size` bytes, for which any value is valid, and the call blocks.
        let event = unsafe {
            queue::enqueue_read_buffer(on, self.raw(), CL_BLOCKING, start, size, to, 0, null())
        };
        enqueued(event, "reading from the device")
    }

    /// Replaces the elements from `offset` on, after all that is enqueued.
    pub fn write(&self, offset: usize, data: &[T]) -> Result<()> {
        let Some((start, size)) = self.span(offset, data.len())? else {
            return Ok(());
        };
        let (on, from) = (self.device().raw_queue(), data.as_ptr().cast());
        // SAFETY: `data` has `size` bytes, and the call blocks until they are copied.
        let event = unsafe {
            queue::enqueue_write_buffer(on, self.raw(), CL_BLOCKING, start, size, from, 0, null())
        };
        enqueued(event, "writing to the device")
    }

    /// Enqueues filling it with zeros.
    pub fn clear(&self) -> Result<()> {
        let (on, size) = (self.device().raw_queue(), self.reservation.bytes as usize);
        let zero = std::ptr::from_ref(&0u32).cast();
        // SAFETY: the driver copies the pattern at once, and `size` is the allocation's.
        let event =
            unsafe { queue::enqueue_fill_buffer(on, self.raw(), zero, WORD, 0, size, 0, null()) };
        enqueued(event, "clearing memory")
    }

    /// Waits for the queue, and shows the contents to `look` without a copy where the driver can.
    pub fn map<R>(&mut self, look: impl FnOnce(&[T]) -> R) -> Result<R> {
        let (on, raw) = (self.device().raw_queue(), self.raw());
        let (size, mut at) = (self.reservation.bytes as usize, null_mut());
        // SAFETY: `size` is the allocation's.
        let event = unsafe {
            queue::enqueue_map_buffer(
                on,
                raw,
                CL_BLOCKING,
                CL_MAP_READ,
                0,
                size,
                &mut at,
                0,
                null(),
            )
        };
        enqueued(event, "mapping memory")?;
        // SAFETY: the driver mapped `len` elements, aligned for any OpenCL type, and `&mut self`
        // keeps kernels from writing them.
        let seen = look(unsafe { std::slice::from_raw_parts(at.cast(), self.len) });
        // SAFETY: `at` is this buffer's mapping, and the slice is gone.
        let event = unsafe { queue::enqueue_unmap_mem_object(on, raw, at, 0, null()) };
        enqueued(event, "unmapping memory").map(|()| seen)
    }

    /// The first byte and the size of some elements, unless there are none.
    fn span(&self, offset: usize, count: usize) -> Result<Option<(usize, usize)>> {
        let len = self.len;
        if offset > len || count > len - offset {
            let why = format!("{count} elements at {offset} in a buffer of {len}");
            return Err(Error::Misuse(why));
        }
        Ok((count > 0).then(|| (offset * size_of::<T>(), count * size_of::<T>())))
    }
}

impl<T> Arg for Buffer<T> {
    fn bytes(&self) -> Vec<u8> {
        self.handle.bytes()
    }
}
