//! The public API: a thin, stable face on the modules, which are free to change.

use crate::device::{self, Device};
use crate::formats::GridFile;
use crate::formats::common::context::{ReadContext, guarded};
use crate::load::{self, LoadOptions};
use crate::output::{self, Content, PictureWriter, Radiance};
use crate::post::{Aov, Look};
use crate::render::{Picture, Settings};
use crate::scene::{self, Environment, EnvironmentSource, Grid, Scene, Texture};
use crate::session::{Progress, Request, Session};
use std::ops::ControlFlow;
use std::path::Path;

/// Why something failed, in words that name the file or the device and say what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

type Result<T> = std::result::Result<T, Error>;

fn error(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error(cause.into())
}

impl From<scene::Error> for Error {
    fn from(cause: scene::Error) -> Self {
        error(cause)
    }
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
    /// Keep the layers that [`Renderer::aov`] reads.
    pub aovs: bool,
    /// Leave the environment out of the picture. It still lights the scene.
    pub transparent: bool,
    /// Trace photons for the light that glass, water and mirrors cast. It is blurred at first, and sharpens.
    pub caustics: bool,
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
            aovs: false,
            transparent: false,
            caustics: false,
        }
    }

    fn checked_size(&self) -> Result<[u32; 2]> {
        output::check_size(self.size.map(u64::from)).map_err(error)?;
        Ok(self.size)
    }
}

impl Scene {
    /// Reads a RON, Mitsuba or pbrt scene, or a glTF, GLB, USD, FBX, OBJ, PLY, STL, 3MF or VDB model. A model without a camera is
    /// framed for the options' size, and one without lights gets a studio light.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::read(Some(path.as_ref()), options)
    }

    /// The built-in Cornell box.
    pub fn cornell_box(options: &Options) -> Result<Self> {
        Self::read(None, options)
    }

    fn read(path: Option<&Path>, options: &Options) -> Result<Self> {
        let [width, height] = options.checked_size()?;
        let options = LoadOptions {
            aspect: Some(width as f32 / height as f32),
            ..Default::default()
        };
        Ok(load::load(path, &options)?.scene)
    }
}

impl Texture {
    /// Reads an image file, as colour. Clear [`Self::srgb`] for data, such as normals.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let image = guarded(|| ReadContext::default().image(path));
        Ok(Self::of_color(image.map_err(|cause| cause.in_file(path))?))
    }
}

#[doc(hidden)]
impl Grid {
    /// Reads a grid in its file's own space. With `kelvin`, its values times that are temperatures, and it gives their glow.
    pub fn load(path: &Path, name: Option<&str>, kelvin: Option<f32>) -> scene::Result<Self> {
        let context = ReadContext::default();
        guarded(|| GridFile::open(path, &context)?.grid(name, kelvin))
    }
}

impl Environment {
    /// Reads a map, or bakes the studio or a sky.
    pub fn new(source: &EnvironmentSource) -> Result<Self> {
        Ok(crate::defaults::environment(source)?)
    }
}

/// A picture that sharpens as samples are added. It may be read at any time.
pub struct Renderer {
    session: Session,
    content: Content,
}

impl Renderer {
    /// Opens the device and sends it the scene.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        let &Options {
            max_bounces,
            seed,
            aovs,
            transparent,
            ..
        } = options;
        let size = options.checked_size()?;
        let settings = Settings {
            size,
            max_bounces,
            seed,
            aovs: aovs || transparent,
            transparent,
            caustics: options.caustics,
            light_groups: !scene.look().mix.is_empty(),
            ..Settings::default()
        };
        let info = device::choose(options.device.as_deref(), None).map_err(error)?;
        let device = Device::open(&info).map_err(error)?;
        Ok(Self {
            session: Session::new(&device, Request::new(scene.clone(), settings)).map_err(error)?,
            content: Content::of(aovs, transparent),
        })
    }

    /// Starts the picture again, of an edited scene or another one. Only what changed is built again.
    /// After an error the last scene is still there.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<()> {
        let settings = self.session.request().settings.clone();
        self.session
            .update(Request::new(scene.clone(), settings))
            .map_err(error)
    }

    /// Adds this many samples to each pixel, and waits for them. The picture depends only on
    /// their total, not on how it was split among calls.
    pub fn add_samples(&mut self, count: u32) -> Result<()> {
        self.add_samples_with(count, |_| ControlFlow::Continue(()))
            .map(drop)
    }

    /// The same, and tells `watcher` of the progress some ten times a second. If that breaks, so
    /// does this. Nothing is lost: the picture keeps the samples so far, and can take more.
    pub fn add_samples_with(
        &mut self,
        count: u32,
        watcher: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let flow = self
            .session
            .render_with(self.samples().saturating_add(count), watcher)
            .map_err(error)?;
        self.session.device().finish().map(|()| flow).map_err(error)
    }

    /// The samples that each pixel has.
    pub fn samples(&self) -> u32 {
        self.session.integrator.samples()
    }

    /// The linear Rec. 709 radiance of each pixel, top row first.
    pub fn radiance(&mut self) -> Result<Vec<[f32; 3]>> {
        Ok(self.picture()?.pixels)
    }

    /// One layer, top row first, with three numbers or one for each pixel. It needs [`Options::aovs`].
    pub fn aov(&mut self, aov: Aov) -> Result<Vec<f32>> {
        let picture = self.picture()?;
        let values = aov.of(&picture).filter(|_| picture.aovs.is_some());
        values.ok_or_else(|| error("the renderer keeps no AOVs: set `Options::aovs`"))
    }

    /// The exposed, tone-mapped sRGB and alpha of each pixel, top row first.
    pub fn pixels(&mut self) -> Result<Vec<[u8; 4]>> {
        self.writer()
            .pixels(self.session.device(), self.picture()?)
            .map_err(Error)
    }

    /// Saves [`Self::radiance`] as `.exr`, with any AOVs, or as `.hdr`; or [`Self::pixels`] as `.png`
    /// or `.jpg`. The file is replaced whole or not at all.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let device = || Ok(self.session.device().clone());
        let radiance = Radiance {
            content: self.content,
            ..self.picture()?.into()
        };
        self.writer()
            .save(path.as_ref(), radiance, device)
            .map_err(Error)
    }

    fn picture(&self) -> Result<Picture> {
        Ok(self
            .session
            .integrator
            .film()
            .map_err(error)?
            .into_picture())
    }

    fn writer(&self) -> PictureWriter {
        let scene = &self.session.request().scene;
        let look = Look::of_scene(scene.exposure(), scene.look(), false);
        PictureWriter {
            look,
            ..PictureWriter::default()
        }
    }
}
