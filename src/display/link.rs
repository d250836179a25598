//! Opens a device for a window, and finds out whether the two can share a texture.
//!
//! Neither the extension list nor a success code settles that: NVIDIA shares without listing
//! `cl_khr_gl_sharing`, PoCL accepts a GL context that it cannot use, and some drivers lose every
//! write. So a kernel writes a pattern, and GL must read it back.

use super::{Canvas, Error, Screen, code_name};
use crate::device::{self, Device, Info};

/// Some drivers with none of these abort on the first call.
const SIGNS_OF_SHARING: [&str; 3] = ["cl_khr_gl_sharing", "cl_APPLE_gl_sharing", GL_EVENT];
const GL_EVENT: &str = "cl_khr_gl_event";

/// Odd on both sides, so that a wrong row pitch shows.
const PATTERN_SIZE: [u32; 2] = [13, 7];

/// Why sharing is not even tried, if it is not.
pub(super) fn obstacle(info: &Info, screen: &Screen) -> Option<&'static str> {
    match SIGNS_OF_SHARING.iter().any(|name| info.has_extension(name)) {
        true => super::platform::hazard(info, &screen.vendor()),
        false => Some("its driver lists no OpenGL extension"),
    }
}

/// The route that the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Interop {
    #[default]
    Auto,
    Shared,
    Copy,
}

/// How pictures get from the device to the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// With `implicit_sync`, the driver orders GL and CL, and neither waits for the other.
    Shared {
        implicit_sync: bool,
    },
    Copy,
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shared { .. } => "shared",
            Self::Copy => "copy",
        }
    }
}

/// A device, and its proven route to a screen.
pub struct Link {
    pub device: Device,
    pub route: Route,
    /// Why it takes this route.
    pub reason: String,
}

impl Link {
    pub fn open(screen: &Screen, info: &Info, wanted: Interop) -> Result<Self, Error> {
        let reason = match wanted {
            Interop::Copy => "--interop copy asks for it".to_owned(),
            Interop::Auto | Interop::Shared => match Self::share(screen, info) {
                Ok(link) => return Ok(link),
                Err(why) if wanted == Interop::Auto => why,
                Err(why) => {
                    let device = info.name.clone();
                    return Err(Error::NoSharing { device, why });
                }
            },
        };
        Ok(Self {
            device: Device::open(info)?,
            route: Route::Copy,
            reason,
        })
    }

    pub fn canvas(&self, screen: &Screen, size: [u32; 2]) -> Result<Canvas, Error> {
        Canvas::new(screen, &self.device, self.route, size)
    }

    /// A link that shares, or why there is none.
    fn share(screen: &Screen, info: &Info) -> Result<Self, String> {
        if let Some(why) = obstacle(info, screen) {
            return Err(why.into());
        }
        let explain = |error| match error {
            // The device's own advice is about rendering, which may still work.
            Error::Device(device::Error::Call { action, code }) => {
                format!("{action} with OpenGL failed with {}", code_name(code))
            }
            other => other.to_string(),
        };
        let device = Device::open_with(info, &screen.share_properties());
        let link = Self {
            device: device.map_err(|error| explain(error.into()))?,
            route: Route::Shared {
                implicit_sync: info.has_extension(GL_EVENT),
            },
            reason: "OpenGL read back the test pattern".into(),
        };
        match link.carries_pattern(screen).map_err(explain)? {
            true => Ok(link),
            false => Err("OpenGL did not read back the test pattern".into()),
        }
    }

    fn carries_pattern(&self, screen: &Screen) -> Result<bool, Error> {
        let source = include_str!("../../kernels/share_pattern.cl");
        let mut kernel = self.device.program(source, "")?.kernel("share_pattern")?;
        let mut canvas = self.canvas(screen, PATTERN_SIZE)?;
        let grid = PATTERN_SIZE.map(|side| side as usize);
        canvas.paint(|image| kernel.launch(&[image], &grid, None))??;
        let [width, height] = PATTERN_SIZE.map(|side| side as u8);
        let row = |y| (0..width).flat_map(move |x| [1 + 16 * x, 2 + 32 * y, 3 + x * y, 255]);
        let seen = canvas.texture().read();
        Ok((0..height).flat_map(row).eq(seen))
    }
}

impl std::fmt::Display for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (device, reason) = (&self.device.info().name, &self.reason);
        match self.route {
            Route::Shared { .. } => write!(f, "{device} shares the window's texture: {reason}"),
            Route::Copy => write!(f, "{device} copies each frame to the window: {reason}"),
        }
    }
}
