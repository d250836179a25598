//! Intel Open Image Denoise 2, loaded at run time so that claro builds and starts without it.

use super::{Error, Layers, Picture, Result};
use libloading::{Library, library_filename};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::offset_of;
use std::path::PathBuf;

const DEVICE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const GET_IT: &str = "Install version 2, as with `micromamba create -p ~/oidn -c conda-forge \
    openimagedenoise` or from openimagedenoise.org, and set CLARO_OIDN to its folder. Or use \
    --denoise fast";

/// A device or a filter.
type Object = *mut c_void;

/// Declares the functions once, for their table and for loading it.
macro_rules! functions {
    ($($field:ident = $name:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The library, which is known to work on this machine.
        pub struct Oidn {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Oidn {
            fn within(library: &'static Library) -> std::result::Result<Self, libloading::Error> {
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

impl Oidn {
    /// Loads the library that `CLARO_OIDN` names, or else the system's, and tries it.
    pub fn load() -> Result<Self> {
        let missing = |cause: libloading::Error| {
            let detail =
                std::error::Error::source(&cause).map_or(cause.to_string(), ToString::to_string);
            Error::Denoiser(format!("cannot be loaded: {detail}. {GET_IT}"))
        };
        // SAFETY: loading runs the library's initialisers, which ask nothing of the caller.
        let library = unsafe { Library::new(place()) }.map_err(missing)?;
        // Its threads outlive every device, so its code must stay.
        let oidn = Self::within(Box::leak(Box::new(library))).map_err(missing)?;
        oidn.with_device(|_| ())?;
        Ok(oidn)
    }

    /// Denoises the colour, guided by albedo and normal where the picture has them.
    pub fn denoise(&self, picture: &mut Picture) -> Result<()> {
        let [width, height] = picture.size.map(|side| side as usize);
        // A picture that was saved with only its alpha has no guides.
        let has_guides = |layers: &&[Layers]| layers.iter().any(|it| it.normal != [0.0; 3]);
        let guides = picture.layers.as_deref().filter(has_guides);
        let lengths = [
            picture.pixels.len(),
            guides.map_or(width * height, <[_]>::len),
        ];
        assert_eq!(lengths, [width * height; 2]);
        let colors = picture.pixels.as_mut_ptr().cast();
        let mut images = vec![(c"color", colors, 0, 0), (c"output", colors, 0, 0)];
        if let Some(layers) = guides {
            let (start, stride) = (layers.as_ptr().cast_mut().cast(), size_of::<Layers>());
            images.push((c"albedo", start, offset_of!(Layers, albedo), stride));
            images.push((c"normal", start, offset_of!(Layers, normal), stride));
        }
        // SAFETY: each image has width x height pixels and outlives the filter. Only the output is
        // written, and it may be the input. The library reports a null filter as an error.
        self.with_device(|device| unsafe {
            let filter = (self.new_filter)(device, c"RT".as_ptr());
            for (name, start, offset, stride) in images {
                (self.set_image)(
                    filter,
                    name.as_ptr(),
                    start,
                    FORMAT_FLOAT3,
                    width,
                    height,
                    offset,
                    stride,
                    0,
                );
            }
            (self.set_bool)(filter, c"hdr".as_ptr(), true);
            (self.commit_filter)(filter);
            (self.execute_filter)(filter);
            (self.release_filter)(filter);
        })?;
        // Light must not spread into a transparent background.
        for (pixel, layers) in picture
            .pixels
            .iter_mut()
            .zip(picture.layers.iter().flatten())
        {
            if layers.alpha == 0.0 {
                *pixel = [0.0; 3];
            }
        }
        Ok(())
    }

    /// Runs `work` on a new CPU device, and gives the first error that the device had.
    fn with_device(&self, work: impl FnOnce(Object)) -> Result<()> {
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
                true => Err(Error::Denoiser(format!(
                    "failed: {}",
                    message.unwrap_or_default()
                ))),
                false => Ok(()),
            }
        }
    }
}

/// The library's path, or its bare name for the system to search.
fn place() -> PathBuf {
    let name = match std::env::consts::OS {
        "linux" => "libOpenImageDenoise.so.2".into(),
        _ => library_filename("OpenImageDenoise"),
    };
    match std::env::var_os("CLARO_OIDN")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
    {
        None => name.into(),
        Some(folder) if folder.is_dir() => {
            let places =
                ["lib", "bin", "Library/bin"].map(|within| folder.join(within).join(&name));
            places
                .into_iter()
                .find(|path| path.exists())
                .unwrap_or(folder.join(name))
        }
        Some(file) => file,
    }
}
