//! The devices of a render, each with its thread, and the count of what they have done.

use super::board::Board;
use super::worker::{Delivery, Report, Shared, State, Worker};
use super::{Error, Result};
use crate::device::{Device, Info};
use crate::output::{Tally, traced};
use crate::render::{Renderer, Settings};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The most pixels in a tile. That many keep any device busy, and a 4K picture is one tile.
const TILE_PIXELS: u64 = 1 << 23;

pub struct Member {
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
pub struct Crew {
    pub members: Vec<Member>,
    /// When the first sample of the first tile was done.
    pub first_image: Option<Instant>,
    /// The time spent tracing, without start-up.
    pub busy: Duration,
    /// When tracing of the present picture began.
    pub(super) tracing_since: Option<Instant>,
    pub(super) shared: Arc<Shared>,
    reports: Receiver<(usize, Report)>,
}

impl Crew {
    /// Starts opening these devices, of which the first is the fastest, and returns at once.
    pub fn start(infos: Vec<Info>) -> Self {
        let board = Board::new(infos.len());
        let state = Mutex::new(State {
            board,
            ..State::default()
        });
        let shared = Arc::new(Shared {
            state,
            ..Shared::default()
        });
        let (sender, reports) = mpsc::channel();
        let members = infos.into_iter().enumerate().map(|(index, info)| {
            let worker = Worker {
                index,
                shared: shared.clone(),
                reports: sender.clone(),
            };
            let theirs = info.clone();
            std::thread::spawn(move || worker.run(&theirs));
            Member {
                info,
                device: None,
                failed: false,
                traced: 0,
            }
        });
        Self {
            members: members.collect(),
            first_image: None,
            busy: Duration::ZERO,
            tracing_since: None,
            shared,
            reports,
        }
    }

    /// The fastest device that still works, for developing pictures.
    pub fn device(&mut self) -> Result<Device> {
        loop {
            let best = self.members.iter().find(|member| !member.failed);
            match &best.ok_or(Error::Crashed)?.device {
                Some(device) => return Ok(device.clone()),
                None => self.listen(None, Duration::from_secs(1))?,
            };
        }
    }

    /// The most rows of this width that a tile can have on every device.
    pub(super) fn tile_rows(&self, width: u32, settings: &Settings) -> u32 {
        // The scene may switch the layers on.
        let pixel = Renderer::bytes_per_pixel(&Settings {
            layers: true,
            ..settings.clone()
        });
        let room = |Member { info, .. }: &Member| info.max_alloc.min(info.memory / 2);
        let bytes = self.members.iter().map(room).min().unwrap_or(0);
        let pixels = TILE_PIXELS.min(bytes / pixel);
        (pixels / u64::from(width)).max(1) as u32
    }

    /// Takes in the workers' reports, waiting this long for the first. Says whether the tally grew.
    /// It fails when the last device does.
    pub(super) fn listen(&mut self, mut tally: Option<&mut Tally>, wait: Duration) -> Result<bool> {
        let first = self.reports.recv_timeout(wait).ok();
        let reports: Vec<_> = first.into_iter().chain(self.reports.try_iter()).collect();
        let mut grew = false;
        for (index, report) in reports {
            let working = self.members.iter().filter(|member| !member.failed).count();
            let member = &mut self.members[index];
            match report {
                Report::Opened(device) => member.device = Some(device),
                Report::Tracing(since) => {
                    log::debug!("the first samples are done on {}", member.info.name);
                    self.first_image.get_or_insert_with(Instant::now);
                    self.tracing_since.get_or_insert(since);
                }
                Report::Delivered(delivery) => {
                    if let Some((
                        Delivery {
                            piece,
                            film,
                            replaces,
                        },
                        tally,
                    )) = delivery.zip(tally.as_deref_mut())
                    {
                        let tile = &mut tally.tiles[piece.tile];
                        let earlier = tile.film.take_if(|_| replaces).map_or(0, |it| traced(&it));
                        member.traced += traced(&film).saturating_sub(earlier);
                        tile.add(piece.samples, film);
                        grew = true;
                    }
                }
                Report::Failed(error) => {
                    member.failed = true;
                    if working == 1 {
                        return Err(error);
                    }
                    let Info { index, name, .. } = &member.info;
                    log::warn!("the other devices take over from {index} ({name}): {error}");
                }
            }
        }
        Ok(grew)
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.shared.update(|state| {
            state.board.clear();
            state.dismissed = true;
        });
    }
}
