//! Launching kernels, and timing them.

use super::error::{During, Error, Result};
use super::{Device, Handle};
use bytemuck::Pod;
use cl3::error_codes::error_text;
use cl3::event::{self, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};
use cl3::kernel::{self, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use std::ptr::null;

/// A kernel's argument: a [`Buffer`](super::Buffer), an [`Image`](super::Image) or a [`Value`].
pub trait Arg {
    /// The bytes that the driver is given.
    fn bytes(&self) -> Vec<u8>;
}

/// An argument passed by value.
#[derive(Clone, Copy, Debug)]
pub struct Value<T>(pub T);

impl<T: Pod> Arg for Value<T> {
    fn bytes(&self) -> Vec<u8> {
        bytemuck::bytes_of(&self.0).to_vec()
    }
}

impl<T: Arg> Arg for &T {
    fn bytes(&self) -> Vec<u8> {
        T::bytes(self)
    }
}

impl<T: Arg> Arg for std::sync::Arc<T> {
    fn bytes(&self) -> Vec<u8> {
        T::bytes(self)
    }
}

impl Arg for Handle {
    fn bytes(&self) -> Vec<u8> {
        Value(self.raw() as usize).bytes()
    }
}

pub struct Kernel {
    handle: Handle,
    device: Device,
    name: String,
    max_group_size: usize,
}

impl Kernel {
    pub(super) fn new(handle: Handle, name: &str, device: Device) -> Result<Self> {
        let id = device.info().raw_device();
        let size = kernel::get_kernel_work_group_info(handle.raw(), id, CL_KERNEL_WORK_GROUP_SIZE);
        let size = size.during("asking about a kernel")?.to_size();
        Ok(Self {
            max_group_size: size.min(device.info().max_work_group),
            name: name.to_owned(),
            handle,
            device,
        })
    }

    /// The most work-items that a group of this kernel can have on its device.
    pub fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    /// The work-items of a group, if the kernel's source sets their number.
    pub fn required_group_size(&self) -> Result<Option<usize>> {
        let id = self.device.info().raw_device();
        let sizes = kernel::get_kernel_work_group_info(
            self.handle.raw(),
            id,
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
        );
        Ok(sizes
            .during("asking about a kernel")?
            .to_vec_size()
            .into_iter()
            .next()
            .filter(|it| *it > 0))
    }

    /// Enqueues the kernel over `global` work-items, in one to three dimensions. `local` must
    /// divide `global`. The kernel must stay within the memory that it is given.
    pub fn launch(
        &mut self,
        args: &[&dyn Arg],
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Event> {
        self.series().launch(args, global, local)
    }

    pub fn series<'a>(&'a mut self) -> Series<'a> {
        Series {
            kernel: self,
            args: Vec::new(),
        }
    }

    fn set_argument(&mut self, index: usize, arg: &dyn Arg) -> Result<()> {
        let (raw, bytes) = (self.handle.raw(), arg.bytes());
        // SAFETY: the driver copies these bytes at once, and `&mut self` keeps other threads out.
        unsafe { kernel::set_kernel_arg(raw, index as u32, bytes.len(), bytes.as_ptr().cast()) }
            .map_err(error_text)
            .map_err(|why| Error::Misuse(format!("argument {index} of {}: {why}", self.name)))
    }

    /// The arguments that are set must be alive.
    fn enqueue(&mut self, global: &[usize], local: Option<&[usize]>) -> Result<Event> {
        let (raw, name) = (self.handle.raw(), &self.name);
        if local.is_some_and(|local| local.len() != global.len()) {
            return Err(Error::Misuse(format!("{name}: {local:?} for {global:?}")));
        }
        // SAFETY: both sizes have this many dimensions, and the driver keeps the arguments alive.
        let event = unsafe {
            cl3::command_queue::enqueue_nd_range_kernel(
                self.device.raw_queue(),
                raw,
                global.len() as u32,
                null(),
                global.as_ptr(),
                local.map_or(null(), <[usize]>::as_ptr),
                0,
                null(),
            )
        };
        let event = event.during("launching a kernel")?;
        Ok(Event(Handle::new(event, event::release_event)))
    }
}

/// Launches of one kernel, each of which sets only the arguments that differ from the last one's.
pub struct Series<'a> {
    kernel: &'a mut Kernel,
    /// They stay borrowed, so none has changed or been freed.
    args: Vec<&'a dyn Arg>,
}

impl<'a> Series<'a> {
    /// As [`Kernel::launch`].
    pub fn launch(
        &mut self,
        args: &[&'a dyn Arg],
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Event> {
        let last = std::mem::take(&mut self.args);
        for (index, arg) in args.iter().enumerate() {
            if !last.get(index).is_some_and(|it| std::ptr::eq(*it, *arg)) {
                self.kernel.set_argument(index, *arg)?;
            }
        }
        self.args = args.to_vec();
        self.kernel.enqueue(global, local)
    }
}

/// One launch. Dropping it neither waits nor cancels.
pub struct Event(Handle);

impl Event {
    pub fn wait(&self) -> Result<()> {
        event::wait_for_events(&[self.0.raw()]).during("running a kernel")
    }

    /// Whether it has ended, well or not. A launch need not start before the device is flushed.
    pub fn is_done(&self) -> Result<bool> {
        let status = event::get_event_info(self.0.raw(), event::CL_EVENT_COMMAND_EXECUTION_STATUS);
        Ok(status.during("asking about a kernel")?.to_int() <= event::CL_COMPLETE)
    }

    /// Waits, then gives the time from the start of an earlier launch to the end of this one.
    pub fn seconds_since(&self, first: &Self) -> Result<f64> {
        self.wait()?;
        let at = |launch: &Self, what| {
            event::get_event_profiling_info(launch.0.raw(), what).during("timing a kernel")
        };
        let start = at(first, CL_PROFILING_COMMAND_START)?.to_ulong();
        let end = at(self, CL_PROFILING_COMMAND_END)?.to_ulong();
        Ok(end.saturating_sub(start) as f64 * 1e-9)
    }
}
