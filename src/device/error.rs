//! What can go wrong with a device, in words that say what to do.

use cl3::error_codes::{self as code, error_text};
use std::fmt;
use unit_prefix::NumberPrefix;

pub type Result<T> = std::result::Result<T, Error>;

const GET_A_DRIVER: &str = "Install your GPU maker's OpenCL driver, or PoCL to render on the CPU \
    (on Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd)";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the OpenCL library is not installed. {GET_A_DRIVER}")]
    NoLibrary,
    #[error("no OpenCL driver is installed. {GET_A_DRIVER}")]
    NoDriver,
    #[error(
        "no OpenCL 1.2 device with images and a compiler was found (drivers: {drivers}). {}",
        why_no_device(drivers)
    )]
    NoDevice { drivers: String },
    #[error("no device matches `{wanted}`. Give --device one of these indices or names:{known}")]
    NoMatch { wanted: String, known: String },
    #[error(
        "{device} could not compile the kernels. Update its driver, or choose another device with \
         --device (`claro devices` lists them). If you report this, include the log:\n{log}"
    )]
    Build { device: String, log: String },
    #[error(
        "this needs {needed} of device memory {limit}, and {device} has {available}. Use a \
         smaller scene or picture, or another --device"
    )]
    TooBig {
        device: String,
        needed: Bytes,
        available: Bytes,
        limit: &'static str,
    },
    #[error(
        "an image of {}x{} pixels is past the limit of {device}, which is {}x{}. Use a smaller size",
        size[0], size[1], limit[0], limit[1]
    )]
    ImageSize {
        device: String,
        size: [u32; 2],
        limit: [usize; 2],
    },
    /// A mistake in the calling code.
    #[error("internal error: {0}. Please report it")]
    Misuse(String),
    #[error("OpenCL failed while {action}: {} ({code}). {}", error_text(*code), advice(*code))]
    Call { action: &'static str, code: i32 },
}

fn why_no_device(drivers: &str) -> String {
    let for_gpus = "check that you may use it, often by being in the group `render`";
    match drivers.contains("Portable Computing Language") {
        true => format!(
            "PoCL offers none when it cannot write its cache, which is in ~/.cache/pocl: set \
             POCL_CACHE_DIR to a folder that you may write. For a GPU, {for_gpus}"
        ),
        false => format!("If there is a GPU, {for_gpus}. {GET_A_DRIVER}"),
    }
}

/// What NVIDIA's driver returns after a kernel faults or is stopped.
const NVIDIA_FAULT: i32 = -9999;

fn advice(status: i32) -> &'static str {
    match status {
        code::CL_MEM_OBJECT_ALLOCATION_FAILURE | code::CL_OUT_OF_HOST_MEMORY => {
            "Memory ran out: close other programs that use the device, or use a smaller scene or \
             picture"
        }
        code::CL_OUT_OF_RESOURCES
        | code::CL_DEVICE_NOT_AVAILABLE
        | code::CL_INVALID_COMMAND_QUEUE
        | code::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        | NVIDIA_FAULT => {
            "The device was lost: its driver was reset, or it ran out of memory. Start again; if \
             it recurs, update the driver or choose another --device"
        }
        _ => "Update the driver, or choose another device with --device",
    }
}

/// Turns a driver's status into an [`Error`] that names what was being done.
pub(super) trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for std::result::Result<T, i32> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|code| Error::Call { action, code })
    }
}

/// An amount of memory, shown as "1.50 GiB".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match NumberPrefix::binary(self.0 as f64) {
            NumberPrefix::Standalone(bytes) => write!(f, "{bytes} B"),
            NumberPrefix::Prefixed(prefix, number) => write!(f, "{number:.2} {prefix}B"),
        }
    }
}
