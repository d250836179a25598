//! What OpenCL needs to know about a GL context on GLX, EGL, WGL and CGL.

use crate::device::Info;
use glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};

/// The OpenCL context properties that name a current GL context, without the platform or the final zero.
#[cfg(not(target_os = "macos"))]
pub fn share_properties(context: &PossiblyCurrentContext) -> Vec<isize> {
    use cl3::gl;
    use glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};

    let handle = match context.raw_context() {
        RawContext::Egl(handle) => handle,
        #[cfg(unix)]
        RawContext::Glx(handle) => handle,
        #[cfg(windows)]
        RawContext::Wgl(handle) => handle,
    };
    let (kind, display) = match context.display().raw_display() {
        RawDisplay::Egl(display) => (gl::CL_EGL_DISPLAY_KHR, display),
        #[cfg(unix)]
        RawDisplay::Glx(display) => (gl::CL_GLX_DISPLAY_KHR, display),
        #[cfg(windows)]
        RawDisplay::Wgl => {
            #[link(name = "opengl32")]
            unsafe extern "system" {
                // It takes nothing, and gives null where no context is current.
                safe fn wglGetCurrentDC() -> *const std::ffi::c_void;
            }
            (gl::CL_WGL_HDC_KHR, wglGetCurrentDC())
        }
    };
    vec![
        gl::CL_GL_CONTEXT_KHR,
        handle as isize,
        kind,
        display as isize,
    ]
}

/// Apple takes only the share group of the current context, under a constant of its own.
#[cfg(target_os = "macos")]
pub fn share_properties(context: &PossiblyCurrentContext) -> Vec<isize> {
    use std::ffi::c_void;

    #[link(name = "OpenGL", kind = "framework")]
    unsafe extern "C" {
        safe fn CGLGetCurrentContext() -> *mut c_void;
        fn CGLGetShareGroup(context: *mut c_void) -> *mut c_void;
    }
    // glutin's handle is the NSOpenGLContext that wraps the CGL one, so ask CGL itself.
    let RawContext::Cgl(_) = context.raw_context();
    // SAFETY: the screen's context is current on this thread.
    let group = unsafe { CGLGetShareGroup(CGLGetCurrentContext()) };
    vec![
        cl_sys::CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE,
        group as isize,
    ]
}

/// Makes the GL library's symbols global for the rest of the process.
///
/// glutin opens it privately, but Mesa's, AMD's and Intel's OpenCL look for `glXGetProcAddress`
/// or `eglGetProcAddress` among the global symbols. Intel's also takes `glGetString` from there, which libEGL lacks.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn expose_gl(context: &PossiblyCurrentContext) {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

    let open = |name: &str| {
        // SAFETY: these are parts of the GL that glutin has loaded, and their initialisers ask nothing of the caller.
        let opened = unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_GLOBAL) };
        opened
            .map(std::mem::forget)
            .map_err(|error| log::debug!("cannot reopen {name}: {error}"))
    };
    let _ = match context.raw_context() {
        RawContext::Egl(_) => {
            open("libEGL.so.1").and(open("libOpenGL.so.0").or_else(|()| open("libGL.so.1")))
        }
        RawContext::Glx(_) => open("libGL.so.1"),
    };
}

/// Why a driver must not even be asked about a GL context of this vendor, if it must not.
///
/// Intel's runtime calls `glGetString` without checking that it found it, and takes any context for one of Mesa's on
/// its own GPU (compute-runtime, `sharings/gl/linux/gl_sharing_linux.cpp`).
#[cfg(all(unix, not(target_os = "macos")))]
pub fn hazard(info: &Info, gl_vendor: &str) -> Option<&'static str> {
    // SAFETY: the symbol is only looked for.
    let is_exposed = || {
        unsafe { libloading::os::unix::Library::this().get::<*const ()>(c"glGetString") }.is_ok()
    };
    match info.platform.contains("Intel") {
        true if !gl_vendor.contains("Intel") => Some("another maker's GPU draws the window"),
        true if !is_exposed() => {
            Some("Intel's driver needs libOpenGL.so.0, which is not installed")
        }
        _ => None,
    }
}

#[cfg(any(windows, target_os = "macos"))]
pub fn hazard(_: &Info, _: &str) -> Option<&'static str> {
    None
}

/// Drivers here find GL by themselves.
#[cfg(any(windows, target_os = "macos"))]
pub fn expose_gl(_: &PossiblyCurrentContext) {}
