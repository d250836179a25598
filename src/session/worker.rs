//! The thread that keeps one device busy.

use super::scheduler::{Scheduler, WorkUnit};
use super::{Error, Request, Result, Session};
use crate::device::{Device, Info};
use crate::render::{Film, Region, Settings};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The work reserved at a time, which bounds how long a stop takes.
const STEP: Duration = Duration::from_millis(50);
/// How often an idle worker looks whether another is worth relieving.
const GLANCE: Duration = Duration::from_millis(10);

/// A picture that the workers are to trace.
pub struct Assignment {
    pub request: Request,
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
    pub scheduler: Scheduler,
    pub assignment: Option<Arc<Assignment>>,
    /// The fastest device prepares first, so that the others take no cores from it.
    pub first_is_ready: bool,
    pub closed: bool,
}

/// What the workers and their pool share.
#[derive(Default)]
pub struct SharedState {
    pub state: Mutex<State>,
    pub changed: Condvar,
}

impl SharedState {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and wakes the workers.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }
}

pub enum Message {
    Opened(Device),
    /// The first samples of an assignment are done, and would have begun at this time had the kernels
    /// been ready.
    Tracing(Instant),
    /// A claim has ended, with this to show for it.
    Delivered(Option<Delivery>),
    Failed(Error),
}

pub struct Delivery {
    pub unit: WorkUnit,
    pub film: Film,
    /// Whether the film holds the tile's earlier samples too.
    pub replaces: bool,
}

pub struct Worker {
    pub index: usize,
    pub shared: Arc<SharedState>,
    pub reports: Sender<(usize, Message)>,
}

/// A session, and the assignment that it is set up for.
struct Prepared {
    session: Session,
    assignment: Arc<Assignment>,
    has_traced: bool,
}

impl Worker {
    pub fn run(self, info: &Info) {
        let work = std::panic::AssertUnwindSafe(|| self.work(info));
        if let Err(error) = std::panic::catch_unwind(work).unwrap_or(Err(Error::Crashed)) {
            self.shared.update(|state| {
                state.scheduler.abandon(self.index);
                state.first_is_ready |= self.index == 0;
                self.report(Message::Failed(error));
            });
        }
    }

    fn report(&self, report: Message) {
        // Nobody listens once the pool is dismissed.
        let _ = self.reports.send((self.index, report));
    }

    fn work(&self, info: &Info) -> Result<()> {
        let device = Device::open(info)?;
        log::debug!("opened {}", info.name);
        self.report(Message::Opened(device.clone()));
        let mut prepared: Option<Prepared> = None;
        let mut state = self.shared.lock();
        while !state.closed {
            let may_start = self.index == 0 || state.first_is_ready;
            let assignment = state.assignment.clone().filter(|_| may_start);
            let has_assignment = assignment.is_some();
            match (assignment, &mut prepared) {
                (Some(assignment), Some(ready)) if Arc::ptr_eq(&assignment, &ready.assignment) => {
                    if let Some(unit) = state.scheduler.take(self.index) {
                        drop(state);
                        self.trace(&device, ready, unit)?;
                        state = self.shared.lock();
                        continue;
                    }
                }
                (Some(assignment), _) => {
                    drop(state);
                    prepared = Some(prepare(&device, prepared, assignment)?);
                    log::debug!("prepared the scene on {}", info.name);
                    self.shared.update(|state| state.first_is_ready = true);
                    state = self.shared.lock();
                    continue;
                }
                (None, _) => {}
            }
            let patience = if has_assignment {
                GLANCE
            } else {
                Duration::MAX
            };
            let woken = self.shared.changed.wait_timeout(state, patience);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(())
    }

    fn trace(&self, device: &Device, prepared: &mut Prepared, unit: WorkUnit) -> Result<()> {
        let Prepared {
            session,
            assignment,
            has_traced,
        } = prepared;
        let adaptive = assignment.adaptive.as_ref();
        let first_sample = adaptive.map_or(unit.samples.start, |it| it.first_sample);
        session.update(assignment.request_for(unit.tile, first_sample))?;
        session.integrator.restart()?;
        if let Some(film) = adaptive.and_then(|it| it.film(unit.tile).clone()) {
            session.integrator.restore(&film)?;
        }
        let pixels: f64 = assignment.tiles[unit.tile]
            .size
            .map(f64::from)
            .iter()
            .product();
        let (started, at_start) = (Instant::now(), session.integrator.samples());
        while session.integrator.samples() == at_start
            || started.elapsed() < assignment.deliver_every
        {
            // Learning can take long, so nothing is reserved meanwhile, and no reservation reaches past a stage.
            let has_work = self.shared.lock().scheduler.has_unreserved(self.index);
            let ready = if has_work {
                session.integrator.learn(STEP)?
            } else {
                Some(0)
            };
            let Some(ready) = ready else { continue };
            let each = session.integrator.seconds_per_sample();
            let time = (each.unwrap_or(0.0) * (f64::from(ready) + 0.5)).min(STEP.as_secs_f64());
            let speed = each.map(|seconds| pixels / seconds);
            let Some(end) = self.shared.lock().scheduler.reserve(
                self.index,
                speed,
                Duration::from_secs_f64(time),
            ) else {
                return Ok(());
            };
            let spp = end - first_sample;
            if spp <= session.integrator.samples() {
                break;
            }
            session.render(spp)?;
            if !std::mem::replace(has_traced, true) {
                device.finish()?;
                let seconds = session.integrator.seconds_per_sample().unwrap_or(0.0)
                    * session.integrator.traced();
                let spent = started.elapsed().min(Duration::from_secs_f64(seconds));
                self.report(Message::Tracing(Instant::now() - spent));
            }
            if session.integrator.is_converged() {
                self.shared.lock().scheduler.reserve_rest(self.index);
                break;
            }
        }
        let film = session.integrator.film()?;
        // Under the lock, so that whoever finds the scheduler finished also finds every film.
        self.shared.update(|state| {
            let unit = state.scheduler.deliver(self.index);
            if let Some((adaptive, unit)) = adaptive.zip(unit.as_ref()) {
                *adaptive.film(unit.tile) = Some(film.clone());
            }
            self.report(Message::Delivered(unit.map(|unit| Delivery {
                unit,
                film,
                replaces: adaptive.is_some(),
            })));
        });
        Ok(())
    }
}

impl Assignment {
    fn request_for(&self, tile: usize, first_sample: u32) -> Request {
        let settings = Settings {
            region: Some(self.tiles[tile]),
            first_sample,
            ..self.request.settings.clone()
        };
        Request {
            settings,
            ..self.request.clone()
        }
    }
}

/// Sets up for an assignment, keeping from the last one all that did not change.
fn prepare(
    device: &Device,
    last: Option<Prepared>,
    assignment: Arc<Assignment>,
) -> Result<Prepared> {
    let request = assignment.request_for(0, 0);
    let session = match last {
        None => Session::new(device, request)?,
        Some(Prepared { mut session, .. }) => session.update(request).map(|()| session)?,
    };
    Ok(Prepared {
        session,
        assignment,
        has_traced: false,
    })
}
