//! Open Image Denoise's C interface.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;

const DEVICE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

/// A device or a filter.
type Object = *mut c_void;

/// Declares the functions once, for their table and for loading it.
macro_rules! functions {
    ($($field:ident = $name:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The functions that claro calls.
        pub struct Library {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            fn within(library: &'static libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of `oidn.h`, and the library is never unloaded.
                unsafe { Ok(Self { $($field: *library.get($name)?,)* }) }
            }
        }
    };
}

functions! {
    new_device = c"oidnNewDevice"(c_int) -> Object;
    commit_device = c"oidnCommitDevice"(Object);
    device_error = c"oidnGetDeviceError"(Object, *mut *const c_char) -> c_int;
    release_device = c"oidnReleaseDevice"(Object);
    new_filter = c"oidnNewFilter"(Object, *const c_char) -> Object;
    set_image = c"oidnSetSharedFilterImage"(Object, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);
    set_bool = c"oidnSetFilterBool"(Object, *const c_char, bool);
    commit_filter = c"oidnCommitFilter"(Object);
    execute_filter = c"oidnExecuteFilter"(Object);
    release_filter = c"oidnReleaseFilter"(Object);
}

fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // Windows looks for a library's neighbours beside the program, unless it is told otherwise.
    #[cfg(windows)]
    if path.is_absolute() {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        // SAFETY: as below.
        return unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Into::into);
    }
    // SAFETY: loading runs the library's initialisers, which ask nothing of the caller.
    unsafe { libloading::Library::new(path) }
}

impl Library {
    /// Loads it, and tries it.
    pub fn load(path: &Path) -> Result<Self, String> {
        let why = |cause: libloading::Error| cause.source().unwrap_or(&cause).to_string();
        let loaded = open(path).map_err(why)?;
        // Its threads outlive every device, so its code must stay.
        let library = Self::within(Box::leak(Box::new(loaded))).map_err(why)?;
        library.with_device(|_| ()).map(|()| library)
    }

    /// Runs `work` on a new CPU device, and gives the first error that the device had.
    fn with_device(&self, work: impl FnOnce(Object)) -> Result<(), String> {
        // SAFETY: the device is used only until its release, and its message is copied before then.
        // For a null device, the library gives the error that kept it from being made.
        unsafe {
            let device = (self.new_device)(DEVICE_CPU);
            if !device.is_null() {
                (self.commit_device)(device);
                work(device);
            }
            let mut message = std::ptr::null();
            let failed = (self.device_error)(device, &mut message) != 0;
            let message = (!message.is_null())
                .then(|| CStr::from_ptr(message).to_string_lossy().into_owned());
            if !device.is_null() {
                (self.release_device)(device);
            }
            match failed {
                true => Err(message.unwrap_or_default()),
                false => Ok(()),
            }
        }
    }
}

impl super::OidnFilter for Library {
    fn denoise(
        &self,
        [width, height]: [usize; 2],
        color: &mut [[f32; 3]],
        guides: &[Vec<[f32; 3]>],
    ) -> Result<(), String> {
        if color.len() != width * height || guides.iter().any(|it| it.len() != color.len()) {
            return Err("its images are not of one size".into());
        }
        let (color, guides) = (
            color.as_mut_ptr(),
            guides.iter().map(|it| it.as_ptr().cast_mut()),
        );
        let images = [c"output", c"color", c"albedo", c"normal"]
            .into_iter()
            .zip([color; 2].into_iter().chain(guides));
        // SAFETY: each image has width x height pixels and outlives the filter. Only the output is
        // written, and it may be the input. The library reports a null filter as an error.
        self.with_device(|device| unsafe {
            let (filter, set) = ((self.new_filter)(device, c"RT".as_ptr()), self.set_image);
            for (name, start) in images {
                let name = name.as_ptr();
                set(
                    filter,
                    name,
                    start.cast(),
                    FORMAT_FLOAT3,
                    width,
                    height,
                    0,
                    0,
                    0,
                );
            }
            (self.set_bool)(filter, c"hdr".as_ptr(), true);
            (self.commit_filter)(filter);
            (self.execute_filter)(filter);
            (self.release_filter)(filter);
        })
    }
}
