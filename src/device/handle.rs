//! Ownership of one reference to an OpenCL object.

use super::error::{During, Result};
use std::ffi::c_void;

type Release = unsafe fn(*mut c_void) -> std::result::Result<(), i32>;

pub(super) struct Handle {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL's calls are thread-safe, but for setting a kernel's arguments, and
// `Kernel::launch` takes `&mut self` for that.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// Takes over a reference that the driver has just returned.
    pub fn new(raw: *mut c_void, release: Release) -> Self {
        Self { raw, release }
    }

    pub fn raw(&self) -> *mut c_void {
        self.raw
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the reference. A failure means that the device is
        // lost, which the next call that matters will report.
        let _ = unsafe { (self.release)(self.raw) };
    }
}

/// Checks that a command was enqueued, and lets go of its event.
pub(super) fn enqueued(
    event: std::result::Result<*mut c_void, i32>,
    action: &'static str,
) -> Result<()> {
    Handle::new(event.during(action)?, cl3::event::release_event);
    Ok(())
}
