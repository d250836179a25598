//! The thread that keeps one device busy.

use super::board::{Board, Piece};
use super::{Error, Result, Shot};
use crate::device::{Device, Info};
use crate::render::{Film, Region, Renderer, Settings};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The work reserved at a time, which bounds how long a stop takes.
const STEP: Duration = Duration::from_millis(50);
/// How often an idle worker looks whether another is worth relieving.
const GLANCE: Duration = Duration::from_millis(10);

/// A picture that the workers are to trace.
pub struct Order {
    pub shot: Shot,
    pub tiles: Vec<Region>,
    /// How long a worker may keep sums on its device.
    pub deliver_every: Duration,
    pub adaptive: Option<Adaptive>,
}

/// Adaptive sampling judges a pixel by all its samples. So a worker goes on from a tile's film,
/// and delivers a film that replaces it.
pub struct Adaptive {
    pub first_sample: u32,
    /// Each tile's so far.
    pub films: Vec<Mutex<Option<Film>>>,
}

impl Adaptive {
    fn film(&self, tile: usize) -> MutexGuard<'_, Option<Film>> {
        self.films[tile]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub struct State {
    pub board: Board,
    pub order: Option<Arc<Order>>,
    /// The fastest device prepares first, so that the others take no cores from it.
    pub first_is_ready: bool,
    pub dismissed: bool,
}

/// What the workers and their crew share.
#[derive(Default)]
pub struct Shared {
    pub state: Mutex<State>,
    pub changed: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and wakes the workers.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }
}

pub enum Report {
    Opened(Device),
    /// The first samples of an order are done, and would have begun at this time had the kernels
    /// been ready.
    Tracing(Instant),
    /// A claim has ended, with this to show for it.
    Delivered(Option<Delivery>),
    Failed(Error),
}

pub struct Delivery {
    pub piece: Piece,
    pub film: Film,
    /// Whether the film holds the tile's earlier samples too.
    pub replaces: bool,
}

pub struct Worker {
    pub index: usize,
    pub shared: Arc<Shared>,
    pub reports: Sender<(usize, Report)>,
}

/// A renderer, and the order that it is set up for.
struct Prepared {
    renderer: Renderer,
    order: Arc<Order>,
    has_traced: bool,
}

impl Worker {
    pub fn run(self, info: &Info) {
        let work = std::panic::AssertUnwindSafe(|| self.work(info));
        if let Err(error) = std::panic::catch_unwind(work).unwrap_or(Err(Error::Crashed)) {
            self.shared.update(|state| {
                state.board.abandon(self.index);
                state.first_is_ready |= self.index == 0;
                self.report(Report::Failed(error));
            });
        }
    }

    fn report(&self, report: Report) {
        // Nobody listens once the crew is dismissed.
        let _ = self.reports.send((self.index, report));
    }

    fn work(&self, info: &Info) -> Result<()> {
        let device = Device::open(info)?;
        log::debug!("opened {}", info.name);
        self.report(Report::Opened(device.clone()));
        let mut prepared: Option<Prepared> = None;
        let mut state = self.shared.lock();
        while !state.dismissed {
            let may_start = self.index == 0 || state.first_is_ready;
            let order = state.order.clone().filter(|_| may_start);
            let has_order = order.is_some();
            match (order, &mut prepared) {
                (Some(order), Some(ready)) if Arc::ptr_eq(&order, &ready.order) => {
                    if let Some(piece) = state.board.take(self.index) {
                        drop(state);
                        self.trace(&device, ready, piece)?;
                        state = self.shared.lock();
                        continue;
                    }
                }
                (Some(order), _) => {
                    drop(state);
                    prepared = Some(prepare(&device, prepared, order)?);
                    log::debug!("prepared the scene on {}", info.name);
                    self.shared.update(|state| state.first_is_ready = true);
                    state = self.shared.lock();
                    continue;
                }
                (None, _) => {}
            }
            let patience = if has_order { GLANCE } else { Duration::MAX };
            let woken = self.shared.changed.wait_timeout(state, patience);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(())
    }

    fn trace(&self, device: &Device, prepared: &mut Prepared, piece: Piece) -> Result<()> {
        let Prepared {
            renderer,
            order,
            has_traced,
        } = prepared;
        let adaptive = order.adaptive.as_ref();
        let first_sample = adaptive.map_or(piece.samples.start, |it| it.first_sample);
        renderer.set_settings(order.settings(piece.tile, first_sample))?;
        if let Some(film) = adaptive.and_then(|it| it.film(piece.tile).clone()) {
            renderer.restore(&film)?;
        }
        let pixels: f64 = order.tiles[piece.tile].size.map(f64::from).iter().product();
        let (started, at_start) = (Instant::now(), renderer.samples());
        while renderer.samples() == at_start || started.elapsed() < order.deliver_every {
            let speed = renderer
                .seconds_per_sample()
                .map(|seconds| pixels / seconds);
            let Some(end) = self.shared.lock().board.reserve(self.index, speed, STEP) else {
                return Ok(());
            };
            let spp = end - first_sample;
            if spp <= renderer.samples() {
                break;
            }
            while renderer.samples() < spp && !renderer.is_converged() {
                renderer.advance(2 * STEP, spp, None)?;
            }
            if !std::mem::replace(has_traced, true) {
                device.finish()?;
                let seconds = renderer.seconds_per_sample().unwrap_or(0.0) * renderer.traced();
                let spent = started.elapsed().min(Duration::from_secs_f64(seconds));
                self.report(Report::Tracing(Instant::now() - spent));
            }
            if renderer.is_converged() {
                self.shared.lock().board.reserve_rest(self.index);
                break;
            }
        }
        let film = renderer.film()?;
        // Under the lock, so that whoever finds the board finished also finds every film.
        self.shared.update(|state| {
            let piece = state.board.deliver(self.index);
            if let Some((adaptive, piece)) = adaptive.zip(piece.as_ref()) {
                *adaptive.film(piece.tile) = Some(film.clone());
            }
            self.report(Report::Delivered(piece.map(|piece| Delivery {
                piece,
                film,
                replaces: adaptive.is_some(),
            })));
        });
        Ok(())
    }
}

impl Order {
    fn settings(&self, tile: usize, first_sample: u32) -> Settings {
        Settings {
            region: Some(self.tiles[tile]),
            first_sample,
            ..self.shot.settings.clone()
        }
    }
}

/// Sets up for an order, keeping from the last one all that did not change.
fn prepare(device: &Device, last: Option<Prepared>, order: Arc<Order>) -> Result<Prepared> {
    let Shot { scene, shutter, .. } = &order.shot;
    let mut renderer = match last {
        None => Renderer::new(device, scene, order.settings(0, 0))?,
        Some(mut last) => {
            if !Arc::ptr_eq(scene, &last.order.shot.scene) {
                last.renderer.set_scene(scene)?;
            }
            last.renderer
        }
    };
    match shutter {
        [open, close] if open == close => renderer.set_camera(open)?,
        [open, close] => renderer.set_shutter(open, close)?,
    }
    Ok(Prepared {
        renderer,
        order,
        has_traced: false,
    })
}
