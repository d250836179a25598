//! The renderer: it adds samples to a film until something changes, and then starts again.

use super::adaptive::{self, Tiles};
use super::launch::Launch;
use super::pace::{Pace, Progress, Slice};
use super::post::Presenter;
use super::records::*;
use super::stage::Stage;
use super::sums::Sums;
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
    stage: Stage,
    launcher: Launcher,
    filter: Buffer<f32>,
    film: Sums,
    tiles: Tiles,
    progress: Progress,
    /// The work so far, in passes over the whole region.
    traced: f64,
    pace: Pace,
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
        let (presenter, stage) =
            super::alongside(presenter, || Stage::new(device, scene, &settings));
        let (stage, size) = (stage?, settings.area().size);
        Ok(Self {
            device: device.clone(),
            look: Look::default(),
            shutter: [scene.camera; 2],
            launcher: Launcher::new(device)?,
            filter: device.upload(&settings.filter.offsets())?,
            film: Sums::new(device, size, stage.compiled.variant.layers)?,
            tiles: Tiles::all(device, size)?,
            progress: Progress::default(),
            traced: 0.0,
            pace: Pace::new(device.info()),
            presenter: presenter?,
            moves: 0,
            stage,
            settings,
        })
    }

    /// The device memory that each pixel of a large region takes. A shadow catcher counts as layers.
    pub fn bytes_per_pixel(settings: &Settings) -> u64 {
        (size_of::<Sum>() + usize::from(settings.wants_layers()) * size_of::<Layers>()) as u64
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
        self.stage.suit(&self.device, &settings)?;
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
        self.stage.set_scene(&self.device, scene, &self.settings)?;
        self.restart(false)
    }

    pub fn set_look(&mut self, look: Look) -> Result<()> {
        if self.settings.editing && look.selected.is_some() {
            self.stage
                .spare
                .prepare(&self.device, self.stage.compiled.variant);
        }
        self.look = look;
        Ok(())
    }

    /// Keeps the denoiser from reusing the frames before the last restart.
    pub fn forget(&mut self) {
        self.presenter.iter_mut().for_each(Presenter::forget);
    }

    fn restart(&mut self, same_light: bool) -> Result<()> {
        (self.progress, self.traced) = Default::default();
        self.tiles.reset();
        if let Some(presenter) = &mut self.presenter {
            presenter.restart(same_light);
        }
        self.fit_film()?;
        self.film.clear()
    }

    /// A launch trusts the film to suit its settings and its program.
    fn fit_film(&mut self) -> Result<()> {
        let (size, layers) = (
            self.settings.area().size,
            self.stage.compiled.variant.layers,
        );
        if (self.film.size, self.film.has_layers()) != (size, layers) {
            // The old one goes first, so that both need not fit.
            self.film = Sums::new(&self.device, [0; 2], false)?;
            self.tiles = Tiles::all(&self.device, size)?;
            self.film = Sums::new(&self.device, size, layers)?;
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
            if self.progress.passes >= until || self.is_converged() {
                break;
            }
            let (samples, places) = (self.pace.allowance(seconds)?, self.tiles.places());
            let slice = self.progress.take(samples, places, until);
            // A launch shows only its own pixels, but the rest have not changed since one that showed all.
            shown = screen.is_some() && (shown || slice.places.len() == places as usize);
            seconds -= self.launch(&slice, screen.filter(|_| shown))?;
            // What is left must be worth a launch, and must not begin a pass that it cannot finish.
            let next = if self.is_even() {
                f64::from(places)
            } else {
                0.0
            };
            let too_little = self.pace.rate().is_some_and(|rate| seconds * rate < next);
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
        let whole = self.film.strands == 1
            && target.size() == self.film.size
            && self.settings.noise.is_none();
        whole
            && self.look.is_plain()
            && !self.settings.transparent
            && !self.stage.needs.catches_shadows
    }

    /// Gives the time that it should take.
    fn launch(&mut self, slice: &Slice, screen: Option<&Image>) -> Result<f64> {
        let launch = Launch {
            shot: self.shot(slice, screen.is_some()),
            scene: &self.stage.tables,
            film: &self.film,
            tiles: &self.tiles.on_device,
            filter: &self.filter,
            screen,
        };
        let span = self.launcher.launch(&mut self.stage.compiled, &launch)?;
        self.device.flush()?;
        self.traced += slice.samples() / self.all_places();
        Ok(self.pace.launched(span, slice.samples()))
    }

    fn shot(&self, slice: &Slice, shown: bool) -> Shot {
        let (settings, [open, close]) = (&self.settings, &self.shutter);
        let runs = (slice.passes.len() as u32).min(self.film.strands);
        let seed = blake3::hash(bytemuck::bytes_of(
            &[settings.seed, self.moves].map(u64::to_le_bytes),
        ));
        Shot {
            views: self.shutter.map(|camera| View::of(&camera, settings.size)),
            pixel_size: settings.size.map(|side| (side as f32).recip()),
            seed: bytemuck::pod_read_unaligned(&seed.as_bytes()[..8]),
            origin: settings.area().origin,
            size: self.film.size,
            flags: flags(&[
                (is_orthographic(open), SHOT_ORTHOGRAPHIC),
                (open != close, SHOT_MOVING),
                (settings.cull, SHOT_CULL),
                (settings.transparent, SHOT_TRANSPARENT),
                (self.stage.needs.catches_shadows, SHOT_CATCHERS),
                (self.tiles.are_chosen(), SHOT_CHOSEN_TILES),
                (shown, SHOT_SHOWN),
            ]),
            max_bounces: settings.max_bounces,
            clamp: settings.clamp.unwrap_or(f32::INFINITY),
            strands: self.film.strands,
            first_sample: settings.first_sample + slice.passes.start,
            end_sample: settings.first_sample + slice.passes.end,
            runs,
            first_item: slice.places.start * runs,
            end_item: slice.places.end * runs,
            gain: self.look.exposure.exp2(),
            tone_map: self.look.tone_map as u32,
            turns: 1,
        }
    }

    /// Judges the tiles if that is due, and gives the pass at which it next will be.
    fn judge(&mut self) -> Result<u32> {
        let Some(error) = self.settings.noise else {
            return Ok(u32::MAX);
        };
        let samples = self.progress.passes;
        if self.tiles.next_judgement(samples) == samples {
            let noise = self.tile_noise()?;
            self.tiles.judge(&noise, samples, error)?;
        }
        Ok(self.tiles.next_judgement(samples))
    }

    fn tile_noise(&mut self) -> Result<Vec<adaptive::TileNoise>> {
        Presenter::made(&mut self.presenter, &self.device)?.tile_noise(&self.film)
    }

    /// Enqueues writing the picture to `target`, scaled to fill it.
    pub fn present(&mut self, target: &Image) -> Result<()> {
        self.fit_film()?;
        let presenter = Presenter::made(&mut self.presenter, &self.device)?;
        presenter.present(
            &self.film,
            &self.look,
            &self.shutter[0],
            self.progress.passes,
            target,
        )?;
        Ok(self.device.flush()?)
    }

    /// The samples that have been enqueued for every pixel that is still being sampled.
    pub fn samples(&self) -> u32 {
        self.progress.passes
    }

    /// The mean number of samples enqueued for a pixel.
    pub fn traced(&self) -> f64 {
        self.traced
    }

    /// The time of one sample for every pixel, once it is known.
    pub fn seconds_per_sample(&self) -> Option<f64> {
        self.pace.rate().map(|rate| self.all_places() / rate)
    }

    fn all_places(&self) -> f64 {
        self.tiles.on_device.len() as f64 * f64::from(TILE * TILE)
    }

    /// Whether no pass is half done.
    pub fn is_even(&self) -> bool {
        self.progress.places == 0
    }

    /// Whether every tile has reached [`Settings::noise`].
    pub fn is_converged(&self) -> bool {
        self.tiles.places() == 0
    }

    /// Waits, and estimates the picture's relative error.
    pub fn noise(&mut self) -> Result<f32> {
        Ok(adaptive::error(&self.tile_noise()?))
    }

    /// Waits, and counts the rays since the last restart.
    pub fn rays(&self) -> Result<u64> {
        self.film.rays()
    }

    /// Waits, and tells what a pixel of the region shows, if there are layers.
    pub fn pick(&self, pixel: [f32; 2]) -> Result<Option<Pick>> {
        let (at, size) = (Vec2::from(pixel), UVec2::from(self.film.size));
        if !self.film.has_layers() || !(at.cmpge(Vec2::ZERO) & at.cmplt(size.as_vec2())).all() {
            return Ok(None);
        }
        let (mut layers, strand) = (
            [Layers::default()],
            self.settings.first_sample % self.film.strands,
        );
        self.film.layers.read_into(
            ((strand * size.y + at.y as u32) * size.x + at.x as u32) as usize,
            &mut layers,
        )?;
        let ([Layers { id, depth, .. }], camera) = (layers, &self.shutter[0]);
        let at = (at + UVec2::from(self.settings.area().origin).as_vec2())
            / UVec2::from(self.settings.size).as_vec2();
        let point = View::of(camera, self.settings.size).point(at, depth, is_orthographic(camera));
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
            film.layers.as_ref().map_or(pixels, Vec::len),
        ];
        if film.size != self.film.size
            || lengths != [pixels; 3]
            || (self.film.has_layers() && film.layers.is_none())
        {
            return Err(Error::Settings(
                "the saved sums are not of this size, or lack layers".into(),
            ));
        }
        self.film.write(film)?;
        self.progress.passes = film.counts.iter().copied().max().unwrap_or(0);
        self.traced = film.counts.iter().copied().map(f64::from).sum::<f64>() / pixels as f64;
        if self.settings.noise.is_some() {
            let noise = self.tile_noise()?;
            self.tiles.keep(&noise, self.progress.passes, |_| true)?;
        }
        Ok(())
    }
}
