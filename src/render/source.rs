//! The text of the kernels, and the options that specialise it.

use super::adaptive::NoiseArguments;
use super::device_scene::SceneArguments;
use super::launch::LaunchArguments;
use super::{formulas, records};
use crate::device::Info;
use crate::pack;
use crate::pack::declare::typedefs;
use crate::scene::Features;

/// Files of `kernels/`, each with a line that makes the compiler's messages name it.
macro_rules! kernel_files {
    ($($name:literal),* $(,)?) => {
        concat!($("#line 1 \"", $name, ".cl\"\n", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".cl"))),*)
    };
}
pub(crate) use kernel_files;

/// The generated declarations, and what every program has.
pub fn prelude() -> String {
    [
        &pack::records::defines(),
        &records::defines(),
        &typedefs(pack::records::layouts()),
        &typedefs(records::layouts()),
        kernel_files!("common", "warp", "sample/hash"),
        &formulas::functions(),
        kernel_files!("film/sums", "film/tone"),
    ]
    .concat()
}

/// The path tracer, short of its kernel. A file uses only those before it.
pub fn library() -> String {
    prelude()
        + &pack::material_declarations()
        + &SceneArguments::macros()
        + kernel_files!(
            "tables",
            "sample/sobol",
            "sample/mapping",
            "bvh/primitive",
            "bvh/node",
            "bvh/traverse",
            "surface/attributes",
            "surface/texture",
            "surface/surface",
            "bsdf/lobe",
            "bsdf/diffuse",
            "bsdf/ggx",
            "bsdf/fresnel",
            "bsdf/thin_film",
            "bsdf/gloss",
            "bsdf/glass",
            "bsdf/sheen",
            "bsdf/albedo",
            "bsdf/bsdf",
            "bsdf/material",
            "bsdf/media",
            "surface/cutout",
            "light/light",
            "light/environment",
            "light/local",
            "light/tree",
            "light/sampler",
            "path/camera",
            "path/scatter",
        )
}

pub fn tracer(waves: bool) -> String {
    let kernels = match waves {
        true => kernel_files!("path/wavefront"),
        false => kernel_files!("path/megakernel"),
    };
    library()
        + &LaunchArguments::macros()
        + &NoiseArguments::macros()
        + kernel_files!("film/noise", "film/aovs", "path/work", "path/steps")
        + kernels
}

/// Up to this many plain primitives, one kernel is faster on a GPU than waves are. It must not be given
/// other features there: with some of them NVIDIA's compiler never returns.
const FEW_PRIMITIVES: u64 = 200;

/// Which twin of the inner loops a device runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// One ray at a time, against eight boxes in a vector.
    Cpu,
    Gpu,
    /// With inline PTX, for Pascal and later.
    Nvidia,
}

impl Dialect {
    /// `CLARO_KERNELS=gpu` or `cpu` chooses a portable one on any device.
    pub fn of(info: &Info) -> Self {
        match std::env::var("CLARO_KERNELS").as_deref() {
            Ok("cpu") => Self::Cpu,
            Ok("gpu") => Self::Gpu,
            _ if info.platform == "NVIDIA CUDA" && info.nvidia_capability >= [6, 1] => Self::Nvidia,
            _ if info.is_gpu => Self::Gpu,
            _ => Self::Cpu,
        }
    }

    /// Whether a scene is traced in waves of several kernels.
    pub fn takes_waves(self, features: &Features, primitives: u64) -> bool {
        self != Self::Cpu && !(primitives <= FEW_PRIMITIVES && Features::LIGHTS.contains(*features))
    }

    /// The indices in vectors' spare lanes look like denormal floats, which slow a processor to half its speed.
    pub fn options(self) -> String {
        format!(
            "-cl-denorms-are-zero -DCPU={} -DNVIDIA={}",
            u8::from(self == Self::Cpu),
            u8::from(self == Self::Nvidia)
        )
    }
}

/// One build of the path tracer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variant {
    pub dialect: Dialect,
    pub features: Features,
    pub aovs: bool,
    pub stack: u32,
    /// Whether it traces in waves of several kernels, or in one kernel.
    pub waves: bool,
}

impl Variant {
    /// Deep enough for nearly any scene, so that compiling can start before the BVH is built.
    pub const USUAL_STACK: u32 = 32;

    pub fn options(&self) -> String {
        let define = |(name, it)| format!("-D{name}={} ", u8::from(self.features.contains(it)));
        let features: String = Features::all().iter_names().map(define).collect();
        let dialect = self.dialect.options();
        let [aovs, extras] = [self.aovs, self.keeps_extras()].map(u8::from);
        format!(
            "{dialect} {features} -DAOVS={aovs} -DEXTRAS={extras} -DSTACK_SIZE={}",
            self.stack
        )
    }

    /// Whether a path in a wave keeps an `Extra`.
    pub fn keeps_extras(&self) -> bool {
        self.features.contains(Features::GLASS)
            || self.features.contains(Features::CUTOUTS)
            || self.aovs
    }

    pub fn can_run(&self, wanted: &Self) -> bool {
        self.features.contains(wanted.features)
            && self.aovs == wanted.aovs
            && self.stack >= wanted.stack
            && self.waves >= wanted.waves
    }
}
