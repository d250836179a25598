//! What a scene's file says of the way from radiance to a screen.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The numbers are those that kernels know them by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(u32)]
pub enum ToneMap {
    None = 0,
    Agx = 1,
    /// Khronos PBR Neutral, which keeps base colours as they are.
    #[default]
    Neutral = 2,
    Aces = 3,
}

#[doc(hidden)]
impl ToneMap {
    /// In flags and in Python.
    pub const NAMES: &[(&str, Self)] = &[
        ("agx", Self::Agx),
        ("neutral", Self::Neutral),
        ("aces", Self::Aces),
        ("none", Self::None),
    ];
}

/// The denoisers that run on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Denoiser {
    #[default]
    Fast,
    Neural,
}

/// A factor on each of the light groups that it names.
pub type LightMix = std::collections::BTreeMap<String, Vec3>;

/// It applies to the window and to 8- and 16-bit pictures. Flags win over it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SceneLook {
    /// The stops that are added to a metered exposure.
    pub compensation: f32,
    pub tone_map: ToneMap,
    /// `None` is on in the window, and off elsewhere.
    pub denoise: Option<bool>,
    /// `None` is the fast one, unless the window has time for the other.
    pub denoiser: Option<Denoiser>,
    pub bloom: f32,
    pub white_balance: Option<f32>,
    pub dither: bool,
    pub false_color: bool,
    pub outlines: bool,
    pub mix: LightMix,
}
