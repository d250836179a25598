//! Choosing an OpenCL device, building and caching its programs, and owning its memory.
//!
//! Every call returns a driver's failure as an [`Error`], and nothing panics, not even a `Drop` on
//! a device that is lost. That is why this folder calls cl3, the thin layer beneath opencl3.

mod buffer;
mod cache;
mod choose;
mod error;
mod handle;
mod image;
mod info;
mod kernel;
mod parameters;
mod program;

pub use buffer::Buffer;
pub use choose::{choose, choose_many};
pub use error::{Bytes, Error, Result};
pub use image::{Image, PixelFormat};
pub use info::{Info, drivers, list};
pub use kernel::{Arg, Event, Kernel, Series, Value};
pub(crate) use parameters::kernel_arguments;
pub use parameters::parameter_macros;
pub use program::Program;

use cl3::command_queue::{self, CL_QUEUE_PROFILING_ENABLE};
use cl3::context::{self, CL_CONTEXT_PLATFORM};
use cl3::types::{cl_command_queue, cl_context};
use error::During;
use handle::Handle;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// An open device: a context, and one queue that runs commands in order and times them.
/// Clones share both.
#[derive(Clone)]
pub struct Device(Arc<Open>);

struct Open {
    info: Info,
    /// The programs built so far, by the hash of their source and options.
    programs: Mutex<HashMap<blake3::Hash, Arc<Handle>>>,
    queue: Handle,
    context: Handle,
    in_use: AtomicU64,
    peak: AtomicU64,
}

impl Device {
    pub fn open(info: &Info) -> Result<Self> {
        Self::open_with(info, &[])
    }

    /// Opens it with more context properties, as pairs of a name and a value. The platform and
    /// the closing zero are added here.
    pub fn open_with(info: &Info, extra_context_properties: &[isize]) -> Result<Self> {
        let platform = [CL_CONTEXT_PLATFORM, info.raw_platform() as isize];
        let properties = [&platform, extra_context_properties, &[0]].concat();
        let (id, no_data) = (info.raw_device(), std::ptr::null_mut());
        let context = context::create_context(&[id], properties.as_ptr(), None, no_data);
        let context = context.during("opening the device")?;
        let context = Handle::new(context, context::release_context);
        // SAFETY: the context is alive, and was made for this device.
        let queue = unsafe {
            command_queue::create_command_queue(context.raw(), id, CL_QUEUE_PROFILING_ENABLE)
        };
        let queue = queue.during("creating a queue")?;
        Ok(Self(Arc::new(Open {
            info: info.clone(),
            programs: Mutex::default(),
            queue: Handle::new(queue, command_queue::release_command_queue),
            context,
            in_use: AtomicU64::new(0),
            peak: AtomicU64::new(0),
        })))
    }

    pub fn info(&self) -> &Info {
        &self.0.info
    }

    /// Waits for all that is enqueued.
    pub fn finish(&self) -> Result<()> {
        command_queue::finish(self.raw_queue()).during("waiting for the device")
    }

    /// Starts all that is enqueued, without waiting.
    pub fn flush(&self) -> Result<()> {
        command_queue::flush(self.raw_queue()).during("sending work to the device")
    }

    pub fn raw_context(&self) -> cl_context {
        self.0.context.raw()
    }

    pub fn raw_queue(&self) -> cl_command_queue {
        self.0.queue.raw()
    }

    /// The bytes that live buffers and images hold.
    pub fn memory_in_use(&self) -> u64 {
        self.0.in_use.load(Relaxed)
    }

    /// The most that [`Self::memory_in_use`] has been.
    pub fn peak_memory(&self) -> u64 {
        self.0.peak.load(Relaxed)
    }

    /// Fails unless allocations of these sizes fit beside those that are held. Drivers allocate
    /// lazily, so they would report too little memory late, and without the figures.
    pub fn check_room(&self, sizes: &[u64]) -> Result<()> {
        let info = self.info();
        let total = sizes
            .iter()
            .fold(self.memory_in_use(), |sum, size| sum.saturating_add(*size));
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let (needed, available, limit) = match (total > info.memory, largest > info.max_alloc) {
            (true, _) => (total, info.memory, "in all"),
            (_, true) => (largest, info.max_alloc, "in one allocation"),
            _ => return Ok(()),
        };
        Err(Error::TooBig {
            device: info.name.clone(),
            needed: Bytes(needed),
            available: Bytes(available),
            limit,
        })
    }

    /// Counts an allocation before it is made.
    fn reserve(&self, bytes: u64) -> Result<Reservation> {
        self.check_room(&[bytes])?;
        let total = self.0.in_use.fetch_add(bytes, Relaxed) + bytes;
        self.0.peak.fetch_max(total, Relaxed);
        let device = self.clone();
        Ok(Reservation { device, bytes })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // Some drivers crash when the process exits under a running kernel.
        let _ = command_queue::finish(self.queue.raw());
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Device({})", self.info().name)
    }
}

/// The default device, which the tests share.
#[cfg(test)]
pub(crate) static DEVICE: std::sync::LazyLock<Device> =
    std::sync::LazyLock::new(|| Device::open(&choose(None, None).unwrap()).unwrap());

/// The exit status after a signal, by the shells' convention for Ctrl-C.
pub const INTERRUPTED: u8 = 130;

/// Ends the process without the drivers' exit handlers. They are slow, and they crash when another
/// thread is still compiling. Nothing is dropped or flushed.
pub fn exit(status: u8) -> ! {
    // SAFETY: every C library has this function with this signature, and it has no preconditions.
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    _exit(status.into())
}

/// Where SIGHUP is ignored, as under nohup, keeps it so: the drivers and the handler of Ctrl-C would each catch
/// it. This must come before any other thread starts, for those inherit the mask.
pub fn keep_ignoring_hangups() {
    #[cfg(unix)]
    // SAFETY: zeros are valid for both structs, and each call only reads or fills the one that it is given.
    unsafe {
        let (mut action, mut set): (libc::sigaction, libc::sigset_t) = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_IGN {
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, libc::SIGHUP);
            libc::pthread_sigmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
        }
    }
}

/// A share of a device's memory, which also keeps the device open.
struct Reservation {
    device: Device,
    bytes: u64,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.device.0.in_use.fetch_sub(self.bytes, Relaxed);
    }
}
