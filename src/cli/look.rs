//! The flags that turn radiance into pixels.

use super::{Result, values};
use crate::output::{Format, PictureWriter};
use crate::post::{Aov, Look, Oidn, ToneMap};
use std::path::Path;
use std::sync::Arc;

pub const TONE_MAPS: &[(&str, ToneMap)] = &[
    ("agx", ToneMap::Agx),
    ("neutral", ToneMap::Neutral),
    ("aces", ToneMap::Aces),
    ("none", ToneMap::None),
];

const VIEWS: &[(&str, Aov)] = &[
    ("color", Aov::Color),
    ("alpha", Aov::Alpha),
    ("albedo", Aov::Albedo),
    ("normal", Aov::Normal),
    ("depth", Aov::Depth),
    ("id", Aov::Id),
    ("direct", Aov::Direct),
    ("indirect", Aov::Indirect),
    ("samples", Aov::Samples),
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Denoise {
    Off,
    Fast,
    Oidn,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Look (EXR and HDR take only --denoise)")]
pub struct LookArgs {
    /// `oidn` is Intel Open Image Denoise, for saved pictures [default: fast in the window, else off]
    #[arg(long, value_name = "HOW")]
    pub denoise: Option<Denoise>,
    /// Stops of exposure [default: the scene's, or else taken from the picture]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = values::within(-64.0..=64.0))]
    exposure: Option<f32>,
    /// Take the exposure from the picture, and add --exposure to it
    #[arg(long)]
    auto_exposure: bool,
    /// How bright light is brought into the screen's range [default: neutral]
    #[arg(long, value_name = "NAME", value_parser = values::one_of(TONE_MAPS))]
    tone_map: Option<ToneMap>,
    /// The share of light that glows around bright things, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = values::within(0.0..=1.0))]
    bloom: Option<f32>,
    /// Show light of this colour temperature as white
    #[arg(long, value_name = "KELVIN", value_parser = values::within(1000.0..=15000.0))]
    white_balance: Option<f32>,
    /// Hide the steps of 8-bit colour with a little noise
    #[arg(long)]
    dither: bool,
    /// Show the exposure in false colours
    #[arg(long)]
    false_color: bool,
    /// Draw edges as lines
    #[arg(long)]
    outlines: bool,
    /// Show a layer in place of the picture
    #[arg(long, value_name = "LAYER", value_parser = values::one_of(VIEWS))]
    view: Option<Aov>,
}

impl LookArgs {
    /// The look for a scene that asks for this exposure, where the fast denoiser is the default
    /// or is not.
    pub fn look(&self, scene_exposure: Option<f32>, denoises_by_default: bool) -> Look {
        let default = Look::default();
        let exposure = self
            .exposure
            .or(scene_exposure.filter(|_| !self.auto_exposure));
        Look {
            exposure: exposure.unwrap_or(0.0),
            auto_exposure: self.auto_exposure || exposure.is_none(),
            tone_map: self.tone_map.unwrap_or(default.tone_map),
            denoise: match self.denoise {
                Some(Denoise::Off) => false,
                Some(Denoise::Fast) => true,
                Some(Denoise::Oidn) | None => denoises_by_default,
            },
            bloom: self.bloom.unwrap_or(default.bloom),
            white_balance: self.white_balance,
            dither: self.dither,
            false_color: self.false_color,
            outlines: self.outlines,
            view: self.view.unwrap_or(default.view),
            ..default
        }
    }

    /// `exposure` is the scene's. It fails now if a denoiser would be missing later.
    pub fn writer(&self, exposure: Option<f32>, output: &Path) -> Result<PictureWriter> {
        if self.changes_look() && Format::of(output)?.holds_radiance() {
            let output = output.display();
            log::warn!(
                "{output} holds light as it was traced: of the look, it takes only --denoise"
            );
        }
        Ok(PictureWriter {
            look: self.look(exposure, false),
            oidn: self.oidn()?,
        })
    }

    /// Open Image Denoise, if it was asked for.
    pub fn oidn(&self) -> Result<Option<Arc<Oidn>>> {
        let wanted = self.denoise == Some(Denoise::Oidn);
        Ok(wanted.then(super::oidn::load).transpose()?.map(Arc::new))
    }

    pub fn denoises(&self) -> bool {
        self.denoise.is_some_and(|how| how != Denoise::Off)
    }

    /// Whether it asks for more than a denoiser, which is all that radiance can be given.
    pub fn changes_look(&self) -> bool {
        let plain = Look {
            denoise: false,
            ..self.look(Some(0.0), false)
        };
        plain != Look::default()
    }

    /// Whether it draws on more than the colour.
    pub fn uses_aovs(&self) -> bool {
        self.denoises() || self.outlines || self.view.is_some_and(|view| view != Aov::Color)
    }
}
