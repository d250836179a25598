//! The flags that the window and `claro render` have in common.

use super::look::LookArgs;
use super::scene_args::SceneArgs;
use super::values;
use crate::load::Loaded;
use crate::output::Fingerprint;
use crate::render::{Filter, Settings};
use crate::scene::RenderDefaults;
use std::path::PathBuf;

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, clap::Args)]
pub struct SharedArgs {
    /// A RON, Mitsuba or pbrt scene, or a glTF, GLB, USD, FBX, OBJ, PLY, STL, 3MF or VDB model [default: the built-in Cornell box]
    #[arg(value_name = "SCENE")]
    pub path: Option<PathBuf>,
    /// The picture's size in pixels [default: the scene's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Samples for each pixel [default: no end in the window or with --time, otherwise the scene's, or 256]
    #[arg(long, value_name = "N", value_parser = values::positive())]
    pub spp: Option<u32>,
    /// An index or part of a name from `claro devices`; `render` also takes a list, `gpus` or `all` [default: the fastest GPU]
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Save rates and times as JSON at the end
    #[arg(long, value_name = "FILE.json")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub sampling: SamplingArgs,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub look: LookArgs,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Sampling")]
pub struct SamplingArgs {
    /// Scattering events on a path: 0 shows only lights and sky, 1 is direct light [default: the scene's, or 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(RenderDefaults::MOST_BOUNCES)))]
    max_bounces: Option<u32>,
    /// Different seeds give independent noise
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// The pixel filter [default: the scene's, or blackman-harris]
    #[arg(long, value_name = "NAME", value_parser = values::one_of(Filter::NAMES))]
    filter: Option<Filter>,
    /// Limit the radiance of a sample. It removes fireflies, and some light with them
    #[arg(long, value_name = "X", value_parser = values::within(0.000001..=1e12))]
    clamp: Option<f32>,
    /// Let the camera see through the backs of one-sided surfaces
    #[arg(long)]
    cull: bool,
    /// Trace photons for the light that glass, water and mirrors cast. It is blurred at first, and sharpens
    #[arg(long)]
    caustics: bool,
    /// Stop each part of the picture at this relative error, such as 0.01
    #[arg(long, value_name = "ERROR", value_parser = values::within(0.00001..=1.0))]
    pub noise: Option<f32>,
    /// Leave the background out of a PNG or an EXR, and make it white in a JPEG or a video. It still lights the scene
    #[arg(long)]
    pub transparent: bool,
}

impl SamplingArgs {
    /// With what a scene says, where no flag does.
    pub fn or(&self, file: RenderDefaults) -> Self {
        Self {
            max_bounces: self.max_bounces.or(file.max_bounces),
            filter: self.filter.or(file.filter),
            clamp: self.clamp.or(file.clamp),
            noise: self.noise.or(file.noise),
            cull: self.cull || file.cull,
            caustics: self.caustics || file.caustics,
            transparent: self.transparent || file.transparent,
            ..self.clone()
        }
    }

    pub fn settings(&self, size: [u32; 2]) -> Settings {
        let default = Settings::default();
        Settings {
            size,
            max_bounces: self.max_bounces.unwrap_or(default.max_bounces),
            seed: self.seed,
            filter: self.filter.unwrap_or(default.filter),
            clamp: self.clamp,
            cull: self.cull,
            caustics: self.caustics,
            noise: self.noise,
            transparent: self.transparent,
            ..default
        }
    }
}

impl SharedArgs {
    /// What the flags say of that which a scene's file can say too.
    pub fn asked(&self) -> RenderDefaults {
        RenderDefaults {
            size: self.size,
            samples: self.spp,
            max_bounces: self.sampling.max_bounces,
            filter: self.sampling.filter,
            clamp: self.sampling.clamp,
            noise: self.sampling.noise,
            cull: self.sampling.cull,
            caustics: self.sampling.caustics,
            transparent: self.sampling.transparent,
        }
    }

    pub fn load(&self) -> crate::scene::Result<Loaded> {
        self.scene.load(self.path.as_deref(), self.asked().aspect())
    }

    pub fn settings(&self, size: [u32; 2]) -> Settings {
        self.sampling.settings(size)
    }
}

/// Adds the settings that change a sample. The names are part of the files' format.
pub fn fingerprint(files: Fingerprint, settings: &Settings) -> Fingerprint {
    let filter = Filter::NAMES
        .iter()
        .find(|(_, filter)| *filter == settings.filter);
    files
        .with("size", settings.size)
        .with("region", settings.region.map(|it| [it.size, it.origin]))
        .with("max-bounces", settings.max_bounces)
        .with("seed", settings.seed)
        .with("filter", filter.map(|(name, _)| name))
        .with("clamp", settings.clamp)
        .with("cull", settings.cull)
        .with("caustics", settings.caustics)
        .with("noise", settings.noise)
        .with("transparent", settings.transparent)
}
