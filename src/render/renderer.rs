//! The renderer: it adds samples to a film until something changes, and then starts again.

use super::adaptive::{self, ActiveBlocks};
use super::device_film::DeviceFilm;
use super::launch::Launch;
use super::post::Presenter;
use super::prepared::PreparedScene;
use super::records::*;
use super::sizer::{Batch, LaunchSizer, WorkCursor};
use super::tracer::Launcher;
use super::view::is_orthographic;
use super::{Error, Film, Look, Result, Settings};
use crate::device::{Buffer, Device, Image};
use crate::pack::flags;
use crate::scene::{Camera, Scene};
use glam::{UVec2, Vec2, Vec3};
use std::time::Duration;

pub struct Renderer {
    device: Device,
    settings: Settings,
    look: Look,
    shutter: [Camera; 2],
    prepared: PreparedScene,
    launcher: Launcher,
    filter: Buffer<f32>,
    film: DeviceFilm,
    blocks: ActiveBlocks,
    cursor: WorkCursor,
    /// The work so far, in passes over the whole region.
    traced: f64,
    sizer: LaunchSizer,
    /// Compiled when first needed.
    presenter: Option<Presenter>,
    /// Varies the seed as the camera moves, so that the denoiser has new samples to reuse.
    pub(super) moves: u64,
}

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub instance: usize,
    pub point: Vec3,
    /// Along the line of sight.
    pub depth: f32,
}

impl Renderer {
    pub fn new(device: &Device, scene: &Scene, settings: Settings) -> Result<Self> {
        settings.check()?;
        let presenter = || settings.editing.then(|| Presenter::new(device)).transpose();
        let (presenter, prepared) =
            super::alongside(presenter, || PreparedScene::new(device, scene, &settings));
        let (prepared, size) = (prepared?, settings.area().size);
        Ok(Self {
            device: device.clone(),
            look: Look::default(),
            shutter: [scene.camera(); 2],
            launcher: Launcher::new(device)?,
            filter: device.upload(&settings.filter.offsets())?,
            film: DeviceFilm::new(device, size, prepared.compiled.variant.aovs)?,
            blocks: ActiveBlocks::all(device, size)?,
            cursor: WorkCursor::default(),
            traced: 0.0,
            sizer: LaunchSizer::new(device.info()),
            presenter: presenter?,
            moves: 0,
            prepared,
            settings,
        })
    }

    /// The device memory that each pixel of a large region takes. A shadow catcher counts as AOVs.
    pub fn bytes_per_pixel(settings: &Settings) -> u64 {
        (size_of::<Sum>() + usize::from(settings.wants_aovs()) * size_of::<Aovs>()) as u64
    }

    pub fn set_camera(&mut self, camera: &Camera) -> Result<()> {
        self.set_shutter(camera, camera)
    }

    /// A camera that moves in a straight line while the picture is taken.
    pub fn set_shutter(&mut self, open: &Camera, close: &Camera) -> Result<()> {
        self.moves += u64::from(
            self.settings.editing
                && self.look.denoise
                && self.shutter[0] != *open
                && self.traced > 0.0,
        );
        self.shutter = [*open, *close];
        self.restart(true)
    }

    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        self.prepared.adapt_to(&self.device, &settings)?;
        if settings.filter != self.settings.filter {
            self.filter = self.device.upload(&settings.filter.offsets())?;
        }
        let only_resized = Settings {
            size: self.settings.size,
            ..settings.clone()
        } == self.settings;
        self.settings = settings;
        self.restart(only_resized)
    }

    /// Redoes only what changed, and keeps the camera. After an error the last scene is still there.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<()> {
        self.prepared
            .set_scene(&self.device, scene, &self.settings)?;
        self.restart(false)
    }

    pub fn set_look(&mut self, look: Look) -> Result<()> {
        if self.settings.editing && look.selected.is_some() {
            self.prepared
                .general
                .prepare(&self.device, self.prepared.compiled.variant);
        }
        self.look = look;
        Ok(())
    }

    /// Keeps the denoiser from reusing the frames before the last restart.
    pub fn forget(&mut self) {
        self.presenter.iter_mut().for_each(Presenter::forget);
    }

    fn restart(&mut self, same_light: bool) -> Result<()> {
        (self.cursor, self.traced) = Default::default();
        self.blocks.reset();
        if let Some(presenter) = &mut self.presenter {
            presenter.restart(same_light);
        }
        self.fit_film()?;
        self.film.clear()
    }

    /// A launch trusts the film to suit its settings and its program.
    fn fit_film(&mut self) -> Result<()> {
        let (size, aovs) = (
            self.settings.area().size,
            self.prepared.compiled.variant.aovs,
        );
        if (self.film.size, self.film.has_aovs()) != (size, aovs) {
            // The old one goes first, so that both need not fit.
            self.film = DeviceFilm::new(&self.device, [0; 2], false)?;
            self.blocks = ActiveBlocks::all(&self.device, size)?;
            self.film = DeviceFilm::new(&self.device, size, aovs)?;
        }
        Ok(())
    }

    /// Enqueues about `budget` of work, stopping at `until_spp`, and then the writing of the picture to `target`.
    pub fn advance(
        &mut self,
        budget: Duration,
        until_spp: u32,
        target: Option<&Image>,
    ) -> Result<()> {
        self.fit_film()?;
        let until_spp = until_spp.min(u32::MAX - self.settings.first_sample);
        let screen = target.filter(|target| self.can_write(target));
        let (mut seconds, mut shown) = (budget.as_secs_f64(), false);
        loop {
            let until = until_spp.min(self.judge()?);
            if self.cursor.passes >= until || self.is_converged() {
                break;
            }
            let (samples, places) = (self.sizer.allowance(seconds)?, self.blocks.places());
            let batch = self.cursor.take(samples, places, until);
            // A launch shows only its own pixels, but the rest have not changed since one that showed all.
            shown = screen.is_some() && (shown || batch.places.len() == places as usize);
            seconds -= self.launch(&batch, screen.filter(|_| shown))?;
            // What is left must be worth a launch, and must not begin a pass that it cannot finish.
            let next = if self.is_even() {
                f64::from(places)
            } else {
                0.0
            };
            let too_little = self.sizer.rate().is_some_and(|rate| seconds * rate < next);
            if too_little || seconds <= 0.2 * budget.as_secs_f64() {
                break;
            }
        }
        match target {
            Some(target) if !shown => self.present(target),
            _ => Ok(self.device.flush()?),
        }
    }

    /// Whether the path-tracing kernel can write this image itself.
    fn can_write(&self, target: &Image) -> bool {
        let whole = self.film.partials == 1
            && target.size() == self.film.size
            && self.settings.noise.is_none();
        whole
            && self.look.is_plain()
            && !self.settings.transparent
            && !self.prepared.needs.catches_shadows
    }

    /// Gives the time that it should take.
    fn launch(&mut self, batch: &Batch, screen: Option<&Image>) -> Result<f64> {
        let launch = Launch {
            params: self.params(batch, screen.is_some()),
            scene: &self.prepared.tables,
            film: &self.film,
            blocks: &self.blocks.on_device,
            filter: &self.filter,
            screen,
        };
        let timer = self.launcher.launch(&mut self.prepared.compiled, &launch)?;
        self.device.flush()?;
        self.traced += batch.samples() / self.all_places();
        Ok(self.sizer.launched(timer, batch.samples()))
    }

    fn params(&self, batch: &Batch, shown: bool) -> LaunchParams {
        let (settings, [open, close]) = (&self.settings, &self.shutter);
        let items_per_pixel = (batch.passes.len() as u32).min(self.film.partials);
        let seed = blake3::hash(bytemuck::bytes_of(
            &[settings.seed, self.moves].map(u64::to_le_bytes),
        ));
        LaunchParams {
            views: self
                .shutter
                .map(|camera| DeviceCamera::of(&camera, settings.size)),
            pixel_size: settings.size.map(|side| (side as f32).recip()),
            seed: bytemuck::pod_read_unaligned(&seed.as_bytes()[..8]),
            origin: settings.area().origin,
            size: self.film.size,
            flags: flags(&[
                (is_orthographic(open), LAUNCH_ORTHOGRAPHIC),
                (open != close, LAUNCH_MOVING),
                (settings.cull, LAUNCH_CULL),
                (settings.transparent, LAUNCH_TRANSPARENT),
                (self.prepared.needs.catches_shadows, LAUNCH_CATCHERS),
                (self.blocks.are_chosen(), LAUNCH_ACTIVE_BLOCKS),
                (shown, LAUNCH_WRITES_SCREEN),
            ]),
            max_bounces: settings.max_bounces,
            clamp: settings.clamp.unwrap_or(f32::INFINITY),
            partials: self.film.partials,
            first_sample: settings.first_sample + batch.passes.start,
            end_sample: settings.first_sample + batch.passes.end,
            items_per_pixel,
            first_item: batch.places.start * items_per_pixel,
            end_item: batch.places.end * items_per_pixel,
            gain: self.look.exposure.exp2(),
            tone_map: self.look.tone_map as u32,
            samples_per_item: 1,
        }
    }

    /// Judges the blocks if that is due, and gives the pass at which it next will be.
    fn judge(&mut self) -> Result<u32> {
        let Some(error) = self.settings.noise else {
            return Ok(u32::MAX);
        };
        let samples = self.cursor.passes;
        if self.blocks.next_judgement(samples) == samples {
            let noise = self.block_noise()?;
            self.blocks.judge(&noise, samples, error)?;
        }
        Ok(self.blocks.next_judgement(samples))
    }

    fn block_noise(&mut self) -> Result<Vec<adaptive::BlockNoise>> {
        Presenter::made(&mut self.presenter, &self.device)?.block_noise(&self.film)
    }

    /// Enqueues writing the picture to `target`, scaled to fill it.
    pub fn present(&mut self, target: &Image) -> Result<()> {
        self.fit_film()?;
        let presenter = Presenter::made(&mut self.presenter, &self.device)?;
        presenter.present(
            &self.film,
            &self.look,
            &self.shutter[0],
            self.cursor.passes,
            target,
        )?;
        Ok(self.device.flush()?)
    }

    /// The samples that have been enqueued for every pixel that is still being sampled.
    pub fn samples(&self) -> u32 {
        self.cursor.passes
    }

    /// The mean number of samples enqueued for a pixel.
    pub fn traced(&self) -> f64 {
        self.traced
    }

    /// The time of one sample for every pixel, once it is known.
    pub fn seconds_per_sample(&self) -> Option<f64> {
        self.sizer.rate().map(|rate| self.all_places() / rate)
    }

    fn all_places(&self) -> f64 {
        self.blocks.on_device.len() as f64 * f64::from(BLOCK * BLOCK)
    }

    /// Whether no pass is half done.
    pub fn is_even(&self) -> bool {
        self.cursor.places == 0
    }

    /// Whether every block has reached [`Settings::noise`].
    pub fn is_converged(&self) -> bool {
        self.blocks.places() == 0
    }

    /// Waits, and estimates the picture's relative error.
    pub fn noise(&mut self) -> Result<f32> {
        Ok(adaptive::error(&self.block_noise()?))
    }

    /// Waits, and counts the rays since the last restart.
    pub fn rays(&self) -> Result<u64> {
        self.film.rays()
    }

    /// Waits, and tells what a pixel of the region shows, if there are AOVs.
    pub fn pick(&self, pixel: [f32; 2]) -> Result<Option<Pick>> {
        let (at, size) = (Vec2::from(pixel), UVec2::from(self.film.size));
        if !self.film.has_aovs() || !(at.cmpge(Vec2::ZERO) & at.cmplt(size.as_vec2())).all() {
            return Ok(None);
        }
        let (mut aovs, partial) = (
            [Aovs::default()],
            self.settings.first_sample % self.film.partials,
        );
        self.film.aovs.read_into(
            ((partial * size.y + at.y as u32) * size.x + at.x as u32) as usize,
            &mut aovs,
        )?;
        let ([Aovs { id, depth, .. }], camera) = (aovs, &self.shutter[0]);
        let at = (at + UVec2::from(self.settings.area().origin).as_vec2())
            / UVec2::from(self.settings.size).as_vec2();
        let point =
            DeviceCamera::of(camera, self.settings.size).point(at, depth, is_orthographic(camera));
        Ok(id.checked_sub(1).map(|instance| Pick {
            instance: instance as usize,
            point,
            depth,
        }))
    }

    /// Waits, and reads the sums.
    pub fn film(&self) -> Result<Film> {
        self.film.read()
    }

    /// Carries on from a film that was read at the end of a pass, with the same scene and settings.
    pub fn restore(&mut self, film: &Film) -> Result<()> {
        self.restart(false)?;
        let pixels = self.film.pixels();
        let lengths = [
            film.sums.len(),
            film.counts.len(),
            film.aovs.as_ref().map_or(pixels, Vec::len),
        ];
        if film.size != self.film.size
            || lengths != [pixels; 3]
            || (self.film.has_aovs() && film.aovs.is_none())
        {
            return Err(Error::Settings(
                "the saved sums are not of this size, or lack layers".into(),
            ));
        }
        self.film.write(film)?;
        self.cursor.passes = film.counts.iter().copied().max().unwrap_or(0);
        self.traced = film.counts.iter().copied().map(f64::from).sum::<f64>() / pixels as f64;
        if self.settings.noise.is_some() {
            let noise = self.block_noise()?;
            self.blocks.keep(&noise, self.cursor.passes, |_| true)?;
        }
        Ok(())
    }
}
