//! `claro [SCENE]`: the window.

use super::look::TONE_MAPS;
use super::shared::{DEFAULT_SIZE, SharedArgs};
use super::{Result, usage, values};
use crate::app::{self, EditorOptions, ExitStats, RunOptions};
use crate::display::Interop;
use crate::output::{self, Format};
use crate::post::Look;
use crate::render::Settings;
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// In a smaller window even folded panels would hide much of the picture, so they wait for Tab.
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
        look_for: Box::new(move |exposure| look.look(exposure, true)),
        flags_for,
        panels: !args.no_ui
            && width >= SMALLEST_WITH_PANELS[0]
            && height >= SMALLEST_WITH_PANELS[1],
    };
    let run_options = RunOptions {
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

/// Those that differ from the defaults.
fn flags_for(look: &Look, settings: &Settings) -> String {
    let valued = |name: &str, value: Option<f32>| value.map(|it| format!("--{name} {it}"));
    let switch = |name: &str, is_on: bool| is_on.then(|| format!("--{name}"));
    let tone_map = TONE_MAPS
        .iter()
        .find(|(_, it)| *it == look.tone_map && *it != Default::default());
    let bounces = Some(settings.max_bounces).filter(|it| *it != Settings::default().max_bounces);
    // A scene holds an exposure or meters one, but does not add the two.
    let added = Some(look.exposure).filter(|it| look.auto_exposure && *it != 0.0);
    let flags = [
        added.map(|it| format!("--auto-exposure --exposure {it}")),
        tone_map.map(|(name, _)| format!("--tone-map {name}")),
        valued("bloom", Some(look.bloom).filter(|it| *it > 0.0)),
        valued("white-balance", look.white_balance),
        switch("outlines", look.outlines),
        switch("false-color", look.false_color),
        switch("dither", look.dither),
        valued("max-bounces", bounces.map(|it| it as f32)),
        valued("clamp", settings.clamp),
        valued("noise", settings.noise),
        switch("cull", settings.cull),
        switch("caustics", settings.caustics),
        switch("transparent", settings.transparent),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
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
