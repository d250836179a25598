//! Rendering one picture to its goal: rounds of samples, the time limit, and checkpoints.

use super::worker::{Adaptive, Assignment};
use super::{Progress, Request, Result, WorkerPool};
use crate::output::{Fingerprint, Lock, TiledFilm, checkpoint};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often the time limit and the caller are consulted.
const TICK: Duration = Duration::from_millis(25);
const LONGEST_ROUND: Duration = Duration::from_secs(300);
const FEW_SAMPLES: usize = 64;

pub struct Task {
    pub request: Request,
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

/// Hears of the progress, and says whether to go on.
pub type Watcher<'a> = &'a mut dyn FnMut(&Progress) -> bool;

/// A task under way.
struct RunningTask<'a> {
    pool: &'a mut WorkerPool,
    task: &'a Task,
    watcher: Watcher<'a>,
    tiled: TiledFilm,
    /// The samples of single pixels that were lacking at the start.
    lacked: u64,
    saved_at: Instant,
    unsaved: bool,
    stopping: bool,
}

impl WorkerPool {
    /// Renders until the goal, the time limit or the watcher's word. Even after a failure, the
    /// checkpoint holds all that the devices delivered.
    pub fn render(&mut self, task: &Task, watcher: Watcher) -> Result<TiledFilm> {
        let settings = &task.request.settings;
        let region = settings.area();
        let _lock = task
            .checkpoint
            .as_ref()
            .map(|it| Lock::take(&it.path))
            .transpose()?;
        let tiled = match &task.checkpoint {
            Some(saved) => checkpoint::load(&saved.path, &saved.render, region)?,
            None => TiledFilm::new(region),
        };
        if let Some(saved) = task.checkpoint.as_ref().filter(|_| !tiled.is_empty()) {
            log::info!(
                "resuming {} at {} samples",
                saved.path.display(),
                tiled.spp()
            );
        }
        let mut rows = self.tile_rows(region.size[0], settings);
        if settings.noise.is_some() && self.workers.len() > 1 {
            // Devices cannot share an adaptive tile, so there must be some to go round.
            rows = rows.min(region.size[1].div_ceil(4 * self.workers.len() as u32));
        }
        let tiled = tiled.split(rows.min(task.tile_rows.unwrap_or(rows)));
        self.tracing_since = None;
        let mut run = RunningTask {
            lacked: tiled.lacks(&task.samples),
            pool: self,
            task,
            watcher,
            tiled,
            saved_at: Instant::now(),
            unsaved: false,
            stopping: false,
        };
        let traced = run.trace();
        run.pool.busy += run.elapsed();
        run.pool.shared.update(|state| {
            state.scheduler.clear();
            state.assignment = None;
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
        traced.map(|()| run.tiled)
    }
}

impl RunningTask<'_> {
    fn trace(&mut self) -> Result<()> {
        let Task {
            request,
            samples,
            checkpoint,
            ..
        } = self.task;
        let assignment = Arc::new(Assignment {
            request: request.clone(),
            tiles: self.tiled.tiles.iter().map(|tile| tile.region).collect(),
            deliver_every: checkpoint.as_ref().map_or(Duration::MAX, |c| c.every),
            adaptive: request.settings.noise.map(|_| Adaptive {
                first_sample: samples.start,
                films: self
                    .tiled
                    .tiles
                    .iter()
                    .map(|tile| tile.film.clone().into())
                    .collect(),
            }),
        });
        while !self.stopping && self.tiled.lacks(samples) > 0 {
            let round = samples.start..self.round_end();
            self.pool.shared.update(|state| {
                state
                    .scheduler
                    .offer(&self.tiled, &round, assignment.adaptive.is_none());
                state.assignment = Some(assignment.clone());
            });
            while self.tick()? {}
        }
        Ok(())
    }

    /// Where a picture may be stopped early, its tiles advance together and its devices leave no
    /// gaps. Each round costs a read of every film, so a short render has only one.
    fn round_end(&self) -> u32 {
        let (samples, is_tiled) = (&self.task.samples, self.tiled.tiles.len() > 1);
        let time = match self.task.time {
            Some(limit) if is_tiled || self.pool.workers.len() > 1 => {
                limit.saturating_sub(self.elapsed()).mul_f64(0.7)
            }
            None if is_tiled && samples.len() > FEW_SAMPLES => Duration::MAX,
            _ => return samples.end,
        };
        let gaps = self
            .tiled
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
            let scheduler = &self.pool.shared.lock().scheduler;
            (scheduler.is_finished(), scheduler.undelivered())
        };
        let progress = self.progress(undelivered);
        let wait = if finished { Duration::ZERO } else { TICK };
        let heard = self.pool.listen(Some(&mut self.tiled), wait);
        self.unsaved |= !matches!(heard, Ok(false));
        heard?;

        let late = self.task.time.is_some_and(|limit| self.elapsed() >= limit);
        let one_tile_begun = self.tiled.tiles.len() == 1 && self.pool.tracing_since.is_some();
        self.stopping |= late && (one_tile_begun || self.tiled.spp() > 0);
        self.stopping |= !(self.watcher)(&progress);
        if self.stopping {
            self.pool.shared.update(|state| state.scheduler.wind_down());
            // A device that is still compiling has nothing worth waiting for.
            return Ok(!finished && self.pool.tracing_since.is_some());
        }
        // The workers deliver on time. This keeps several of them from each causing a save.
        let due = |saved: &Checkpoint| self.saved_at.elapsed() >= saved.every / 2;
        if self.task.checkpoint.as_ref().is_some_and(due) {
            self.save();
        }
        Ok(!finished)
    }

    fn save(&mut self) {
        let wanted = std::mem::take(&mut self.unsaved) && !self.tiled.is_empty();
        if let Some(saved) = self.task.checkpoint.as_ref().filter(|_| wanted) {
            if let Err(error) = checkpoint::save(&saved.path, &saved.render, &self.tiled) {
                log::warn!("{error}. Any earlier checkpoint is kept");
            }
            self.saved_at = Instant::now();
        }
    }

    fn elapsed(&self) -> Duration {
        self.pool
            .tracing_since
            .map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn pixels(&self) -> f64 {
        self.tiled
            .tiles
            .iter()
            .map(|tile| tile.pixels() as f64)
            .sum()
    }

    fn progress(&self, undelivered: f64) -> Progress {
        let lacks = self.tiled.lacks(&self.task.samples);
        let traced = (self.lacked - lacks) as f64 + undelivered;
        let wanted = self.task.samples.len() as u64 * self.pixels() as u64;
        let seconds = self.elapsed().as_secs_f64();
        let by_time = self
            .task
            .time
            .map_or(0.0, |limit| seconds / limit.as_secs_f64());
        Progress {
            // By samples or by time, whichever is further.
            fraction: (traced / self.lacked as f64).max(by_time).min(1.0),
            spp: ((wanted - lacks) as f64 + undelivered) / self.pixels(),
            rate: (seconds > 0.0).then(|| traced / seconds),
        }
    }
}
