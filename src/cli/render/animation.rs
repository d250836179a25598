//! Rendering frame after frame, into numbered files or into a video.

use super::{Args, Run};
use crate::cli::{Exit, Result, usage};
use crate::load::Loaded;
use crate::output::{self, Format, Video};
use crate::render::Settings;
use crate::session::{Task, Timeline};
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;

/// The small picture that a video's exposure is taken from.
const METER_SIDE: u32 = 160;
const METER_SPP: u32 = 16;

pub fn timeline(args: &Args, loaded: Loaded) -> Timeline {
    let motion = &args.motion;
    let mut timeline = Timeline::new(loaded, motion.fps, motion.shutter, motion.frames);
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
}

pub fn frames(run: &mut Run) -> Result<()> {
    let args = run.args;
    let path = |frame| output::numbered(&args.output, frame);
    let all = args.frames(&run.timeline)?;
    let is_finished = |frame: &u32| !args.motion.overwrite && path(*frame).exists();
    let (finished, wanted): (Vec<_>, Vec<_>) = all.partition(is_finished);
    if !finished.is_empty() {
        log::info!(
            "skipping {} frames that exist; --overwrite renders them again",
            finished.len()
        );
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
    let args = run.args;
    let frames = args.frames(&run.timeline)?;
    let mut video = Video::start(
        &args.output,
        args.region.map_or(args.size(), |it| it.size),
        args.motion.fps,
    )?;
    fix_exposure(run)?;
    let (bar, count, mut done) = (run.terminal.bar(), frames.clone().count(), 0);
    let mut add = |frame| -> Result<()> {
        let tiled = run.render(Some(frame), None, &bar, (done, count))?;
        if run.was_cut_short(&tiled)? {
            return Err(Exit::Interrupted(format!("stopped in frame {frame}")).into());
        }
        let (device, radiance) = (run.pool.device()?, run.radiance(Some(frame), tiled));
        video.add(&run.writer.pixels(&device, radiance.picture)?)?;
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
    let args = run.args;
    if !run.writer.look.auto_exposure {
        return Ok(());
    }
    let [width, height] = args.size();
    let size = args
        .size()
        .map(|side| (side * METER_SIDE).div_ceil(width.max(height)));
    let task = Task {
        request: run.timeline.request(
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
    let look = &mut run.writer.look;
    look.exposure += crate::post::auto_exposure(&run.pool.device()?, &tiled.into_picture())?;
    look.auto_exposure = false;
    Ok(())
}
