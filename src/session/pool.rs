//! The devices of a render, each with its thread, and the count of what they have done.

use super::scheduler::Scheduler;
use super::worker::{Delivery, Message, SharedState, State, Worker};
use super::{Error, Result};
use crate::device::{Device, Info};
use crate::output::{TiledFilm, traced};
use crate::render::{Integrator, Settings};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The most pixels in a tile. That many keep any device busy, and a 4K picture is one tile.
const TILE_PIXELS: u64 = 1 << 23;

pub struct WorkerStatus {
    pub info: Info,
    /// `None` until it is open.
    pub device: Option<Device>,
    pub failed: bool,
    /// The samples of single pixels that it delivered.
    pub traced: u64,
}

/// Devices that work on one picture after another.
///
/// Dropping it does not wait for the threads, because a slow device may still be compiling.
pub struct WorkerPool {
    pub workers: Vec<WorkerStatus>,
    /// When the first sample of the first tile was done.
    pub first_image: Option<Instant>,
    /// The time spent tracing, without start-up.
    pub busy: Duration,
    /// When tracing of the present picture began.
    pub(super) tracing_since: Option<Instant>,
    pub(super) shared: Arc<SharedState>,
    reports: Receiver<(usize, Message)>,
}

impl WorkerPool {
    /// Starts opening these devices, of which the first is the fastest, and returns at once.
    pub fn start(infos: Vec<Info>) -> Self {
        let scheduler = Scheduler::new(infos.len());
        let state = Mutex::new(State {
            scheduler,
            ..State::default()
        });
        let shared = Arc::new(SharedState {
            state,
            ..SharedState::default()
        });
        let (sender, reports) = mpsc::channel();
        let workers = infos.into_iter().enumerate().map(|(index, info)| {
            let worker = Worker {
                index,
                shared: shared.clone(),
                reports: sender.clone(),
            };
            let theirs = info.clone();
            std::thread::spawn(move || worker.run(&theirs));
            WorkerStatus {
                info,
                device: None,
                failed: false,
                traced: 0,
            }
        });
        Self {
            workers: workers.collect(),
            first_image: None,
            busy: Duration::ZERO,
            tracing_since: None,
            shared,
            reports,
        }
    }

    /// The fastest device that still works, for finishing pictures.
    pub fn device(&mut self) -> Result<Device> {
        loop {
            let best = self.workers.iter().find(|worker| !worker.failed);
            match &best.ok_or(Error::Crashed)?.device {
                Some(device) => return Ok(device.clone()),
                None => self.listen(None, Duration::from_secs(1))?,
            };
        }
    }

    /// The most rows of this width that a tile can have on every device.
    pub(super) fn tile_rows(&self, width: u32, settings: &Settings) -> u32 {
        // The scene may switch the AOVs on.
        let pixel = Integrator::bytes_per_pixel(&Settings {
            aovs: true,
            ..settings.clone()
        });
        let room = |WorkerStatus { info, .. }: &WorkerStatus| info.max_alloc.min(info.memory / 2);
        let bytes = self.workers.iter().map(room).min().unwrap_or(0);
        let pixels = TILE_PIXELS.min(bytes / pixel);
        (pixels / u64::from(width)).max(1) as u32
    }

    /// Takes in the workers' reports, waiting this long for the first. Says whether the tiled film grew.
    /// It fails when the last device does.
    pub(super) fn listen(
        &mut self,
        mut tiled: Option<&mut TiledFilm>,
        wait: Duration,
    ) -> Result<bool> {
        let first = self.reports.recv_timeout(wait).ok();
        let reports: Vec<_> = first.into_iter().chain(self.reports.try_iter()).collect();
        let mut grew = false;
        for (index, report) in reports {
            let working = self.workers.iter().filter(|worker| !worker.failed).count();
            let worker = &mut self.workers[index];
            match report {
                Message::Opened(device) => worker.device = Some(device),
                Message::Tracing(since) => {
                    log::debug!("the first samples are done on {}", worker.info.name);
                    self.first_image.get_or_insert_with(Instant::now);
                    self.tracing_since.get_or_insert(since);
                }
                Message::Delivered(delivery) => {
                    if let Some((
                        Delivery {
                            unit,
                            film,
                            replaces,
                        },
                        tiled,
                    )) = delivery.zip(tiled.as_deref_mut())
                    {
                        let tile = &mut tiled.tiles[unit.tile];
                        let earlier = tile.film.take_if(|_| replaces).map_or(0, |it| traced(&it));
                        worker.traced += traced(&film).saturating_sub(earlier);
                        tile.add(unit.samples, film);
                        grew = true;
                    }
                }
                Message::Failed(error) => {
                    worker.failed = true;
                    if working == 1 {
                        return Err(error);
                    }
                    let Info { index, name, .. } = &worker.info;
                    log::warn!("the other devices take over from {index} ({name}): {error}");
                }
            }
        }
        Ok(grew)
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.shared.update(|state| {
            state.scheduler.clear();
            state.closed = true;
        });
    }
}
