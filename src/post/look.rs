//! How radiance is turned into what a screen shows. None of it changes the samples.

use super::records::*;
use crate::render::records::{TONE_ACES, TONE_AGX, TONE_NEUTRAL, TONE_NONE};
use crate::scene::color;
use glam::Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// In stops.
    pub exposure: f32,
    /// Meter the picture. `exposure` is then added to the reading.
    pub auto_exposure: bool,
    pub tone_map: ToneMap,
    /// The fast denoiser. Like a selection and a view, it needs AOVs.
    pub denoise: bool,
    pub denoise_weights: super::FittedWeights,
    /// The share of the light that is spread into a glow.
    pub bloom: f32,
    /// The colour temperature, in kelvin, that is to look white.
    pub white_balance: Option<f32>,
    pub dither: bool,
    /// Show exposure as colours.
    pub false_color: bool,
    /// Show edges as a line drawing.
    pub outlines: bool,
    /// An instance to outline.
    pub selected: Option<usize>,
    pub view: Aov,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u32)]
pub enum ToneMap {
    Agx = TONE_AGX,
    /// Khronos PBR Neutral, which keeps base colours as they are.
    #[default]
    Neutral = TONE_NEUTRAL,
    Aces = TONE_ACES,
    None = TONE_NONE,
}

/// What a pixel holds: its colour, or one of the arbitrary output variables beside it.
#[doc(alias = "layer")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u32)]
#[non_exhaustive]
pub enum Aov {
    #[default]
    Color = AOV_COLOR,
    /// How much of the pixel is covered; all of it unless the picture is transparent.
    Alpha = AOV_ALPHA,
    /// RGB. Like the normal, of what is seen in mirrors and through clear glass.
    Albedo = AOV_ALBEDO,
    /// XYZ, in the world.
    Normal = AOV_NORMAL,
    /// Of the nearest sample, along the line of sight; 1e30 where nothing is hit.
    Depth = AOV_DEPTH,
    /// One more than the instance's position in the scene, or 0.
    Id = AOV_ID,
    /// RGB: light that scattered once or never.
    Direct = AOV_DIRECT,
    /// RGB: the rest of the light.
    Indirect = AOV_INDIRECT,
    /// Their number.
    Samples = AOV_SAMPLES,
}

impl Look {
    /// Whether it is no more than an exposure and a tone map.
    pub fn is_plain(&self) -> bool {
        *self
            == Self {
                exposure: self.exposure,
                tone_map: self.tone_map,
                ..Self::default()
            }
    }

    /// The factors of exposure and white balance.
    pub fn gain(&self) -> Vec3 {
        let balance = self.white_balance.map_or(Vec3::ONE, |kelvin| {
            let light =
                (color::black_body(kelvin) / color::black_body(6504.0)).max(Vec3::splat(0.02));
            color::luminance(light) / light
        });
        self.exposure.exp2() * balance
    }
}
