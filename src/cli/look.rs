//! The flags that turn radiance into pixels.

use super::{Result, usage, values};
use crate::output::{Compression, Encoding, Format, PictureWriter, Video};
use crate::post::{Aov, Denoiser, Look, Oidn, ToneMap};
use crate::scene::SceneLook;
use glam::Vec3;
use std::path::Path;
use std::sync::Arc;

const DEPTHS: &[(&str, u32)] = &[("8", 8), ("16", 16), ("32", 32)];

const COMPRESSIONS: &[(&str, Compression)] = &[
    ("none", Compression::Uncompressed),
    ("zip", Compression::ZIP16),
    ("piz", Compression::PIZ),
    ("dwaa", Compression::DWAA(None)),
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Denoise {
    Off,
    Fast,
    Neural,
    Oidn,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Look (EXR and HDR take only --denoise and --mix) and encoding")]
pub struct LookArgs {
    /// `neural` is cleaner than `fast`, and slower. `oidn` is Intel Open Image Denoise, for saved pictures [default: the scene's; or in the window the best that fits a frame, else off]
    #[arg(long, value_name = "HOW")]
    pub denoise: Option<Denoise>,
    /// Stops of exposure [default: the scene's, or else taken from the picture]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = values::within(-64.0..=64.0))]
    exposure: Option<f32>,
    /// Take the exposure from the picture, and add --exposure to it
    #[arg(long)]
    auto_exposure: bool,
    /// How bright light is brought into the screen's range [default: neutral]
    #[arg(long, value_name = "NAME", value_parser = values::one_of(ToneMap::NAMES))]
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
    #[arg(long, value_name = "LAYER", value_parser = values::one_of(Aov::NAMES))]
    view: Option<Aov>,
    /// Multiply a light group, such as key=2 or sky=0.5,0.6,1. Repeat it for more
    #[arg(long, value_name = "GROUP=FACTOR", value_parser = factor)]
    mix: Vec<(String, Vec3)>,
    /// 16 gives a PNG finer steps, and an EXR half floats [default: 8, or 32 in an EXR]
    #[arg(long, value_name = "BITS", value_parser = values::one_of(DEPTHS))]
    bit_depth: Option<u32>,
    /// How an EXR is packed. Only dwaa loses anything [default: piz for half floats, else none]
    #[arg(long, value_name = "NAME", value_parser = values::one_of(COMPRESSIONS))]
    compression: Option<Compression>,
    /// Keep what is transparent so in a .mov, .webm or .mkv
    #[arg(long)]
    pub video_alpha: bool,
    /// What counts where no flag is given.
    #[arg(skip)]
    scene: SceneLook,
}

fn factor(text: &str) -> std::result::Result<(String, Vec3), &'static str> {
    let expected = "expected a light group and a factor from 0 up, such as key=2 or sky=0.5,0.6,1";
    let (name, numbers) = text.rsplit_once('=').ok_or(expected)?;
    let number = |it: &str| it.trim().parse().ok().filter(|x| (0.0..=1e12).contains(x));
    match numbers
        .split(',')
        .map(number)
        .collect::<Option<Vec<f32>>>()
        .as_deref()
    {
        Some(&[grey]) => Ok((name.into(), Vec3::splat(grey))),
        Some(&[r, g, b]) => Ok((name.into(), Vec3::new(r, g, b))),
        _ => Err(expected),
    }
}

impl LookArgs {
    /// With a scene's look under the flags, unless the output holds light as it was traced.
    pub fn over(&self, scene: &SceneLook, output: Option<&Path>) -> Self {
        let is_raw = output.is_some_and(|it| Format::of(it).is_ok_and(Format::holds_radiance));
        Self {
            scene: if is_raw {
                SceneLook::default()
            } else {
                scene.clone()
            },
            ..self.clone()
        }
    }

    /// The look for a scene that asks for this exposure, where denoising is the default
    /// or is not.
    pub fn look(&self, scene_exposure: Option<f32>, denoises_by_default: bool) -> Look {
        let own = Look::of_scene(
            scene_exposure.filter(|_| !self.auto_exposure),
            &self.scene,
            denoises_by_default,
        );
        Look {
            exposure: self.exposure.unwrap_or(own.exposure),
            auto_exposure: self.auto_exposure || own.auto_exposure && self.exposure.is_none(),
            tone_map: self.tone_map.unwrap_or(own.tone_map),
            denoise: match self.denoise {
                Some(Denoise::Off) => false,
                Some(Denoise::Fast | Denoise::Neural) => true,
                Some(Denoise::Oidn) => denoises_by_default,
                None => own.denoise,
            },
            denoiser: match self.denoise {
                Some(Denoise::Fast) => Some(Denoiser::Fast),
                Some(Denoise::Neural) => Some(Denoiser::Neural),
                _ => own.denoiser,
            },
            bloom: self.bloom.unwrap_or(own.bloom),
            white_balance: self.white_balance.or(own.white_balance),
            dither: self.dither || own.dither,
            false_color: self.false_color || own.false_color,
            outlines: self.outlines || own.outlines,
            view: self.view.unwrap_or(own.view),
            mix: own
                .mix
                .clone()
                .into_iter()
                .chain(self.mix.clone())
                .collect(),
            ..own
        }
    }

    /// Refuses a flag that names none of the light groups of `source`.
    pub fn check_mix(&self, groups: &[String], source: &Path) -> Result<()> {
        let (source, known) = (source.display(), groups.iter().map(String::as_str));
        match self.mix.iter().find(|it| !groups.contains(&it.0)) {
            Some(_) if groups.is_empty() => Err(format!(
                "{source} has no light groups to mix. Render it with --light-groups"
            )
            .into()),
            Some((name, _)) => Err(format!(
                "{source}: {}",
                crate::scene::error::unknown("light group", name, known)
            )
            .into()),
            None => Ok(()),
        }
    }

    pub fn mixes(&self) -> bool {
        !self.look(None, false).mix.is_empty()
    }

    /// Refuses what the output cannot hold.
    pub fn encoding(&self, output: &Path) -> Result<Encoding> {
        let (format, name) = (Format::of(output)?, output.display());
        let depths: &[u32] = match format {
            Format::Exr => &[16, 32],
            Format::Png => &[8, 16],
            _ => &[8],
        };
        if let Some(bits) = self.bit_depth.filter(|it| !depths.contains(it)) {
            return Err(usage(format!(
                "{name} cannot hold {bits} bits: a PNG has 8 or 16, and an EXR 16 or 32"
            )));
        } else if self.compression.is_some() && format != Format::Exr {
            return Err(usage(format!(
                "--compression is for an EXR, and not for {name}"
            )));
        } else if self.video_alpha && format == Format::Video {
            Video::codec(output, true)?;
        }
        Ok(Encoding {
            sixteen_bits: self.bit_depth == Some(16),
            compression: self.compression,
        })
    }

    /// `exposure` is the scene's. It fails now if a denoiser would be missing later.
    pub fn writer(&self, exposure: Option<f32>, output: &Path) -> Result<PictureWriter> {
        if self.changes_look() && Format::of(output)?.holds_radiance() {
            let output = output.display();
            log::warn!(
                "{output} holds light as it was traced: of the look, it takes only --denoise and --mix"
            );
        }
        Ok(PictureWriter {
            look: self.look(exposure, false),
            encoding: self.encoding(output)?,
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

    /// Whether it asks for more than a denoiser and a mix, which is all that radiance can be given.
    pub fn changes_look(&self) -> bool {
        let plain = Look {
            denoise: false,
            denoiser: None,
            mix: Default::default(),
            ..self.look(Some(0.0), false)
        };
        plain != Look::default()
    }

    /// Whether it draws on more than the colour.
    pub fn uses_aovs(&self) -> bool {
        self.denoises() || self.look(None, false).uses_aovs()
    }
}
