//! The window with its OpenGL context.

use super::{Canvas, Error, platform, quad::Quad};
use crate::render::Region;
use glow::HasContext;
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use std::num::NonZeroU32;
use std::sync::Arc;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

/// A window whose context stays current on the thread that opened it.
///
/// Every canvas and every device that shares with it is dropped before it.
pub struct Screen {
    // In the order in which they must be dropped.
    quad: Quad,
    pub gl: Arc<glow::Context>,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Window,
    surface_size: [u32; 2],
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self, Error> {
        Self::build(events, attributes).map_err(|error| Error::Window(error.to_string()))
    }

    fn build(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let template = ConfigTemplateBuilder::new()
            .with_alpha_size(0)
            .with_depth_size(0)
            .with_stencil_size(0);
        // The builder prefers GLX and WGL to EGL, as drivers that share do.
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        let (window, config) = builder.build(events, template, |configs| {
            let plainest = configs.min_by_key(extravagance);
            plainest.expect("glutin reports an empty list as an error")
        })?;
        let window = window.ok_or("no window was made")?;
        let display = config.display();
        let wanted = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .build(Some(window.window_handle()?.as_raw()));
        let surface = window.build_surface_attributes(Default::default())?;
        // SAFETY: both handles are the window's, which outlives the context and the surface.
        let (context, surface) = unsafe {
            (
                display.create_context(&config, &wanted)?,
                display.create_window_surface(&config, &surface)?,
            )
        };
        let context = context.make_current(&surface)?;
        // Frames are paced by the work in them: waiting for the monitor would idle the device.
        if let Err(error) = surface.set_swap_interval(&context, SwapInterval::DontWait) {
            log::debug!("swaps wait for the monitor: {error}");
        }
        platform::expose_gl(&context);
        // SAFETY: the context is current, and the addresses are its own.
        let gl = Arc::new(unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        });
        Ok(Self {
            quad: Quad::new(&gl)?,
            gl,
            surface,
            context,
            surface_size: window.inner_size().into(),
            window,
        })
    }

    /// The name of the GPU that draws the window.
    pub fn renderer(&self) -> String {
        // SAFETY: the context is current.
        unsafe { self.gl.get_parameter_string(glow::RENDERER) }
    }

    pub fn vendor(&self) -> String {
        // SAFETY: the context is current.
        unsafe { self.gl.get_parameter_string(glow::VENDOR) }
    }

    /// The window system's interface and the OpenGL version.
    pub fn version(&self) -> String {
        // SAFETY: the context is current.
        let version = unsafe { self.gl.get_parameter_string(glow::VERSION) };
        let interface = self.context.display().version_string();
        format!("OpenGL {version} on {interface}")
    }

    /// The OpenCL context properties that name this GL context.
    pub(super) fn share_properties(&self) -> Vec<isize> {
        platform::share_properties(&self.context)
    }

    /// Follows the window's size, and gives it in pixels. `None` while there is nothing to draw on.
    pub fn fit(&mut self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        let (width, height) = (NonZeroU32::new(size[0])?, NonZeroU32::new(size[1])?);
        if size != self.surface_size {
            self.surface.resize(&self.context, width, height);
            self.surface_size = size;
        }
        Some(size)
    }

    /// Fills a part of the window with a canvas, and the rest with a plain colour.
    pub fn draw(
        &self,
        canvas: Option<&Canvas>,
        Region {
            origin: [x, y],
            size: [width, height],
        }: Region,
    ) {
        let bottom = self.surface_size[1] as i32 - (y + height) as i32;
        self.quad.draw(
            canvas.map(Canvas::texture),
            [x as i32, bottom, width as i32, height as i32],
        );
    }

    /// What has been drawn since the last swap, top row first.
    pub fn pixels(&self) -> Vec<[u8; 4]> {
        let [width, height] = self.surface_size;
        let mut pixels = vec![[0u8; 4]; width as usize * height as usize];
        let into = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        let (w, h, format) = (width as i32, height as i32, glow::RGBA);
        // SAFETY: the context is current, and the slice holds width x height RGBA pixels.
        unsafe {
            self.gl
                .read_pixels(0, 0, w, h, format, glow::UNSIGNED_BYTE, into)
        };
        let rows = pixels.rchunks(width as usize).flatten();
        rows.map(|&[r, g, b, _]| [r, g, b, u8::MAX]).collect()
    }

    /// Waits until all that was drawn is on screen.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() }
    }

    /// Asks for a size in pixels, or for as much of it as fits the monitor.
    pub fn resize(&self, size: [u32; 2]) {
        let size = glam::UVec2::from(size).as_vec2();
        let monitor = self
            .window
            .current_monitor()
            .map(|it| <[f32; 2]>::from(it.size()));
        let room = glam::Vec2::from(monitor.filter(|it| it[0] > 1.0).unwrap_or([4096.0; 2]));
        let [width, height] = (size * (room / size).min_element().min(1.0)).ceil().into();
        // The new size is read at the next frame, whether it comes at once or by an event.
        _ = self
            .window
            .request_inner_size(winit::dpi::PhysicalSize::new(width, height));
    }

    pub fn swap(&self) -> Result<(), Error> {
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}

/// Orders configurations: a picture needs no multisampling, transparency or depth.
fn extravagance(config: &Config) -> impl Ord + use<> {
    (
        !config.hardware_accelerated(),
        config.num_samples(),
        config.supports_transparency() == Some(true),
        config.depth_size(),
    )
}
