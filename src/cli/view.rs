//! `claro [SCENE]`: the window.

use super::shared::{DEFAULT_SIZE, SharedArgs};
use super::terminal::Terminal;
use super::{Result, render, usage, values};
use crate::app::{self, EditorOptions, ExitStats, JobProduct, JobProgress, RenderJob, RunOptions};
use crate::display::Interop;
use crate::output::{self, Format};
use serde_json::json;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// In a smaller window the panels would leave little for the picture, so they wait for Tab.
const SMALLEST_WITH_PANELS: [u32; 2] = [600, 400];
/// No OpenGL draws a larger window, and X11 would wrap the number around.
const LONGEST_SIDE: u32 = 16_384;

const ROUTES: &[(&str, Interop)] = &[
    ("auto", Interop::Auto),
    ("shared", Interop::Shared),
    ("copy", Interop::Copy),
];

#[derive(clap::Args)]
#[group(id = "window")]
pub struct Args {
    /// How pictures reach the window; `shared` fails rather than falls back
    #[arg(long, value_name = "HOW", default_value = "auto", value_parser = values::one_of(ROUTES))]
    interop: Interop,
    /// Draw this many frames, converged or not, then exit
    #[arg(long, value_name = "N", value_parser = values::positive())]
    frames: Option<u32>,
    /// At exit, save the window's pixels as OpenGL drew them
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Start with the panels hidden; Tab shows them
    #[arg(long)]
    no_ui: bool,
    /// Keep the camera swinging about its target, to measure the frame rate in motion
    #[arg(long)]
    orbit: bool,
    #[command(flatten)]
    shared: SharedArgs,
}

pub fn run(args: &Args, started: Instant) -> Result<()> {
    let shared = &args.shared;
    let size @ [width, height] = shared.size.unwrap_or(DEFAULT_SIZE);
    if width.max(height) > LONGEST_SIDE {
        return Err(usage(format!(
            "a window has at most {LONGEST_SIDE} pixels a side. `claro render` makes larger pictures"
        )));
    }
    if let Some(path) = &args.screenshot
        && !matches!(Format::of(path), Ok(Format::Png | Format::Jpeg))
    {
        return Err(usage(format!(
            "the screenshot {} must end in .png or .jpg",
            path.display()
        )));
    }
    let outputs = || {
        args.screenshot
            .iter()
            .chain(&shared.stats)
            .map(PathBuf::as_path)
    };
    values::distinct(&shared.path, outputs())?;
    outputs().try_for_each(output::check)?;
    let look = shared.look.clone();
    let options = EditorOptions {
        scene: shared.path.clone(),
        import: shared.scene.options(shared.asked().aspect()),
        settings: shared.settings(size),
        size_in_pixels: shared.size.is_some(),
        asked: shared.asked(),
        look_for: Box::new(move |scene| look.over(scene.look(), None).look(scene.exposure(), true)),
        is_interactive: args.frames.is_none(),
        panels: !args.no_ui
            && width >= SMALLEST_WITH_PANELS[0]
            && height >= SMALLEST_WITH_PANELS[1],
    };
    let mut inherited = vec![format!("--seed={}", options.settings.seed)];
    inherited.extend(shared.device.iter().map(|it| format!("--device={it}")));
    let run_options = RunOptions {
        render: Arc::new(move |job, progress| render_job(job, progress, &inherited)),
        device: shared.device.clone(),
        interop: args.interop,
        spp: shared.spp,
        frames: args.frames.map(u64::from),
        orbit: args.orbit,
        screenshot: args.screenshot.is_some(),
        oidn: shared.look.oidn()?,
    };
    let report = app::run(options, run_options)?;
    values::distinct(&report.inputs, outputs())?;
    if let Some(path) = &shared.stats {
        output::write_json(path, &stats(&report, started))?;
    }
    if let Some(path) = &args.screenshot {
        let pixels = report
            .screenshot
            .ok_or("there is no screenshot: the window was minimised")?;
        output::write_pixels(path, report.size, &pixels)?;
    }
    Ok(())
}

/// Runs `claro render` for the window's dialog, with these flags of the window's own.
fn render_job(job: &RenderJob, progress: &Arc<JobProgress>, inherited: &[String]) -> Result<()> {
    let mut words: Vec<OsString> = ["render", "--overwrite"].map(Into::into).into();
    let flags = match job.product {
        JobProduct::Still(frame) => frame.map(|it| format!("--frame-range={it}")),
        JobProduct::EveryCamera => Some("--camera=all".into()),
        JobProduct::Turntable => Some("--turntable".into()),
        JobProduct::Animation(frames) => Some(format!("--frames={frames}")),
    };
    let switches = [
        (job.sixteen_bits, "--bit-depth=16"),
        (job.passes, "--passes"),
        (job.passes, "--light-groups"),
        (job.video_alpha, "--video-alpha"),
    ];
    words.extend(
        flags
            .into_iter()
            .chain(inherited.iter().cloned())
            .map(Into::into),
    );
    words.extend(job.uses_oidn.then(|| "--denoise=oidn".into()));
    words.extend(switches.into_iter().filter(|it| it.0).map(|it| it.1.into()));
    words.push(format!("--fps={}", job.fps).into());
    let mut output = OsString::from("--output=");
    output.push(&job.output);
    words.extend([output, "--".into(), job.scene.clone().into()]);
    let command = <render::Args as clap::Args>::augment_args(clap::Command::new("render"));
    let matches = command.try_get_matches_from(words)?;
    let watcher = progress.clone();
    let terminal = Terminal::watched(
        Arc::new(move |share, what| watcher.report(share, what)),
        progress.cancelled.clone(),
    );
    render::run(
        &clap::FromArgMatches::from_arg_matches(&matches)?,
        &matches,
        &terminal,
    )
}

fn stats(report: &ExitStats, started: Instant) -> serde_json::Value {
    json!({
        "device": report.device,
        "interop": report.interop,
        "size": report.size,
        "traced_size": report.traced_size,
        "spp": report.spp,
        "frames": report.frames,
        "frames_per_second": report.frames_per_second,
        "samples_per_second": report.samples_per_second,
        "first_image_seconds": report.first_image.map(|at| (at - started).as_secs_f64()),
        "copy_seconds": report.copy_time.as_ref().map(Duration::as_secs_f64),
        "edit_seconds": report.edits.iter().map(Duration::as_secs_f64).collect::<Vec<_>>(),
        "peak_memory_bytes": report.peak_memory,
    })
}
