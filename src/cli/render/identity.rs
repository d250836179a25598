//! What makes two renders the same: the fingerprint of their samples, and the stamp of a finished frame.

use super::Args;
use crate::cli::look::LookArgs;
use crate::cli::scene_args::SceneArgs;
use crate::cli::{Result, shared, values};
use crate::load::Loaded;
use crate::output::{self, Fingerprint, Format, Stamp};
use crate::scene::EnvironmentSource;
use crate::session::Timeline;
use clap::ArgMatches;
use std::path::Path;

/// The key that marks frames whose camera has backed off to keep an animation in view.
pub const FRAMING: &str = "framing";

#[derive(Clone)]
pub struct Identity {
    /// The scene's files, and the flags that change a sample.
    pub samples: Fingerprint,
    /// The flags of the look that the output takes.
    look: Vec<(String, String)>,
}

impl Identity {
    pub fn new(args: &Args, matches: &ArgMatches, loaded: &Loaded) -> Result<Self> {
        let map = match &args.shared.scene.environment {
            Some(EnvironmentSource::File(path)) => Some(path.as_path()),
            _ => None,
        };
        let files = Fingerprint::of_files(&loaded.files, [loaded.path(), map])?;
        let all = shared::fingerprint(files, &args.settings());
        let flags = values::typed::<SceneArgs>(matches).into_iter();
        let samples = flags.fold(all, |all, (name, value)| match value.unwrap_or_default() {
            // Its contents are in the hash already, and its path may differ between machines.
            path if name == "environment" && map.is_some_and(|file| file == path) => {
                all.with(&name, "a file")
            }
            _ if name == "camera" => all.with(&name, &args.shared.scene.camera),
            text => all.with_another(&name, text.to_string_lossy()),
        });
        let is_raw = Format::of(&args.output)?.holds_radiance();
        let look = values::typed::<LookArgs>(matches)
            .into_iter()
            .filter(|(name, _)| {
                !is_raw || ["denoise", "mix", "bit-depth", "compression"].contains(&name.as_str())
            });
        let look =
            look.map(|(name, value)| (name, value.unwrap_or_default().to_string_lossy().into()));
        Ok(Self {
            samples,
            look: look.collect(),
        })
    }

    /// Of a frame, or with `None` of the scene at rest.
    pub fn fingerprint(&self, timeline: &Timeline, frame: Option<u32>) -> Fingerprint {
        let all = self
            .samples
            .clone()
            .with("frame", frame.map(|frame| timeline.moment(frame)));
        all.with(FRAMING, frame.is_some() && timeline.frames_motion())
    }

    pub fn stamp(&self, args: &Args, timeline: &Timeline, frame: u32) -> Result<Stamp> {
        let all = (self.fingerprint(timeline, Some(frame)))
            .with("samples", args.samples()?)
            .with("time", args.time)
            .with("layers", args.layers)
            .with("passes", args.passes)
            .with("light-groups", args.light_groups);
        Ok(Stamp::of(
            &self
                .look
                .iter()
                .fold(all, |all, (name, value)| all.with_another(name, value)),
        ))
    }

    /// Whether a frame's file is there. One of another render is neither taken nor replaced unasked.
    pub fn is_done(
        &self,
        args: &Args,
        timeline: &Timeline,
        frame: u32,
        path: &Path,
    ) -> Result<bool> {
        if args.motion.overwrite || !path.exists() {
            return Ok(false);
        } else if self.stamp(args, timeline, frame)?.is_in(path) {
            return Ok(true);
        }
        // An EXR from before there were stamps has a fingerprint without names, and says what it holds.
        let samples = args.samples()?;
        let is_the_same = |part: output::Part| {
            !part.render.has_names()
                && part
                    .render
                    .difference(&self.fingerprint(timeline, Some(frame)))
                    .is_none()
                && part.samples.ranges() == [samples]
                && !args.shared.look.denoises()
                && output::read_radiance(path).is_ok_and(|it| it.content == args.content())
        };
        match output::read_part(path).ok().flatten().is_some_and(is_the_same) {
            true => Ok(true),
            false => Err(format!(
                "{} is there already, and is not of this scene and these settings. Delete such frames, \
                 choose another name, or add --overwrite",
                path.display()
            )
            .into()),
        }
    }
}
