//! How radiance is turned into what a screen shows. None of it changes the samples.

use super::records::*;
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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u32)]
pub enum Aov {
    #[default]
    Color = AOV_COLOR,
    Alpha = AOV_ALPHA,
    Albedo = AOV_ALBEDO,
    Normal = AOV_NORMAL,
    Depth = AOV_DEPTH,
    Id = AOV_ID,
    Direct = AOV_DIRECT,
    Indirect = AOV_INDIRECT,
    Samples = AOV_SAMPLES,
}

impl Look {
    /// Whether it is no more than an exposure and a tone map.
    pub(super) fn is_plain(&self) -> bool {
        *self
            == Self {
                exposure: self.exposure,
                tone_map: self.tone_map,
                ..Self::default()
            }
    }

    /// The factors of exposure and white balance.
    pub(super) fn gain(&self) -> Vec3 {
        let balance = self.white_balance.map_or(Vec3::ONE, |kelvin| {
            let light = (black_body(kelvin) / black_body(6504.0)).max(Vec3::splat(0.02));
            color::luminance(light) / light
        });
        self.exposure.exp2() * balance
    }
}

/// The colour of a black body, by Krystek's fit (1985) of its chromaticity in CIE 1960.
fn black_body(kelvin: f32) -> Vec3 {
    let t = f64::from(kelvin.clamp(1000.0, 15000.0));
    let u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t)
        / (1.0 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    let v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t)
        / (1.0 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    let xyz = glam::DVec3::new(1.5 * u / v, 1.0, (2.0 - 0.5 * u - 5.0 * v) / v).as_vec3();
    color::xyz_to_rec_709() * xyz
}
