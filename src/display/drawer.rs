//! Chooses a device for a window, by asking the drivers which one draws it.

use super::Screen;
use super::link::obstacle;
use crate::device::{self, Info};
use cl3::context::CL_CONTEXT_PLATFORM;
use cl3::gl::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR;
use cl3::types::cl_device_id;
use std::ffi::c_void;

type GetGlContextInfo =
    unsafe extern "system" fn(*const isize, u32, usize, *mut cl_device_id, *mut usize) -> i32;

/// The device that is wanted, or else the fastest GPU, preferably the one that draws this screen.
pub fn choose_device(screen: &Screen, wanted: Option<&str>) -> device::Result<Info> {
    let mut sharers = device::list()?;
    sharers.retain(|info| obstacle(info, screen).is_none());
    // Names cannot tell twins apart, and some GPUs have one name in OpenGL and another in OpenCL.
    let in_doubt = wanted.is_none() && sharers.len() > 1;
    let drawer = sharers
        .into_iter()
        .find(|info| in_doubt && draws(info, screen) == Some(true));
    let name = drawer
        .as_ref()
        .map_or_else(|| screen.renderer(), |info| info.name.clone());
    let chosen = device::choose(wanted, Some(&name))?;
    Ok(drawer
        .filter(|drawer| drawer.name == chosen.name)
        .unwrap_or(chosen))
}

/// `None` where the driver does not say.
fn draws(info: &Info, screen: &Screen) -> Option<bool> {
    let (library, platform) = (cl3::load_library().as_ref().ok()?, info.raw_platform());
    // The loader need not export an extension's functions.
    let address = library
        .clGetExtensionFunctionAddressForPlatform(platform, c"clGetGLContextInfoKHR".as_ptr())?;
    // SAFETY: the address is null, or that of the function with this signature.
    let ask = unsafe { std::mem::transmute::<*mut c_void, Option<GetGlContextInfo>>(address) }?;
    let properties = [
        &[CL_CONTEXT_PLATFORM, platform as isize],
        &screen.share_properties()[..],
        &[0],
    ]
    .concat();
    let (mut id, mut size) = (std::ptr::null_mut(), 0);
    let (question, room) = (
        CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
        size_of::<cl_device_id>(),
    );
    // SAFETY: the list ends in a zero and names a live GL context, and `id` has this much room.
    let status = unsafe { ask(properties.as_ptr(), question, room, &mut id, &mut size) };
    // "No device" is success with a size of zero.
    (status == 0).then_some(size > 0 && id == info.raw_device())
}
