//! How radiance is turned into what a screen shows. None of it changes the samples.

use super::records::*;
use crate::render::Picture;
use crate::render::records::Aovs;
use crate::scene::{Denoiser, LightMix, SceneLook, ToneMap, color};
use glam::Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// In stops.
    pub exposure: f32,
    /// Meter the picture. `exposure` is then added to the reading.
    pub auto_exposure: bool,
    pub tone_map: ToneMap,
    /// Like a selection and a view, it needs AOVs.
    pub denoise: bool,
    /// `None` is the fast one.
    pub denoiser: Option<Denoiser>,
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
    /// It needs a film with light groups.
    pub mix: LightMix,
    /// The instances to outline.
    pub selected: InstanceSet,
    pub view: Aov,
}

/// Instances by their positions in the scene: a bit for each id of the AOVs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstanceSet(pub(super) Vec<u32>);

impl InstanceSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_id(&self, id: u32) -> bool {
        self.0
            .get(id as usize / 32)
            .is_some_and(|word| word >> (id % 32) & 1 == 1)
    }
}

impl FromIterator<usize> for InstanceSet {
    fn from_iter<T: IntoIterator<Item = usize>>(positions: T) -> Self {
        let mut words = Vec::new();
        for id in positions.into_iter().map(|it| it + 1) {
            words.resize(words.len().max(id / 32 + 1), 0);
            words[id / 32] |= 1 << (id % 32);
        }
        Self(words)
    }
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

#[doc(hidden)]
impl Aov {
    /// In flags and in Python.
    pub const NAMES: &[(&str, Self)] = &[
        ("color", Self::Color),
        ("alpha", Self::Alpha),
        ("albedo", Self::Albedo),
        ("normal", Self::Normal),
        ("depth", Self::Depth),
        ("id", Self::Id),
        ("direct", Self::Direct),
        ("indirect", Self::Indirect),
        ("samples", Self::Samples),
    ];

    /// Three numbers or one for each pixel, top row first. `None` if the picture lacks it.
    pub fn of(self, picture: &Picture) -> Option<Vec<f32>> {
        let aovs = picture.aovs.as_ref();
        let three = |of: fn(&Aovs, [f32; 3]) -> [f32; 3]| {
            let pairs = aovs?.iter().zip(&picture.pixels);
            Some(pairs.flat_map(|(it, color)| of(it, *color)).collect())
        };
        let one = |of: fn(&Aovs) -> f32| Some(aovs?.iter().map(of).collect());
        match self {
            Self::Color => Some(picture.pixels.as_flattened().to_vec()),
            Self::Albedo => three(|it, _| it.albedo),
            Self::Normal => three(|it, _| it.normal),
            Self::Direct => three(|it, _| it.direct),
            Self::Indirect => three(Aovs::indirect),
            Self::Alpha => one(|it| it.alpha),
            Self::Depth => one(|it| it.depth),
            Self::Id => one(|it| it.id as f32),
            Self::Samples => one(|it| it.samples as f32),
        }
    }
}

impl Look {
    /// What a scene asks for, with this exposure or a metered one.
    pub fn of_scene(exposure: Option<f32>, look: &SceneLook, denoises_by_default: bool) -> Self {
        Self {
            exposure: exposure.unwrap_or(look.compensation),
            auto_exposure: exposure.is_none(),
            tone_map: look.tone_map,
            denoise: look.denoise.unwrap_or(denoises_by_default),
            denoiser: look.denoiser,
            bloom: look.bloom,
            white_balance: look.white_balance,
            dither: look.dither,
            false_color: look.false_color,
            outlines: look.outlines,
            mix: look.mix.clone(),
            ..Self::default()
        }
    }

    /// The reverse.
    pub fn for_scene(&self) -> (Option<f32>, SceneLook) {
        let look = SceneLook {
            compensation: if self.auto_exposure {
                self.exposure
            } else {
                0.0
            },
            tone_map: self.tone_map,
            denoise: Some(self.denoise),
            denoiser: self.denoiser,
            bloom: self.bloom,
            white_balance: self.white_balance,
            dither: self.dither,
            false_color: self.false_color,
            outlines: self.outlines,
            mix: self.mix.clone(),
        };
        ((!self.auto_exposure).then_some(self.exposure), look)
    }

    /// Whether it draws on more than the colour.
    pub fn uses_aovs(&self) -> bool {
        self.denoise || self.outlines || self.view != Aov::Color
    }

    /// Layers are shown as they are.
    pub fn denoises_with(&self, denoiser: Denoiser) -> bool {
        self.denoise && self.denoiser.unwrap_or_default() == denoiser && self.view == Aov::Color
    }

    /// Whether it is no more than an exposure and a tone map.
    pub fn is_plain(&self) -> bool {
        *self
            == Self {
                exposure: self.exposure,
                tone_map: self.tone_map,
                denoiser: self.denoiser,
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
