//! `claro render`: a picture or a video, without a window.

mod animation;
mod args;
mod cameras;
mod identity;
mod run;
mod subject;

use animation::timeline;
pub use args::{Args, Product};
use identity::Identity;
pub use subject::Subject;

use super::terminal::Terminal;
use super::{Exit, Result};
use crate::output;
use run::Run;

pub fn run(args: &Args, matches: &clap::ArgMatches, terminal: &Terminal) -> Result<()> {
    args.check()?;
    args.outputs().try_for_each(output::check)?;
    let (mut run, others) = Run::start(args, matches, terminal)?;
    let outcome = product(&mut run).and_then(|()| {
        others
            .iter()
            .flat_map(|(loaded, all)| all.iter().map(move |it| (loaded, it)))
            .try_for_each(|(loaded, args)| {
                run.subject = Subject::new(args, matches, &args.reopen(loaded)?)?;
                run.cameras.0 += 1;
                product(&mut run)
            })
    });
    let stats = run.save_stats();
    outcome.and(stats)
}

fn product(run: &mut Run) -> Result<()> {
    match run.subject.product {
        Product::Picture => picture(run),
        Product::Frames => animation::frames(run),
        Product::Video => animation::video(run),
    }
}

fn picture(run: &mut Run) -> Result<()> {
    let args = &*run.subject.args.clone();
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
