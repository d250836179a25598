//! One device at work on a request: edits in; progress, picks and pictures out.

use super::Request;
use crate::device::{Device, Image};
use crate::post::Presenter;
use crate::render::records::DeviceCamera;
use crate::render::{DirectOutput, Integrator, Result, Settings, alongside};
use crate::scene::InstanceId;
use glam::{UVec2, Vec2, Vec3};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The work that is enqueued between two reports of progress.
const STEP: Duration = Duration::from_millis(100);
/// A watched picture with this many samples has the programs that it needs, so the compiler is free for the edits to come.
const SETTLED: u32 = 32;

pub struct Session {
    /// Read it freely. What it traces is changed through [`Self::update`].
    pub integrator: Integrator,
    device: Device,
    request: Request,
    /// Compiled when first needed.
    presenter: Option<Presenter>,
    /// Varies the seed as the camera moves, so that the denoiser has new samples to reuse.
    moves: u64,
}

/// How far a render has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1.
    pub fraction: f64,
    /// The mean number of samples of a pixel.
    pub spp: f64,
    /// Samples of single pixels a second; `None` during start-up.
    pub rate: Option<f64>,
}

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub instance: InstanceId,
    pub point: Vec3,
}

impl Session {
    pub fn new(device: &Device, request: Request) -> Result<Self> {
        let Request {
            scene,
            shutter,
            settings,
            ..
        } = &request;
        let (presenter, integrator) = alongside(
            || settings.editing.then(|| Presenter::new(device)).transpose(),
            || Integrator::new(device, scene, *shutter, settings.clone()),
        );
        Ok(Self {
            integrator: integrator?,
            device: device.clone(),
            presenter: presenter?,
            moves: 0,
            request,
        })
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Redoes only what differs from the last request, and starts again unless its samples still
    /// serve. What is refused stays as it was.
    pub fn update(&mut self, new: Request) -> Result<()> {
        let follows_a_frame =
            self.integrator.traced() > 0.0 && Arc::ptr_eq(&self.request.scene, &new.scene);
        if self.request.settings != new.settings {
            let resized = Settings {
                size: new.settings.size,
                ..self.request.settings.clone()
            };
            self.integrator.set_settings(new.settings.clone())?;
            self.restart_presenter(resized == new.settings);
            self.request.settings = new.settings;
        }
        if !Arc::ptr_eq(&self.request.scene, &new.scene) {
            let began = Instant::now();
            self.integrator.set_scene(&new.scene)?;
            log::debug!("the new scene took {:?}", began.elapsed());
            self.restart_presenter(false);
            self.request.scene = new.scene;
        }
        let is_watched = self.request.settings.editing;
        if self.request.shutter != new.shutter {
            self.moves += u64::from(
                is_watched && self.request.look.denoise && self.integrator.traced() > 0.0,
            );
            self.integrator.set_shutter(new.shutter, self.moves)?;
            if follows_a_frame {
                self.integrator.follow_last_frame()?;
            }
            self.restart_presenter(true);
            self.request.shutter = new.shutter;
        }
        if is_watched && !new.look.selected.is_empty() {
            self.integrator.prepare_for_edits()?;
        }
        if let Some(presenter) = &mut self.presenter {
            presenter.prepare(&new.look)?;
        }
        self.request.look = new.look;
        Ok(())
    }

    fn restart_presenter(&mut self, same_light: bool) {
        self.presenter
            .iter_mut()
            .for_each(|it| it.restart(same_light));
    }

    /// Keeps the denoiser from reusing the frames before the last restart.
    pub fn forget(&mut self) {
        self.presenter.iter_mut().for_each(Presenter::forget);
    }

    /// Whether every pixel has this many samples, or needs no more.
    pub fn has_reached(&self, spp: u32) -> bool {
        self.integrator.samples() >= spp || self.integrator.is_converged()
    }

    /// Enqueues samples until every pixel has `spp`.
    pub fn render(&mut self, spp: u32) -> Result<()> {
        self.render_with(spp, |_| ControlFlow::Continue(()))
            .map(drop)
    }

    /// The same, unless `watcher` breaks it off. A later call goes on from there.
    pub fn render_with(
        &mut self,
        spp: u32,
        mut watcher: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let first = self.integrator.traced();
        while !self.has_reached(spp) {
            self.advance(STEP, spp, None)?;
            let (traced, [width, height]) =
                (self.integrator.traced(), self.request.settings.area().size);
            let progress = Progress {
                fraction: if self.has_reached(spp) {
                    1.0
                } else {
                    (traced - first) / (f64::from(spp) - first)
                },
                spp: traced,
                rate: self
                    .integrator
                    .seconds_per_sample()
                    .map(|it| f64::from(width * height) / it),
            };
            if watcher(&progress).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Enqueues about `budget` of work, stopping at `until_spp`, and then the writing of the picture to `target`.
    pub fn advance(
        &mut self,
        budget: Duration,
        until_spp: u32,
        target: Option<&Image>,
    ) -> Result<()> {
        if self.request.settings.editing && self.integrator.samples() >= SETTLED {
            self.integrator.expect_edits();
        }
        let look = &self.request.look;
        let (gain, tone_map) = (look.exposure.exp2(), look.tone_map as u32);
        let direct = target
            .filter(|_| look.is_plain())
            .map(|image| DirectOutput {
                image,
                gain,
                tone_map,
            });
        let is_written = self.integrator.advance(budget, until_spp, direct)?;
        target
            .filter(|_| !is_written)
            .map_or(Ok(()), |it| self.present(it))
    }

    /// Enqueues writing the picture to `target` through the post chain, scaled to fill it.
    pub fn present(&mut self, target: &Image) -> Result<()> {
        let presenter = match &mut self.presenter {
            Some(presenter) => presenter,
            none => none.insert(Presenter::new(&self.device)?),
        };
        let (Request { look, shutter, .. }, samples) = (&self.request, self.integrator.samples());
        presenter.present(
            self.integrator.device_film()?,
            look,
            &shutter[0],
            samples,
            target,
        )?;
        Ok(self.device.flush()?)
    }

    /// Waits, and tells what a point of the region shows, if there are AOVs.
    pub fn pick(&self, at: Vec2) -> Result<Option<Pick>> {
        let Request {
            scene,
            shutter: [camera, _],
            settings,
            ..
        } = &self.request;
        let aovs = self.integrator.aovs_at(at.as_uvec2().into())?;
        Ok(aovs.filter(|_| at.min_element() >= 0.0).and_then(|aovs| {
            let at = (at + UVec2::from(settings.area().origin).as_vec2())
                / UVec2::from(settings.size).as_vec2();
            Some(Pick {
                instance: *scene
                    .instances()
                    .ids()
                    .get(aovs.id.checked_sub(1)? as usize)?,
                point: DeviceCamera::of(camera, settings.size).point(at, aovs.depth, camera),
            })
        }))
    }
}
