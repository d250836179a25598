//! Loading a library with a C++ runtime of its own.
//!
//! A process has one `libstdc++`, and the system's is often too old for a library from conda-forge.
//! glibc can load a library and all that it needs into a separate namespace. Elsewhere it is
//! loaded as usual.

use libloading::Library;
use std::path::Path;

pub struct Namespace {
    /// Its threads outlive every call, so it is never unloaded.
    pub library: &'static Library,
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
impl Namespace {
    pub fn load(path: &Path) -> Result<Self, String> {
        use std::ffi::{CStr, CString};
        let path =
            CString::new(path.as_os_str().as_encoded_bytes()).map_err(|cause| cause.to_string())?;
        // SAFETY: the library's initialisers ask nothing of the caller. `dlerror` has a message after a failure.
        unsafe {
            let handle = libc::dlmopen(libc::LM_ID_NEWLM, path.as_ptr(), libc::RTLD_NOW);
            if handle.is_null() {
                return Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into());
            }
            let library = libloading::os::unix::Library::from_raw(handle).into();
            Ok(Self {
                library: Box::leak(Box::new(library)),
            })
        }
    }

    /// Runs `work` on a thread of the namespace's own C library, and waits for it. Each copy of that
    /// library hands out the same keys for thread-local values, so they must not meet on one thread.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, String> {
        use libc::{c_int, c_void, pthread_t};
        type Start = extern "C" fn(*mut c_void) -> *mut c_void;
        type Create =
            unsafe extern "C" fn(*mut pthread_t, *const c_void, Start, *mut c_void) -> c_int;
        type Join = unsafe extern "C" fn(pthread_t, *mut *mut c_void) -> c_int;
        extern "C" fn start(call: *mut c_void) -> *mut c_void {
            // SAFETY: `run` passes a pointer to this, and leaves it alone until the thread has ended.
            unsafe { (*call.cast::<&mut dyn FnMut()>())() };
            std::ptr::null_mut()
        }
        let (mut work, mut result, mut thread) = (Some(work), None, 0);
        let mut call: &mut dyn FnMut() = &mut || result = work.take().map(|work| work());
        // SAFETY: these are the signatures of `pthread.h`, and the thread is joined before `call` ends.
        unsafe {
            let create = self.library.get::<Create>(c"pthread_create");
            let join = self.library.get::<Join>(c"pthread_join");
            if let (Ok(create), Ok(join)) = (create, join)
                && create(&mut thread, std::ptr::null(), start, (&raw mut call).cast()) == 0
            {
                join(thread, std::ptr::null_mut());
            }
        }
        result.ok_or("its thread could not be started".into())
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
impl Namespace {
    pub fn load(path: &Path) -> Result<Self, String> {
        use std::error::Error;
        // SAFETY: the library's initialisers ask nothing of the caller.
        let library = unsafe { Library::new(path) };
        let library = library.map_err(|cause| cause.source().unwrap_or(&cause).to_string())?;
        Ok(Self {
            library: Box::leak(Box::new(library)),
        })
    }

    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, String> {
        Ok(work())
    }
}
