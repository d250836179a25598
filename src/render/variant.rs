//! Which build of the integrator a device and a scene get.

use super::{Design, Settings};
use crate::device::Info;
use crate::scene::Features;

/// Up to this many plain primitives, the megakernel is faster on a GPU than the wavefront.
const FEW_PRIMITIVES: u64 = 200;

/// Which twin of the inner loops a device runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// A ray against eight boxes in a vector.
    Cpu,
    Gpu,
    /// The same, with votes among the lanes of a sub-group. It holds the version of OpenCL C in which the device has those.
    SubGroups(&'static str),
    /// With inline PTX, for Pascal and later.
    Nvidia,
}

impl Dialect {
    /// `CLARO_KERNELS` chooses a portable one on any device: `cpu`, `gpu`, or `gpu-plain`, which has no sub-groups.
    pub fn of(info: &Info) -> Self {
        match std::env::var("CLARO_KERNELS").as_deref() {
            Ok("cpu") => Self::Cpu,
            Ok("gpu") => Self::portable_for_gpus(info),
            Ok("gpu-plain") => Self::Gpu,
            _ if info.platform == "NVIDIA CUDA" && info.nvidia_capability >= [6, 1] => Self::Nvidia,
            _ if info.is_gpu => Self::portable_for_gpus(info),
            _ => Self::Cpu,
        }
    }

    fn portable_for_gpus(info: &Info) -> Self {
        // OpenCL 3.0 may have sub-groups without the first of these extensions, but none of them without sub-groups.
        let has_any = info
            .extensions
            .iter()
            .any(|it| it.starts_with("cl_khr_subgroup"));
        let is_version = |major| info.version.starts_with(&format!("OpenCL {major}."));
        let is_intels = info.platform.starts_with("Intel");
        // Of the drivers for processors, only Intel's runs a sub-group's lanes in step.
        match info.is_gpu || is_intels {
            true if is_intels && info.has_extension("cl_intel_subgroups") => Self::SubGroups("1.2"),
            true if is_version(2) && info.has_extension("cl_khr_subgroups") => {
                Self::SubGroups("2.0")
            }
            true if is_version(3) && has_any => Self::SubGroups("3.0"),
            _ => Self::Gpu,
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
    /// Whether each lane of the megakernel traces many rays together.
    pub streams: bool,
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
        features.extend(settings.composites().then_some(Features::COMPOSITING));
        features.extend(settings.motion_blur.then_some(Features::MOTION));
        features.remove(if settings.caustics {
            Features::empty()
        } else {
            Features::CAUSTICS
        });
        features.remove(if settings.editing {
            Features::empty()
        } else {
            Features::RESTIR
        });
        // Two programs would round one set of photons differently.
        let always_guides = settings
            .guiding
            .unwrap_or(features.contains(Features::CAUSTICS));
        features.extend(always_guides.then_some(Features::GUIDING));
        let mut plain = Features::LIGHTS
            | Features::ONE_SIDED
            | Features::AOVS
            | Features::MOTION
            | Features::LENSES;
        // Guided paths are faster in waves, unless AOVs keep those small.
        plain.set(Features::GUIDING, features.contains(Features::AOVS));
        // In fog most of a path's steps are short ones, which cost less than its way through the queues.
        if features.contains(Features::VOLUMES) && !features.contains(Features::GUIDING) {
            plain |= Features::VOLUMES
                | Features::NULL_SURFACES
                | Features::SPHERES
                | Features::CLIPPING;
            plain |=
                Features::SPECULAR | Features::PRINCIPLED | Features::GLASS | Features::DIELECTRICS;
        }
        let is_plain = primitives <= FEW_PRIMITIVES && plain.contains(features);
        let (dialect, design) = match (Dialect::of(info), settings.design) {
            (Dialect::Cpu, Some(Design::Wavefront)) => {
                (Dialect::portable_for_gpus(info), Design::Wavefront)
            }
            (dialect, Some(design)) => (dialect, design),
            (dialect, None) if is_plain || dialect == Dialect::Cpu => (dialect, Design::Megakernel),
            (dialect, None) => (dialect, Design::Wavefront),
        };
        Self {
            dialect,
            features,
            stack,
            design,
            // Rusticl runs a processor's vector lanes as a GPU's.
            streams: dialect == Dialect::Cpu && !info.is_gpu && info.platform != "rusticl",
            fast_fma: info.fast_fma,
        }
    }

    /// One that can run any edit of the scene on a GPU, short of a first use of a costly feature.
    pub fn general(self) -> Self {
        let features = self.features
            | !(Features::AOVS
                | Features::MOTION
                | Features::BANKS
                | Features::CAUSTICS
                | Features::COMPOSITING
                | Features::COSTLY);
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
        let sub_groups = match self.dialect {
            Dialect::SubGroups(version) => format!(" -DSUB_GROUPS=1 -cl-std=CL{version}"),
            _ => String::new(),
        };
        format!(
            "{} {features}-DSTACK_SIZE={} -DFAST_FMA={}{sub_groups}",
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_takes_the_megakernel_for_simple_fog_alone() {
        let mut info = Info::default();
        info.is_gpu = true;
        let (glass, fog) = (Features::SPECULAR | Features::GLASS, Features::VOLUMES);
        for (features, primitives, wanted) in [
            (glass | fog, 20, Design::Megakernel),
            (glass | fog, 2000, Design::Wavefront),
            (glass, 20, Design::Wavefront),
            (fog | Features::GRIDS, 20, Design::Wavefront),
            (fog | Features::GUIDING, 20, Design::Wavefront),
        ] {
            let variant = Variant::choose(&info, features, primitives, 32, &Settings::default());
            assert_eq!(variant.design, wanted, "{features:?}");
        }
    }

    #[test]
    fn a_device_gets_sub_groups_in_the_version_that_it_has_them_in() {
        for (is_gpu, platform, version, extension, wanted) in [
            (
                true,
                "AMD",
                "2.0",
                "cl_khr_subgroups",
                Dialect::SubGroups("2.0"),
            ),
            (true, "AMD", "1.2", "cl_khr_subgroups", Dialect::Gpu),
            (
                true,
                "Intel(R)",
                "3.0",
                "cl_intel_subgroups",
                Dialect::SubGroups("1.2"),
            ),
            (
                false,
                "Intel(R)",
                "3.0",
                "cl_intel_subgroups",
                Dialect::SubGroups("1.2"),
            ),
            (
                true,
                "rusticl",
                "3.0",
                "cl_khr_subgroup_shuffle",
                Dialect::SubGroups("3.0"),
            ),
            (false, "Portable", "3.0", "cl_intel_subgroups", Dialect::Gpu),
            (true, "Apple", "1.2", "cl_APPLE_gl_sharing", Dialect::Gpu),
            (true, "NVIDIA CUDA", "3.0", "cl_khr_fp64", Dialect::Gpu),
        ] {
            let mut info = Info::default();
            (info.is_gpu, info.platform) = (is_gpu, platform.into());
            (info.version, info.extensions) =
                (format!("OpenCL {version} "), vec![extension.into()]);
            assert_eq!(Dialect::portable_for_gpus(&info), wanted, "{info:?}");
        }
    }
}
