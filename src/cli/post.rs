//! `claro post`: the window's chain of image operations, on a saved picture.

use super::finish::FinishArgs;
use super::{Result, usage, values};
use crate::output::{self, Format};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// An EXR, best one from `claro render --layers`
    #[arg(value_name = "IN.exr")]
    input: PathBuf,
    /// A picture (.png, .jpg, .exr, .hdr)
    #[arg(short, long, value_name = "FILE", value_parser = values::output())]
    output: PathBuf,
    #[command(flatten)]
    finish: FinishArgs,
}

pub fn run(args: &Args) -> Result<()> {
    if Format::of(&args.output)? == Format::Video {
        return Err(usage(
            "`claro post` makes one picture; `claro merge` joins frames into a video",
        ));
    }
    values::distinct([&args.input], [args.output.as_path()])?;
    output::check(&args.output)?;
    args.finish.save(
        &args.output,
        output::read_radiance(&args.input)?,
        &args.input,
    )?;
    log::info!("saved {}", args.output.display());
    Ok(())
}
