//! Rendering one picture to its goal: rounds of samples, the time limit, and checkpoints.

use super::worker::{Adaptive, Order};
use super::{Crew, Result, Shot};
use crate::output::{Fingerprint, Tally, checkpoint};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often the time limit and the caller are consulted.
const TICK: Duration = Duration::from_millis(25);
const LONGEST_ROUND: Duration = Duration::from_secs(300);
const FEW_SAMPLES: usize = 64;

pub struct Task {
    pub shot: Shot,
    pub samples: Range<u32>,
    /// Ends it early, though not before every pixel has a sample. Start-up does not count.
    pub time: Option<Duration>,
    /// A limit on a tile's rows, beside the devices' own.
    pub tile_rows: Option<u32>,
    pub checkpoint: Option<Checkpoint>,
}

pub struct Checkpoint {
    pub path: PathBuf,
    pub every: Duration,
    pub render: Fingerprint,
}

pub struct Progress {
    /// From 0 to 1, by samples or by time, whichever is further.
    pub fraction: f64,
    /// The mean number of samples of a pixel.
    pub spp: f64,
    /// Samples of single pixels a second; `None` during start-up.
    pub rate: Option<f64>,
}

/// Hears of the progress, and says whether to go on.
pub type Watcher<'a> = &'a mut dyn FnMut(&Progress) -> bool;

/// A task under way.
struct Run<'a> {
    crew: &'a mut Crew,
    task: &'a Task,
    watcher: Watcher<'a>,
    tally: Tally,
    /// The samples of single pixels that were lacking at the start.
    lacked: u64,
    saved_at: Instant,
    unsaved: bool,
    stopping: bool,
}

impl Crew {
    /// Renders until the goal, the time limit or the watcher's word. Even after a failure, the
    /// checkpoint holds all that the devices delivered.
    pub fn render(&mut self, task: &Task, watcher: Watcher) -> Result<Tally> {
        let settings = &task.shot.settings;
        let region = settings.area();
        let tally = match &task.checkpoint {
            Some(saved) => checkpoint::load(&saved.path, &saved.render, region)?,
            None => Tally::new(region),
        };
        if let Some(saved) = task.checkpoint.as_ref().filter(|_| !tally.is_empty()) {
            log::info!(
                "resuming {} at {} samples",
                saved.path.display(),
                tally.spp()
            );
        }
        let mut rows = self.tile_rows(region.size[0], settings);
        if settings.noise.is_some() && self.members.len() > 1 {
            // Devices cannot share an adaptive tile, so there must be some to go round.
            rows = rows.min(region.size[1].div_ceil(4 * self.members.len() as u32));
        }
        let tally = tally.split(rows.min(task.tile_rows.unwrap_or(rows)));
        self.tracing_since = None;
        let mut run = Run {
            lacked: tally.lacks(&task.samples),
            crew: self,
            task,
            watcher,
            tally,
            saved_at: Instant::now(),
            unsaved: false,
            stopping: false,
        };
        let traced = run.trace();
        run.crew.busy += run.elapsed();
        run.crew.shared.update(|state| {
            state.board.clear();
            state.order = None;
        });
        // A picture is worth more than its checkpoint, so a failure here must not stop the caller.
        run.save();
        let kept = task.checkpoint.as_ref().filter(|it| it.path.exists());
        if let (Err(_), Some(Checkpoint { path, .. })) = (&traced, kept) {
            log::info!(
                "{} is kept; the same command goes on from it",
                path.display()
            );
        }
        traced.map(|()| run.tally)
    }
}

impl Run<'_> {
    fn trace(&mut self) -> Result<()> {
        let Task {
            shot,
            samples,
            checkpoint,
            ..
        } = self.task;
        let order = Arc::new(Order {
            shot: shot.clone(),
            tiles: self.tally.tiles.iter().map(|tile| tile.region).collect(),
            deliver_every: checkpoint.as_ref().map_or(Duration::MAX, |c| c.every),
            adaptive: shot.settings.noise.map(|_| Adaptive {
                first_sample: samples.start,
                films: self
                    .tally
                    .tiles
                    .iter()
                    .map(|tile| tile.film.clone().into())
                    .collect(),
            }),
        });
        while !self.stopping && self.tally.lacks(samples) > 0 {
            let round = samples.start..self.round_end();
            self.crew.shared.update(|state| {
                state
                    .board
                    .offer(&self.tally, &round, order.adaptive.is_none());
                state.order = Some(order.clone());
            });
            while self.tick()? {}
        }
        Ok(())
    }

    /// Where a picture may be stopped early, its tiles advance together and its devices leave no
    /// gaps. Each round costs a read of every film, so a short render has only one.
    fn round_end(&self) -> u32 {
        let (samples, is_tiled) = (&self.task.samples, self.tally.tiles.len() > 1);
        let time = match self.task.time {
            Some(limit) if is_tiled || self.crew.members.len() > 1 => {
                limit.saturating_sub(self.elapsed()).mul_f64(0.7)
            }
            None if is_tiled && samples.len() > FEW_SAMPLES => Duration::MAX,
            _ => return samples.end,
        };
        let gaps = self
            .tally
            .tiles
            .iter()
            .map(|tile| tile.samples.missing(samples.clone()));
        let reached = gaps
            .filter_map(|gap| Some(gap.ranges().first()?.start))
            .min();
        let seconds = time.min(LONGEST_ROUND).as_secs_f64();
        let affordable = self.progress(0.0).rate.unwrap_or(0.0) * seconds / self.pixels();
        let end = reached
            .unwrap_or(samples.end)
            .saturating_add((affordable as u32).max(1));
        end.min(samples.end)
    }

    /// Attends to a round for a moment. Says whether it goes on.
    fn tick(&mut self) -> Result<bool> {
        let (finished, undelivered) = {
            let board = &self.crew.shared.lock().board;
            (board.is_finished(), board.undelivered())
        };
        let progress = self.progress(undelivered);
        let wait = if finished { Duration::ZERO } else { TICK };
        let heard = self.crew.listen(Some(&mut self.tally), wait);
        self.unsaved |= !matches!(heard, Ok(false));
        heard?;

        let late = self.task.time.is_some_and(|limit| self.elapsed() >= limit);
        let one_tile_begun = self.tally.tiles.len() == 1 && self.crew.tracing_since.is_some();
        self.stopping |= late && (one_tile_begun || self.tally.spp() > 0);
        self.stopping |= !(self.watcher)(&progress);
        if self.stopping {
            self.crew.shared.update(|state| state.board.wind_down());
            // A device that is still compiling has nothing worth waiting for.
            return Ok(!finished && self.crew.tracing_since.is_some());
        }
        // The workers deliver on time. This keeps several of them from each causing a save.
        let due = |saved: &Checkpoint| self.saved_at.elapsed() >= saved.every / 2;
        if self.task.checkpoint.as_ref().is_some_and(due) {
            self.save();
        }
        Ok(!finished)
    }

    fn save(&mut self) {
        let wanted = std::mem::take(&mut self.unsaved) && !self.tally.is_empty();
        if let Some(saved) = self.task.checkpoint.as_ref().filter(|_| wanted) {
            if let Err(error) = checkpoint::save(&saved.path, &saved.render, &self.tally) {
                log::warn!("{error}. Any earlier checkpoint is kept");
            }
            self.saved_at = Instant::now();
        }
    }

    fn elapsed(&self) -> Duration {
        self.crew
            .tracing_since
            .map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn pixels(&self) -> f64 {
        self.tally
            .tiles
            .iter()
            .map(|tile| tile.pixels() as f64)
            .sum()
    }

    fn progress(&self, undelivered: f64) -> Progress {
        let lacks = self.tally.lacks(&self.task.samples);
        let traced = (self.lacked - lacks) as f64 + undelivered;
        let wanted = self.task.samples.len() as u64 * self.pixels() as u64;
        let seconds = self.elapsed().as_secs_f64();
        let by_time = self
            .task
            .time
            .map_or(0.0, |limit| seconds / limit.as_secs_f64());
        Progress {
            fraction: (traced / self.lacked as f64).max(by_time).min(1.0),
            spp: ((wanted - lacks) as f64 + undelivered) / self.pixels(),
            rate: (seconds > 0.0).then(|| traced / seconds),
        }
    }
}
