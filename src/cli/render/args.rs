//! The flags of `claro render`, which `claro farm` takes too, and what they ask for together.

use crate::cli::shared::{DEFAULT_SIZE, SharedArgs};
use crate::cli::{Result, usage, values};
use crate::output::{self, Content, Format};
use crate::render::{Region, Settings};
use crate::scene::Scene;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Eleven hours at 24 frames a second.
const MOST_FRAMES: u32 = 1_000_000;

#[derive(Clone, clap::Args)]
#[group(id = "render")]
pub struct Args {
    /// A picture (.exr, .hdr, .png, .jpg), numbered frames (frame_####.png) or a video (.mp4, .mov, .mkv, .webm)
    #[arg(short, long, value_name = "FILE", value_parser = values::output())]
    pub output: PathBuf,
    /// Stop each picture after this long, such as 30s; with --spp, at whichever comes first
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    pub time: Option<Duration>,
    /// Render only this part of the picture: its size, then its left and top edges
    #[arg(long, value_name = "WxH+X+Y", value_parser = values::region)]
    pub region: Option<Region>,
    /// Add alpha, depth, albedo, normal, object id, direct and indirect light and sample count to an EXR
    #[arg(long)]
    pub layers: bool,
    /// Add the layers, and diffuse, specular, transmitted and emitted light, position, motion and Cryptomatte
    #[arg(long)]
    pub passes: bool,
    /// Add the layers, and the light of each lamp and of the environment, for `claro post --mix`
    #[arg(long)]
    pub light_groups: bool,
    #[command(flatten)]
    pub shared: SharedArgs,
    #[command(flatten)]
    pub long: LongArgs,
    #[command(flatten)]
    pub motion: AnimationArgs,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Long renders")]
pub struct LongArgs {
    /// Begin at this sample, to make a part for `claro merge`
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub first_sample: u32,
    /// Save the sums in this file as the render goes, and resume from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = values::duration)]
    pub checkpoint_every: Duration,
    /// Trace at most this many rows at once, to use less device memory
    #[arg(long, value_name = "N", value_parser = values::positive())]
    pub tile_rows: Option<u32>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Animation")]
pub struct AnimationArgs {
    /// Circle the camera once around its target
    #[arg(long)]
    pub turntable: bool,
    /// The video's length [default: the animation's, or 5 seconds for a turntable]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    pub frames: Option<u32>,
    /// Render only these frames, or this one. The first is 1
    #[arg(long, value_name = "FIRST-LAST", value_parser = frame_range)]
    pub frame_range: Option<RangeInclusive<u32>>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 24.0, value_parser = values::within(0.01..=1000.0))]
    pub fps: f32,
    /// Blur the camera's motion over this share of a frame; cinema cameras use 0.5
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = values::within(0.0..=1.0))]
    pub shutter: f32,
    /// Render frames again even if their files exist
    #[arg(long)]
    pub overwrite: bool,
}

fn frame_range(text: &str) -> std::result::Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last @ ..=MOST_FRAMES)) if first <= last => Ok(first..=last),
        _ => Err(format!(
            "expected frames from 1 to {MOST_FRAMES}, such as 25-48 or 7"
        )),
    }
}

/// What the output's name asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Picture,
    Frames,
    Video,
}

impl Args {
    pub fn size(&self) -> [u32; 2] {
        self.shared.size.unwrap_or(DEFAULT_SIZE)
    }

    pub fn aspect(&self) -> f32 {
        self.size()[0] as f32 / self.size()[1] as f32
    }

    pub fn has_layers(&self) -> bool {
        self.layers || self.passes || self.light_groups
    }

    pub fn content(&self) -> Content {
        Content::of(self.has_layers(), self.shared.sampling.transparent)
    }

    pub fn settings(&self) -> Settings {
        Settings {
            region: self.region,
            passes: self.passes,
            light_groups: self.light_groups || self.shared.look.mixes(),
            aovs: self.content() > Content::Color || self.shared.look.uses_aovs(),
            ..self.shared.settings(self.size())
        }
    }

    /// With what the scene's file says, where no flag does.
    pub fn for_scene(&self, scene: &Scene) -> Result<Self> {
        let (mut args, file) = (self.clone(), scene.render_defaults());
        let shared = &mut args.shared;
        let size = *shared.size.get_or_insert(file.size.unwrap_or(DEFAULT_SIZE));
        let in_file = |cause| {
            format!(
                "{}: {cause}",
                self.shared.path.clone().unwrap_or_default().display()
            )
        };
        output::check_size(size.map(u64::from)).map_err(in_file)?;
        if self.time.is_none() && shared.sampling.noise.is_none() {
            shared.spp = shared.spp.or(file.samples);
        }
        shared.sampling = shared.sampling.or(file);
        shared.look = shared.look.over(scene.look(), Some(&self.output));
        args.check().map(|()| args)
    }

    /// Refuses flags that do not go together.
    pub fn check(&self) -> Result<()> {
        let [width, height] = self.size();
        let sticks_out =
            |it: Region| it.origin[0] + it.size[0] > width || it.origin[1] + it.size[1] > height;
        if self.shared.size.is_some() && self.region.is_some_and(sticks_out) {
            return Err(usage(format!(
                "--region does not lie within the picture, which is {width}x{height}"
            )));
        }
        let objection = self
            .shared
            .look
            .encoding(&self.output)?
            .objection_to_passes();
        if let Some(reason) = objection.filter(|_| self.passes) {
            return Err(usage(format!("{} {reason}", self.output.display())));
        }
        if self.has_layers() && Format::of(&self.output)? != Format::Exr {
            return Err(usage(
                "only an EXR holds --layers, --passes and --light-groups. --view shows one of them in a PNG",
            ));
        }
        self.samples()?;
        self.product(false).map(drop)
    }

    pub fn samples(&self) -> Result<Range<u32>> {
        let first = self.long.first_sample;
        let end = match (self.shared.spp, self.time) {
            (None, Some(_)) => Some(u32::MAX),
            (None, None) if self.shared.sampling.noise.is_some() => {
                first.checked_add(Settings::MOST_ADAPTIVE_SAMPLES)
            }
            (spp, _) => first.checked_add(spp.unwrap_or(Settings::USUAL_SAMPLES)),
        };
        let too_far = || {
            usage(format!(
                "--first-sample and --spp go past sample {}",
                u32::MAX - 1
            ))
        };
        Ok(first..end.filter(|&end| end > first).ok_or_else(too_far)?)
    }

    /// `moves` says whether the scene is animated.
    pub fn product(&self, moves: bool) -> Result<Product> {
        let format = Format::of(&self.output)?;
        let AnimationArgs {
            turntable,
            frames,
            frame_range,
            ..
        } = &self.motion;
        let is_film = *turntable || frames.is_some() || frame_range.is_some();
        let one_frame = frame_range.as_ref().is_some_and(|r| r.start() == r.end());
        match (format, output::placeholders(&self.output)) {
            (Format::Video, _) if self.long.checkpoint.is_some() => Err(usage(
                "a video cannot be resumed. Save frames with -o frame_####.png, then join them with `claro merge`",
            )),
            (Format::Video, _) => Ok(Product::Video),
            (_, 2..) => Ok(Product::Frames),
            (_, 1) if (is_film || moves) && output::is_numbered(&self.output) => {
                Ok(Product::Frames)
            }
            _ if is_film && !one_frame => Err(usage(
                "several frames need -o frame_####.png or -o video.mp4; or choose one with --frame-range N",
            )),
            _ => Ok(Product::Picture),
        }
    }

    /// The files that are named for writing.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        let others = [&self.long.checkpoint, &self.shared.stats]
            .into_iter()
            .flatten();
        [&self.output]
            .into_iter()
            .chain(others)
            .map(PathBuf::as_path)
    }
}
