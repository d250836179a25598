//! Rendering frame after frame, into numbered files or into a video.

use super::identity::FRAMING;
use super::{Args, Product, Run};
use crate::cli::{Exit, Result, usage};
use crate::load::Loaded;
use crate::output::{self, Format, Video};
use crate::render::Settings;
use crate::session::{Task, Timeline};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

/// The small picture that a video's exposure is taken from.
const METER_SIDE: u32 = 160;
const METER_SPP: u32 = 16;

pub fn timeline(args: &Args, product: Product, loaded: Loaded) -> Timeline {
    let motion = &args.motion;
    let mut timeline = Timeline::new(loaded, motion.fps, motion.shutter, motion.frames);
    if product != Product::Picture || motion.frame_range.is_some() {
        // A checkpoint from before motion was framed goes on as it began.
        let checkpoints = args.checkpoints(product, &timeline).into_iter();
        let mut renders = checkpoints.filter_map(|it| output::checkpoint::render_of(&it));
        if !renders.any(|it| !it.has(FRAMING)) {
            timeline.frame_motion(args.aspect());
        }
    }
    if motion.turntable {
        timeline.turn(args.aspect());
    }
    timeline
}

impl Args {
    /// The frames to render.
    pub fn frames(&self, timeline: &Timeline) -> Result<RangeInclusive<u32>> {
        let all = timeline.length().map(|length| 1..=length);
        let frames = self.motion.frame_range.clone().or(all);
        frames.ok_or_else(|| {
            usage("nothing in this scene moves. Add --turntable, or name a single picture")
        })
    }

    fn checkpoints(&self, product: Product, timeline: &Timeline) -> Vec<PathBuf> {
        let frames = self.frames(timeline).into_iter().flatten();
        match (&self.long.checkpoint, product) {
            (Some(path), Product::Frames) => frames.map(|it| output::numbered(path, it)).collect(),
            (path, _) => path.iter().cloned().collect(),
        }
    }

    /// Every file that is written.
    pub fn all_outputs(&self, product: Product, timeline: &Timeline) -> Result<Vec<PathBuf>> {
        let mut all = match product {
            Product::Frames => self
                .frames(timeline)?
                .map(|it| output::numbered(&self.output, it))
                .collect(),
            _ => vec![self.output.clone()],
        };
        all.extend(self.checkpoints(product, timeline));
        all.extend(self.shared.stats.clone());
        Ok(all)
    }
}

pub fn frames(run: &mut Run) -> Result<()> {
    let args = &*run.subject.args.clone();
    let path = |frame| output::numbered(&args.output, frame);
    let (mut finished, mut wanted) = (0, Vec::new());
    for frame in args.frames(&run.subject.timeline)? {
        match run
            .subject
            .identity
            .is_done(args, &run.subject.timeline, frame, &path(frame))?
        {
            true => finished += 1,
            false => wanted.push(frame),
        }
    }
    if finished > 0 {
        log::info!("skipping {finished} frames that exist; --overwrite renders them again");
    }
    if wanted.is_empty() {
        return Ok(());
    }
    if !Format::of(&args.output)?.holds_radiance() {
        fix_exposure(run)?;
    }
    let bar = run.terminal.bar();
    for (done, &frame) in wanted.iter().enumerate() {
        let checkpoint = args
            .long
            .checkpoint
            .as_ref()
            .map(|path| output::numbered(path, frame));
        checkpoint
            .iter()
            .chain([&path(frame)])
            .try_for_each(|path| output::check(path))?;
        let tiled = run.render(Some(frame), checkpoint.clone(), &bar, (done, wanted.len()))?;
        // A frame that exists counts as finished, so one that is cut short is not saved.
        if run.was_cut_short(&tiled)? {
            let message = format!("stopped in frame {frame}; the same command goes on from there");
            return Err(Exit::Interrupted(message).into());
        }
        run.save(&path(frame), Some(frame), tiled)?;
        let _ = checkpoint.map(std::fs::remove_file);
    }
    log::info!("saved {} frames{}", wanted.len(), run.pace());
    Ok(())
}

pub fn video(run: &mut Run) -> Result<()> {
    let args = &*run.subject.args.clone();
    let frames = args.frames(&run.subject.timeline)?;
    let mut video = Video::start(
        &args.output,
        args.region.map_or(args.size(), |it| it.size),
        args.motion.fps,
        args.shared.look.video_alpha,
    )?;
    fix_exposure(run)?;
    let (bar, count, mut done) = (run.terminal.bar(), frames.clone().count(), 0);
    let mut add = |frame| -> Result<()> {
        let tiled = run.render(Some(frame), None, &bar, (done, count))?;
        if run.was_cut_short(&tiled)? {
            return Err(Exit::Interrupted(format!("stopped in frame {frame}")).into());
        }
        let (device, radiance) = (run.pool.device()?, run.radiance(Some(frame), tiled)?);
        video.add(&run.subject.writer.pixels(&device, radiance.picture)?)?;
        done += 1;
        Ok(())
    };
    let outcome = frames.into_iter().try_for_each(&mut add);
    // Whatever ended it, the frames so far make a video.
    if done > 0 {
        video.finish()?;
        log::info!(
            "saved {}: {done} frames{}",
            args.output.display(),
            run.pace()
        );
    }
    outcome
}

/// Gives all frames the exposure of the video's first, whichever of them this run renders.
/// Each frame's own would flicker.
fn fix_exposure(run: &mut Run) -> Result<()> {
    let args = &*run.subject.args.clone();
    if !run.subject.writer.look.auto_exposure {
        return Ok(());
    }
    let [width, height] = args.size();
    let size = args
        .size()
        .map(|side| (side * METER_SIDE).div_ceil(width.max(height)));
    let task = Task {
        request: run.subject.timeline.request(
            Some(1),
            Settings {
                size,
                region: None,
                noise: None,
                ..args.settings()
            },
        ),
        samples: 0..METER_SPP,
        time: None,
        tile_rows: None,
        checkpoint: None,
    };
    let tiled = run
        .pool
        .render(&task, &mut |_| !run.interrupted.load(Relaxed))?;
    let look = &mut run.subject.writer.look;
    let mut picture = tiled.into_picture();
    picture.mix_lights(&look.mix);
    look.exposure += crate::post::auto_exposure(&run.pool.device()?, &picture)?;
    look.auto_exposure = false;
    Ok(())
}
