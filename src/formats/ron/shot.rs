//! A scene file's look and background, in both directions.

use super::read::Assembly;
use super::schema::{self, Named};
use super::values::Radiance;
use super::{ImageSource, SourceText, Text};
use crate::scene::{Background, Image, Result, SceneLook};
use std::path::Path;
use std::sync::Arc;

impl schema::Look {
    pub fn read(&self) -> SceneLook {
        let mix = self.mix.iter().flat_map(|all| &all.0);
        SceneLook {
            compensation: self.compensation.map_or(0.0, f32::from),
            tone_map: self.tone_map.unwrap_or_default(),
            denoise: self.denoise,
            denoiser: self.denoiser,
            bloom: self.bloom.map_or(0.0, f32::from),
            white_balance: self.white_balance.map(f32::from),
            dither: self.dither == Some(true),
            false_color: self.false_color == Some(true),
            outlines: self.outlines == Some(true),
            mix: mix
                .map(|(name, factor)| (name.text.clone(), factor.0))
                .collect(),
        }
    }

    /// `None` for the default.
    pub fn write(look: &SceneLook) -> Option<Self> {
        let mix = look
            .mix
            .iter()
            .map(|(name, factor)| (name.into(), Radiance(*factor)));
        let written = Self {
            compensation: (look.compensation != 0.0).then_some(look.compensation.into()),
            tone_map: Some(look.tone_map).filter(|it| *it != Default::default()),
            denoise: look.denoise,
            denoiser: look.denoiser,
            bloom: (look.bloom > 0.0).then_some(look.bloom.into()),
            white_balance: look.white_balance.map(Into::into),
            dither: look.dither.then_some(true),
            false_color: look.false_color.then_some(true),
            outlines: look.outlines.then_some(true),
            mix: (!look.mix.is_empty()).then(|| Named(mix.collect())),
        };
        (written != Self::default()).then_some(written)
    }
}

impl schema::Background {
    pub fn read(&self, source: &SourceText, assembly: &Assembly) -> Result<Background> {
        Ok(match self {
            Self::Color(color) => Background::Color(color.0),
            Self::Gradient(it) => Background::Gradient {
                top: it.top.0,
                bottom: it.bottom.0,
            },
            Self::Blurred(it) => Background::Blurred(it.angle.map_or(10.0, f32::from)),
            Self::Picture(it) => {
                let file = source.resolve(&it.file);
                let read = || {
                    assembly
                        .context
                        .image(&file)
                        .map_err(|e| source.at(&it.file, e))
                };
                Background::Picture {
                    image: assembly.origin.cache.image(&ImageSource::of(&file), read)?,
                    strength: it.strength.map_or(1.0, f32::from),
                    file,
                }
            }
        })
    }

    /// `name_of` names the file of a picture.
    pub fn write(
        background: &Background,
        name_of: &dyn Fn(&Path, &Arc<Image>) -> Result<Text>,
    ) -> Result<Self> {
        Ok(match background {
            Background::Color(color) => Self::Color((*color).into()),
            &Background::Gradient { top, bottom } => Self::Gradient(schema::Gradient {
                top: top.into(),
                bottom: bottom.into(),
            }),
            &Background::Blurred(angle) => Self::Blurred(schema::Blurred {
                angle: Some(angle.into()),
            }),
            Background::Picture {
                image,
                file,
                strength,
            } => Self::Picture(schema::Picture {
                file: name_of(file, image)?,
                strength: (*strength != 1.0).then_some((*strength).into()),
            }),
        })
    }
}
