//! `claro render`: a picture or a video, without a window.

mod animation;
mod args;
mod identity;
mod run;

pub use animation::timeline;
pub use args::{Args, Product};
pub use identity::Identity;

use super::terminal::Terminal;
use super::{Exit, Result};
use crate::output;
use run::Run;

pub fn run(args: &Args, matches: &clap::ArgMatches, terminal: &Terminal) -> Result<()> {
    args.check()?;
    args.outputs().try_for_each(output::check)?;
    let mut run = Run::start(args, matches, terminal)?;
    let outcome = match run.product {
        Product::Picture => picture(&mut run),
        Product::Frames => animation::frames(&mut run),
        Product::Video => animation::video(&mut run),
    };
    let stats = run.save_stats();
    outcome.and(stats)
}

fn picture(run: &mut Run) -> Result<()> {
    let args = &*run.args.clone();
    let frame = args.motion.frame_range.as_ref().map(|range| *range.start());
    let tiled = run.render(
        frame,
        args.long.checkpoint.clone(),
        &run.terminal.bar(),
        (0, 1),
    )?;
    if tiled.is_empty() {
        return Err(
            Exit::Interrupted("stopped before the first sample; nothing was saved".into()).into(),
        );
    }
    let (spp, cut_short) = (tiled.mean_count().round(), run.was_cut_short(&tiled)?);
    run.save(&args.output, frame, tiled)?;
    let saved = format!(
        "saved {}: {spp} samples a pixel{}",
        args.output.display(),
        run.pace()
    );
    if cut_short {
        return Err(Exit::Interrupted(format!("stopped early, and {saved}")).into());
    }
    log::info!("{saved}");
    Ok(())
}
