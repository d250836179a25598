//! `claro render`: a picture or a film, without a window.

mod args;
mod film;
mod session;

pub use args::{Args, Product};
pub use film::timeline;
pub use session::fingerprint;

use super::terminal::Bar;
use super::{Exit, Result};
use crate::output;
use session::Session;

pub fn run(args: &Args, matches: &clap::ArgMatches) -> Result<()> {
    let product = args.check()?;
    args.outputs().try_for_each(output::check)?;
    let mut session = Session::start(args, matches)?;
    let outcome = match product {
        Product::Picture => picture(&mut session),
        Product::Frames => film::frames(&mut session),
        Product::Video => film::video(&mut session),
    };
    let stats = session.save_stats();
    outcome.and(stats)
}

fn picture(session: &mut Session) -> Result<()> {
    let args = session.args;
    let frame = args.film.frame_range.as_ref().map(|range| *range.start());
    let tally = session.render(frame, args.long.checkpoint.clone(), &Bar::new(), (0, 1))?;
    if tally.is_empty() {
        return Err(
            Exit::Interrupted("stopped before the first sample; nothing was saved".into()).into(),
        );
    }
    let (spp, cut_short) = (tally.mean_count().round(), session.was_cut_short(&tally)?);
    session.save(&args.output, frame, tally)?;
    let saved = format!(
        "saved {}: {spp} samples a pixel{}",
        args.output.display(),
        session.pace()
    );
    if cut_short {
        return Err(Exit::Interrupted(format!("stopped early, and {saved}")).into());
    }
    log::info!("{saved}");
    Ok(())
}
