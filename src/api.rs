//! The public API: a thin, stable face on the modules, which are free to change.

use crate::device::{self, Device};
use crate::output::{self, Format};
use crate::render::{self, Look, Settings};
use crate::scene;
use std::path::Path;
use std::time::Duration;

/// The longest that the device is kept to itself.
const LAUNCH: Duration = Duration::from_millis(100);

/// Why something failed, in words that name the file or the device and say what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

type Result<T> = std::result::Result<T, Error>;

fn error(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error(cause.into())
}

/// What to render, and on what. Start from [`Options::new`], and change the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// Scattering events on a path: 0 shows only lights and environment, 1 is direct light.
    pub max_bounces: u32,
    /// Different seeds give independent noise.
    pub seed: u64,
    /// An index or part of a name from `claro devices`. `None` is the fastest GPU.
    pub device: Option<String>,
}

impl Options {
    /// The defaults of `claro render`, for a picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        let Settings {
            max_bounces, seed, ..
        } = Settings::default();
        Self {
            size: [width, height],
            max_bounces,
            seed,
            device: None,
        }
    }

    fn checked_size(&self) -> Result<[u32; 2]> {
        output::check_size(self.size.map(u64::from)).map_err(error)?;
        Ok(self.size)
    }
}

/// Shapes, materials, lights and a camera. It is cheap to clone.
#[derive(Clone)]
pub struct Scene {
    scene: scene::Scene,
    warnings: Vec<String>,
}

impl Scene {
    /// Reads a RON scene, or a glTF, GLB, OBJ, PLY or STL model. A model without a camera is
    /// framed for the options' size, and one without lights gets a studio light.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::read(Some(path.as_ref()), options)
    }

    /// The built-in Cornell box.
    pub fn cornell_box(options: &Options) -> Result<Self> {
        Self::read(None, options)
    }

    /// What was left out or replaced in reading it, such as a missing texture.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn read(path: Option<&Path>, options: &Options) -> Result<Self> {
        let [width, height] = options.checked_size()?;
        let options = crate::load::LoadOptions {
            aspect: width as f32 / height as f32,
            ..Default::default()
        };
        let crate::load::Loaded { scene, .. } = crate::load::load(path, &options).map_err(error)?;
        Ok(Self {
            warnings: scene.warnings().to_vec(),
            scene,
        })
    }
}

/// A picture that sharpens as samples are added. It may be read at any time.
pub struct Renderer {
    renderer: render::Renderer,
    device: Device,
    look: Look,
}

impl Renderer {
    /// Opens the device and sends it the scene.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        let &Options {
            max_bounces, seed, ..
        } = options;
        let settings = Settings {
            size: options.checked_size()?,
            max_bounces,
            seed,
            ..Settings::default()
        };
        let info = device::choose(options.device.as_deref(), None).map_err(error)?;
        let device = Device::open(&info).map_err(error)?;
        let renderer = render::Renderer::new(&device, &scene.scene, settings).map_err(error)?;
        let exposure = scene.scene.exposure();
        let look = Look {
            exposure: exposure.unwrap_or(0.0),
            auto_exposure: exposure.is_none(),
            ..Look::default()
        };
        Ok(Self {
            renderer,
            device,
            look,
        })
    }

    /// Adds this many samples to each pixel, and waits for them. The picture depends only on
    /// their total, not on how it was split among calls.
    pub fn add_samples(&mut self, count: u32) -> Result<()> {
        let goal = self.samples().saturating_add(count);
        while self.samples() < goal {
            self.renderer.advance(LAUNCH, goal, None).map_err(error)?;
        }
        self.device.finish().map_err(error)
    }

    /// The samples that each pixel has.
    pub fn samples(&self) -> u32 {
        self.renderer.samples()
    }

    /// The linear Rec. 709 radiance of each pixel, top row first.
    pub fn radiance(&mut self) -> Result<Vec<[f32; 3]>> {
        Ok(self.picture()?.pixels)
    }

    /// The exposed, tone-mapped sRGB and alpha of each pixel, top row first.
    pub fn pixels(&mut self) -> Result<Vec<[u8; 4]>> {
        let picture = self.picture()?;
        render::apply_look(&self.device, &picture, &self.look).map_err(error)
    }

    /// Saves [`Self::radiance`] as `.exr` or `.hdr`, or [`Self::pixels`] as `.png` or `.jpg`.
    /// The file is replaced whole or not at all.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, picture) = (path.as_ref(), self.picture()?);
        if Format::of(path).map_err(error)?.holds_radiance() {
            return output::write_radiance(path, &picture.into()).map_err(error);
        }
        let pixels = render::apply_look(&self.device, &picture, &self.look).map_err(error)?;
        output::write_pixels(path, picture.size, &pixels).map_err(error)
    }

    fn picture(&mut self) -> Result<render::Picture> {
        Ok(self.renderer.film().map_err(error)?.picture())
    }
}
