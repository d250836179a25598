//! What a scene's file says of its picture. Flags win over it.

/// A pixel filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Filter {
    /// One pixel wide.
    Box,
    /// Two pixels wide.
    Tent,
    /// A deviation of half a pixel, cut off at three.
    Gaussian,
    /// Three pixels wide.
    #[default]
    BlackmanHarris,
}

#[doc(hidden)]
impl Filter {
    /// In flags and in Python.
    pub const NAMES: &[(&str, Self)] = &[
        ("box", Self::Box),
        ("tent", Self::Tent),
        ("gaussian", Self::Gaussian),
        ("blackman-harris", Self::BlackmanHarris),
    ];
}

/// Each is `None` or `false` where the file is silent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderDefaults {
    /// The picture's width and height in pixels.
    pub size: Option<[u32; 2]>,
    /// For each pixel.
    pub samples: Option<u32>,
    pub max_bounces: Option<u32>,
    #[doc(hidden)]
    pub filter: Option<Filter>,
    #[doc(hidden)]
    pub clamp: Option<f32>,
    #[doc(hidden)]
    pub noise: Option<f32>,
    #[doc(hidden)]
    pub cull: bool,
    #[doc(hidden)]
    pub caustics: bool,
    #[doc(hidden)]
    pub transparent: bool,
}

#[doc(hidden)]
impl RenderDefaults {
    /// The most that a file or a flag can ask for. It stands for a depth without a limit.
    pub const MOST_BOUNCES: u32 = 1024;

    pub fn or(self, other: Self) -> Self {
        Self {
            size: self.size.or(other.size),
            samples: self.samples.or(other.samples),
            max_bounces: self.max_bounces.or(other.max_bounces),
            filter: self.filter.or(other.filter),
            clamp: self.clamp.or(other.clamp),
            noise: self.noise.or(other.noise),
            cull: self.cull || other.cull,
            caustics: self.caustics || other.caustics,
            transparent: self.transparent || other.transparent,
        }
    }

    /// The width over the height.
    pub fn aspect(&self) -> Option<f32> {
        self.size
            .map(|[width, height]| width as f32 / height as f32)
    }
}
