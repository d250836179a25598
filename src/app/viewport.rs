//! One frame of the picture: choosing its size, tracing for as long as fits, and painting the canvas.

use super::async_session::AsyncSession;
use super::pace::{Activity, FRAME, FramePacer};
use super::waker::Waker;
use super::{Error, Result};
use crate::display::{Canvas, Link, Screen};
use crate::post::Denoiser;
use crate::session::{Pick, Request, Session};
use glam::{UVec2, Vec2};
use std::time::{Duration, Instant};

/// A picture returns to full size once it has been still for this long.
const SETTLE: Duration = Duration::from_millis(120);
/// On a slow device the post chain costs as much as a pass, so it waits for this share more samples.
const WORTH_SHOWING: f64 = 0.1;

pub struct Viewport {
    // The canvas goes first: it waits for the kernels that write it.
    pub canvas: Option<Canvas>,
    session: AsyncSession,
    pub link: Link,
    /// What the device could not take, and why. It is tried again once that has changed.
    pub refused: Option<(Request, String)>,
    pace: FramePacer,
    /// The seconds that one sample of one pixel takes.
    cost: Option<f64>,
    wanted: Option<Request>,
    /// What the canvas shows, at the size that it was traced in.
    shown: Option<Request>,
    /// The samples a pixel that it shows.
    painted: f64,
    /// Whether the last picture to settle was all but black.
    pub is_dark: bool,
    /// Whether that was the one on the canvas.
    is_judged: bool,
    /// The size that is being traced.
    size: [u32; 2],
    /// When the last change reached the canvas; `None` until it has.
    changed: Option<Instant>,
}

/// What a frame did.
#[derive(Clone, Copy, Default)]
pub struct FrameProgress {
    /// For each of the window's pixels, of which a coarse picture has fewer.
    pub spp: u32,
    /// The samples of all pixels that it added.
    pub samples: f64,
    pub moving: bool,
    /// Whether the canvas shows what is wanted, if only coarsely.
    pub current: bool,
    /// Whether it does so at full size.
    pub whole: bool,
    /// Whether another frame would change nothing.
    pub done: bool,
}

impl Viewport {
    pub fn new(link: Link, waker: &Waker) -> Self {
        Self {
            canvas: None,
            session: AsyncSession::new(&link.device, waker),
            link,
            refused: None,
            pace: FramePacer::default(),
            cost: None,
            wanted: None,
            shown: None,
            painted: 0.0,
            is_dark: false,
            is_judged: false,
            size: [1, 1],
            changed: None,
        }
    }

    /// Of the picture that the canvas shows.
    pub fn traced_size(&self) -> Option<[u32; 2]> {
        self.shown.as_ref().map(|it| it.settings.size)
    }

    /// Whether another thread is preparing the session.
    pub fn is_away(&self) -> bool {
        self.session.is_away()
    }

    /// Works towards `goal` samples of a request. `None` while there is no session for it.
    pub fn frame(
        &mut self,
        screen: &Screen,
        wanted: &Request,
        goal: u32,
        attentive: bool,
    ) -> Result<Option<FrameProgress>> {
        self.refused
            .take_if(|(request, _)| !request.same_resources(wanted));
        if self.refused.is_some() {
            return Ok(None);
        }
        let moving = self.choose_size(wanted);
        let mut request = wanted.clone();
        request.settings.size = self.size;
        let activity = match (moving, attentive) {
            (true, _) => Activity::Moving,
            (false, true) => Activity::Attentive,
            (false, false) => Activity::Watching,
        };
        let followed = self.session.follow(&request).map_err(Error::from);
        let mut progress = match followed
            .and_then(|()| self.trace(screen, wanted.settings.size, goal, activity))
        {
            Ok(Some(progress)) => progress,
            Err(error) if self.shown.is_some() && !error.is_fatal() => {
                log::error!("{error}");
                self.refused = Some((wanted.clone(), error.to_string()));
                return Ok(None);
            }
            other => return other,
        };
        progress.current = self
            .shown
            .as_ref()
            .is_some_and(|s| s.same_picture(&request));
        progress.whole = progress.current && self.size == wanted.settings.size;
        progress.done &= progress.whole;
        let traced = self.traced_size().unwrap_or(self.size);
        let share = (area(traced) / area(wanted.settings.size)).min(1.0);
        progress.spp = (f64::from(progress.spp) * share) as u32;
        if progress.current {
            self.changed.get_or_insert_with(Instant::now);
        }
        if progress.whole && (progress.done || !moving) && !self.is_judged {
            self.is_dark = self.canvas.as_ref().is_some_and(Canvas::is_dark);
            self.is_judged = true;
            if let Some(session) = self.session() {
                session.integrator.warn_of_limits()?;
            }
        }
        Ok(Some(progress))
    }

    /// Says whether the picture counts as moving.
    fn choose_size(&mut self, wanted: &Request) -> bool {
        let before = self.wanted.replace(wanted.clone());
        let is_new = !before.as_ref().is_some_and(|it| it.same_samples(wanted));
        let is_edit =
            before.is_some_and(|it| it.shutter == wanted.shutter && it.settings == wanted.settings);
        let full = wanted.settings.size;
        if is_new || (self.shown.is_none() && self.size == full) {
            self.changed = None;
            self.size = match self.cost {
                // One quick pass shows an edit sooner than new memory of another size would.
                Some(cost) if is_edit && cost * area(self.size) < FRAME => self.size,
                Some(cost) => {
                    self.pace
                        .moving_size(full, cost, self.link.device.info().gpu_units())
                }
                None => full,
            };
        }
        let moving = self.changed.is_none_or(|at| at.elapsed() < SETTLE);
        if !moving {
            self.size = full;
        }
        moving
    }

    fn trace(
        &mut self,
        screen: &Screen,
        full: [u32; 2],
        goal: u32,
        activity: Activity,
    ) -> Result<Option<FrameProgress>> {
        let Some(session) = self.session.ready() else {
            return Ok(None);
        };
        let request = &session.request().clone();
        let is_first = self.cost.is_none();
        let size = request.settings.size;
        let pixels = area(size);
        self.cost = session
            .integrator
            .seconds_per_sample()
            .map(|pass| pass / pixels)
            .or(self.cost);
        let pass = self.cost.map_or(f64::INFINITY, |cost| cost * pixels);
        // Until there is a timing, nobody knows whether this size is too slow to wait for.
        let (time, passes) = self.pace.allowance(
            if is_first {
                Activity::Attentive
            } else {
                activity
            },
            pass,
        );
        let until = session
            .integrator
            .samples()
            .saturating_add(passes)
            .min(goal);
        let before = session.integrator.traced();
        // A finished picture is the one that would be saved, with nothing of earlier frames in it.
        if until == goal {
            session.forget();
        }

        let continues = self.shown.as_ref().is_some_and(|s| s.same_picture(request));
        let keeps_up = continues && pass <= time.as_secs_f64() && !session.has_reached(goal);
        if let Some(canvas) = self.canvas.as_mut().filter(|_| keeps_up) {
            canvas.paint(|image| session.advance(time, until, Some(image)))??;
            self.painted = session.integrator.traced();
        } else {
            let had = session.integrator.samples();
            if !session.has_reached(goal) {
                session.advance(time, until, None)?;
            }
            let gained = session.integrator.traced() - self.painted;
            let is_due = match (continues, session.has_reached(goal)) {
                // The last picture stays up until this one has a sample in every pixel.
                (false, _) => session.integrator.samples() > 0,
                (true, true) => gained > 0.0,
                (true, false) => {
                    session.integrator.samples() > had && gained > WORTH_SHOWING * self.painted
                }
            };
            if is_due {
                // The neural denoiser scales a small picture up itself, and keeps its history at full size.
                let size = if request.look.denoises_with(Denoiser::Neural) {
                    full
                } else {
                    size
                };
                self.canvas.take_if(|canvas| canvas.size() != size);
                let canvas = match &mut self.canvas {
                    Some(canvas) => canvas,
                    none => none.insert(self.link.canvas(screen, size)?),
                };
                canvas.paint(|image| session.present(image))??;
                (self.shown, self.painted) = (Some(request.clone()), session.integrator.traced());
                self.is_judged &= continues;
            } else if session.integrator.traced() > before {
                self.link.device.finish()?;
            }
        }
        Ok(Some(FrameProgress {
            spp: session.integrator.samples(),
            samples: (session.integrator.traced() - before) * pixels,
            moving: activity == Activity::Moving,
            done: session.has_reached(goal),
            ..FrameProgress::default()
        }))
    }

    /// Learns from the seconds that a frame took in all.
    pub fn record(&mut self, progress: &FrameProgress, seconds: f64) {
        if let Some(cost) = self
            .cost
            .filter(|_| progress.samples > 0.0 && progress.current)
        {
            self.pace
                .record(progress.moving, seconds, progress.samples * cost);
        }
    }

    /// The session, unless it is away.
    pub fn session(&mut self) -> Option<&mut Session> {
        self.session.ready()
    }

    /// Whether `pick` has its answer for a request: every pixel has a sample of it, at any size, or
    /// none ever will.
    pub fn can_pick(&mut self, wanted: &Request) -> bool {
        let is_traced = |session: &mut Session| {
            let request = session.request();
            let mut wanted = wanted.clone();
            wanted.settings.size = request.settings.size;
            session.integrator.samples() > 0 && request.same_samples(&wanted)
        };
        self.refused.is_some() || self.session.ready().is_some_and(is_traced)
    }

    /// What is seen at a point, given in shares of the picture's width and height.
    pub fn pick(&mut self, at: Vec2) -> Result<Option<Pick>> {
        let Some(session) = self.session.ready() else {
            return Ok(None);
        };
        Ok(session.pick(at * UVec2::from(session.request().settings.size).as_vec2())?)
    }
}

fn area([width, height]: [u32; 2]) -> f64 {
    f64::from(width) * f64::from(height)
}
