//! Which build of the integrator a device and a scene get.

use super::{Design, Settings};
use crate::device::Info;
use crate::scene::Features;

/// Up to this many plain primitives, the megakernel is faster on a GPU than the wavefront. It must not be given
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
    pub stack: u32,
    pub design: Design,
    pub fast_fma: bool,
}

impl Variant {
    /// Deep enough for nearly any scene, so that compiling can start before the BVH is built.
    pub const USUAL_STACK: u32 = 32;

    /// The best for a scene of these features and this many primitives.
    pub fn choose(
        info: &Info,
        mut features: Features,
        primitives: u64,
        stack: u32,
        settings: &Settings,
    ) -> Self {
        features.extend(settings.cull.then_some(Features::CUTOUTS));
        features.extend(settings.wants_aovs().then_some(Features::AOVS));
        features.extend(settings.motion_blur.then_some(Features::MOTION));
        let plain = Features::LIGHTS | Features::AOVS | Features::MOTION;
        let is_plain = primitives <= FEW_PRIMITIVES && plain.contains(features);
        let (dialect, design) = match (Dialect::of(info), settings.design) {
            (Dialect::Cpu, Some(Design::Wavefront)) => (Dialect::Gpu, Design::Wavefront),
            (dialect, Some(design)) => (dialect, design),
            (dialect, None) if is_plain || dialect == Dialect::Cpu => (dialect, Design::Megakernel),
            (dialect, None) => (dialect, Design::Wavefront),
        };
        Self {
            dialect,
            features,
            stack,
            design,
            fast_fma: info.fast_fma,
        }
    }

    /// One that can run any edit of the scene on a GPU.
    pub fn general(self) -> Self {
        let features = self.features | !(Features::AOVS | Features::MOTION | Features::BANKS);
        let design = if self.dialect == Dialect::Cpu {
            self.design
        } else {
            Design::Wavefront
        };
        Self {
            features,
            design,
            ..self
        }
    }

    pub fn has_aovs(&self) -> bool {
        self.features.contains(Features::AOVS)
    }

    pub fn options(&self) -> String {
        let define = |(name, it)| format!("-D{name}={} ", u8::from(self.features.contains(it)));
        let features: String = Features::all().iter_names().map(define).collect();
        format!(
            "{} {features}-DSTACK_SIZE={} -DFAST_FMA={}",
            self.dialect.options(),
            self.stack,
            u8::from(self.fast_fma)
        )
    }

    /// Whether it will do in place of another, if more slowly.
    pub fn can_run(&self, wanted: &Self) -> bool {
        self.features.contains(wanted.features)
            && self.has_aovs() == wanted.has_aovs()
            && self.stack >= wanted.stack
            && (self.design == wanted.design || self.design == Design::Wavefront)
    }
}
