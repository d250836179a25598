//! `claro merge`: parts become one picture, or frames one video.

use super::finish::FinishArgs;
use super::terminal::Terminal;
use super::{Result, usage, values};
use crate::output::{self, Format, Parts, Video};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// EXR parts of one render; or, for a video, its PNG or JPEG frames in order
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// A picture (.exr, .hdr, .png, .jpg) or a video (.mp4, .mov, .mkv, .webm)
    #[arg(short, long, value_name = "FILE", value_parser = values::output())]
    output: PathBuf,
    /// Fail if samples are missing between the parts, or before them
    #[arg(long)]
    no_gaps: bool,
    /// A video's frames a second
    #[arg(long, value_name = "N", default_value_t = 24.0, value_parser = values::within(0.01..=1000.0))]
    fps: f32,
    #[command(flatten)]
    finish: FinishArgs,
}

pub fn run(args: &Args, terminal: &Terminal) -> Result<()> {
    values::distinct(&args.parts, [args.output.as_path()])?;
    output::check(&args.output)?;
    if Format::of(&args.output)? == Format::Video {
        return encode(args, terminal);
    }
    let parts = Parts::open(&args.parts)?;
    let gaps = parts.gaps();
    if gaps.count() > 0 {
        let message = format!("there is a gap: no part holds samples {gaps}");
        if args.no_gaps {
            return Err(message.into());
        }
        log::warn!("{message}");
    }
    args.finish
        .save(&args.output, parts.merge()?, &args.parts[0])?;
    let (path, spp) = (args.output.display(), parts.whole.samples.count());
    log::info!(
        "saved {path}: {spp} samples a pixel, from {} parts",
        args.parts.len()
    );
    Ok(())
}

fn encode(args: &Args, terminal: &Terminal) -> Result<()> {
    if let Some(path) = args
        .parts
        .iter()
        .find(|path| Format::of(path).is_ok_and(Format::holds_radiance))
    {
        return Err(usage(format!(
            "{} is not a PNG or a JPEG, as a video's frames must be",
            path.display()
        )));
    }
    let (size, _) = output::read_pixels(&args.parts[0])?;
    let mut video = Video::start(&args.output, size, args.fps, args.finish.look.video_alpha)?;
    let bar = terminal.bar();
    for (done, path) in args.parts.iter().enumerate() {
        bar.show(
            done as f64 / args.parts.len() as f64,
            path.display().to_string(),
        );
        let (its_size, pixels) = output::read_pixels(path)?;
        if its_size != size {
            return Err(format!("{} has another size than the first frame", path.display()).into());
        }
        video.add(&pixels)?;
    }
    video.finish()?;
    log::info!(
        "saved {}: {} frames",
        args.output.display(),
        args.parts.len()
    );
    Ok(())
}
