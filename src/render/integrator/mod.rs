//! The integrator: it adds samples to a film until something changes, and then starts again.

mod ahead;
mod params;

use super::adaptive::{self, ActiveBlocks};
use super::compositing::CompositingLayout;
use super::device_film::DeviceFilm;
use super::guide::Learner;
use super::launch::LaunchArguments;
use super::limits::LimitWarnings;
use super::photons::PhotonMap;
use super::prepared::PreparedScene;
use super::records::*;
use super::sizer::{Batch, LaunchSizer, WorkCursor};
use super::{Error, Film, Result, Settings};
use crate::device::{Buffer, Device, Image, PixelFormat, Value};
use crate::scene::{Camera, LightGroups, Scene};
use std::time::Duration;

pub struct Integrator {
    device: Device,
    settings: Settings,
    shutter: [Camera; 2],
    prepared: PreparedScene,
    filter: Buffer<f32>,
    film: DeviceFilm,
    blocks: ActiveBlocks,
    cursor: WorkCursor,
    /// The work so far, in passes over the whole region.
    traced: f64,
    sizer: LaunchSizer,
    /// For paths that are not the picture's own.
    scratch_sizer: LaunchSizer,
    learner: Learner,
    photons: PhotonMap,
    /// Whether the first samples reuse the last frame's light samples.
    resamples: bool,
    /// Stands in where a launch writes no screen.
    no_screen: Image,
    /// Hashed with the seed.
    variation: u64,
    camera_media: u64,
    /// The samples of single pixels in the passes that are whole, all of which the film must hold.
    due: u64,
    /// What `COUNT_KERNELS` must come to.
    kernels_due: u64,
    warnings: LimitWarnings,
}

/// An image that a launch writes itself, with no post chain.
#[derive(Clone, Copy)]
pub struct DirectOutput<'a> {
    pub image: &'a Image,
    pub gain: f32,
    pub tone_map: u32,
}

impl Integrator {
    pub fn new(
        device: &Device,
        scene: &Scene,
        shutter: [Camera; 2],
        settings: Settings,
    ) -> Result<Self> {
        settings.check()?;
        let (prepared, size) = (
            PreparedScene::new(device, scene, &settings)?,
            settings.area().size,
        );
        let mut integrator = Self {
            device: device.clone(),
            shutter,
            filter: device.upload(&settings.filter.offsets())?,
            film: DeviceFilm::new(
                device,
                size,
                prepared.compiled.variant.has_aovs(),
                CompositingLayout::of(&settings, &prepared.light_groups),
            )?,
            blocks: ActiveBlocks::all(device, size)?,
            cursor: WorkCursor::default(),
            traced: 0.0,
            sizer: LaunchSizer::new(device.info()),
            scratch_sizer: LaunchSizer::new(device.info()),
            learner: Learner::new(device)?,
            photons: PhotonMap::default(),
            resamples: false,
            no_screen: device.image([1, 1], PixelFormat::Rgba8)?,
            variation: 0,
            camera_media: 0,
            due: 0,
            kernels_due: 0,
            warnings: LimitWarnings::default(),
            prepared,
            settings,
        };
        integrator.fit_lens()?;
        integrator.find_camera_media();
        Ok(integrator)
    }

    /// The device memory that each pixel of a large region takes. A shadow catcher counts as AOVs.
    pub fn bytes_per_pixel(settings: &Settings) -> u64 {
        let vectors = usize::from(settings.light_groups) * LightGroups::MOST
            + usize::from(settings.passes) * PASS_VECTORS as usize;
        (size_of::<Sum>()
            + usize::from(settings.wants_aovs()) * size_of::<Aovs>()
            + vectors * size_of::<glam::Vec4>()) as u64
    }

    /// The camera as the shutter opens and as it closes. Each variation has noise of its own.
    pub fn set_shutter(&mut self, shutter: [Camera; 2], variation: u64) -> Result<()> {
        (self.shutter, self.variation) = (shutter, variation);
        self.forget();
        self.restart()
    }

    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        self.prepared.adapt_to(&self.device, &settings)?;
        if settings.filter != self.settings.filter {
            self.filter = self.device.upload(&settings.filter.offsets())?;
        }
        if !settings.same_whole(&self.settings) {
            self.forget();
        }
        self.settings = settings;
        self.restart()
    }

    /// Redoes only what changed, and keeps the camera. After an error the last scene is still there.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<()> {
        self.prepared
            .set_scene(&self.device, scene, &self.settings)?;
        self.forget();
        self.restart()
    }

    /// Begins compiling a program that can run any edit of the scene.
    pub fn expect_edits(&mut self) {
        self.prepared.expect_edits(&self.device);
    }

    /// The same, and changes to it once it is ready.
    pub fn prepare_for_edits(&mut self) -> Result<()> {
        self.expect_edits();
        self.prepared.take_general_program()
    }

    pub fn restart(&mut self) -> Result<()> {
        self.resamples = false;
        (self.cursor, self.traced, self.due, self.kernels_due) = Default::default();
        self.fit_lens()?;
        self.find_camera_media();
        self.blocks.reset();
        self.fit_film()?;
        self.film.clear()
    }

    /// The camera need not be one of the scene's, which the program was made for.
    fn fit_lens(&mut self) -> Result<()> {
        let features = &mut self.prepared.needs.features;
        if !features.contains(self.shutter[0].features()) {
            features.insert(self.shutter[0].features());
            self.prepared.adapt_to(&self.device, &self.settings)?;
        }
        Ok(())
    }

    /// A launch trusts the film to suit its settings and its program.
    fn fit_film(&mut self) -> Result<()> {
        let (size, aovs) = (
            self.settings.area().size,
            self.prepared.compiled.variant.has_aovs(),
        );
        let layout = CompositingLayout::of(&self.settings, &self.prepared.light_groups);
        if (self.film.size, self.film.has_aovs(), &self.film.layout) != (size, aovs, &layout) {
            // The old one goes first, so that both need not fit.
            self.film = DeviceFilm::new(&self.device, [0; 2], false, Default::default())?;
            self.blocks = ActiveBlocks::all(&self.device, size)?;
            self.film = DeviceFilm::new(&self.device, size, aovs, layout)?;
        }
        Ok(())
    }

    /// Enqueues about `budget` of work, stopping at `until_spp`. Says whether that writes all of `output`.
    pub fn advance(
        &mut self,
        budget: Duration,
        until_spp: u32,
        output: Option<DirectOutput>,
    ) -> Result<bool> {
        self.fit_film()?;
        self.prepared
            .take_good_trees(&self.device, &self.settings, false)?;
        let until_spp = until_spp.min(u32::MAX - self.settings.first_sample);
        let screen = output.filter(|it| self.can_write(it.image));
        let (mut seconds, mut shown) = (budget.as_secs_f64(), false);
        loop {
            let until = until_spp.min(self.judge()?);
            if self.cursor.passes >= until || self.is_converged() {
                break;
            }
            let Some(end) = self.prepare_next_sample(&mut seconds, true)? else {
                break;
            };
            let until = until.min(end - self.settings.first_sample);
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
        self.device.flush()?;
        // Until now they would have taken cores from the first picture.
        if self.cursor.passes > 0 {
            self.prepared.begin_good_trees()?;
        }
        Ok(shown)
    }

    /// Waits for the good trees, and says whether they have taken the place of quick ones.
    pub fn await_good_trees(&mut self) -> Result<bool> {
        self.prepared.begin_good_trees()?;
        self.prepared
            .take_good_trees(&self.device, &self.settings, true)
    }

    /// One launch, however long it takes.
    #[cfg(test)]
    pub(crate) fn launch_at_once(&mut self, spp: u32) -> Result<f64> {
        let batch = self.cursor.take(f64::MAX, self.blocks.places(), spp);
        self.launch(&batch, None)
    }

    #[cfg(test)]
    pub(crate) fn variant(&self) -> super::variant::Variant {
        self.prepared.compiled.variant
    }

    /// Whether the path-tracing kernel can write this image itself.
    fn can_write(&self, target: &Image) -> bool {
        let whole = self.film.partials == 1
            && target.size() == self.film.size
            && self.settings.noise.is_none();
        whole && !self.settings.transparent && !self.prepared.needs.catches_shadows
    }

    /// Gives the time that it should take.
    fn launch(&mut self, batch: &Batch, output: Option<DirectOutput>) -> Result<f64> {
        let launch = LaunchArguments {
            screen: output.map_or(&self.no_screen, |it| it.image),
            sums: &self.film.sums,
            aovs: &self.film.aovs,
            counters: &self.film.counters,
            blocks: &self.blocks.on_device,
            filter: &self.filter,
            params: Value(batch.given_to(
                self.params(output),
                self.settings.first_sample,
                self.film.partials,
            )),
        };
        let PreparedScene {
            compiled, tables, ..
        } = &mut self.prepared;
        let enqueue = || {
            let launched = compiled.launch(&launch, tables);
            launched.inspect(|it| self.kernels_due += it.kernels)
        };
        let seconds = self.sizer.launch(&self.device, batch, enqueue)?;
        self.traced += batch.samples() / self.all_places();
        if self.is_even() {
            self.due += batch.passes.len() as u64 * self.blocks.pixels(self.film.size);
        }
        Ok(seconds)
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
        adaptive::measure(&mut self.prepared.compiled.measure_blocks, &self.film)
    }

    /// The film where it is, for the post chain.
    pub fn device_film(&mut self) -> Result<&DeviceFilm> {
        self.fit_film().map(|()| &self.film)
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

    /// Waits, and reads the AOVs that a pixel of the region has from the first sample on.
    pub fn aovs_at(&self, [x, y]: [u32; 2]) -> Result<Option<Aovs>> {
        let [width, height] = self.film.size;
        if !self.film.has_aovs() || x >= width || y >= height {
            return Ok(None);
        }
        let (mut aovs, partial) = (
            [Aovs::default()],
            self.settings.first_sample % self.film.partials,
        );
        self.film
            .aovs
            .read_into(((partial * height + y) * width + x) as usize, &mut aovs)?;
        Ok(Some(aovs[0]))
    }

    /// Waits, and reads the sums. It fails if the driver has left out any of the work.
    pub fn film(&self) -> Result<Film> {
        let film = self.film.read(self.settings.noise.is_some())?;
        if film.samples() < self.due
            || self.film.counted(COUNT_KERNELS)? < self.kernels_due
            || self.film.counted(COUNT_UNFINISHED)? > 0
        {
            return Err(Error::Unfinished(self.device.info().name.clone()));
        }
        self.warn_of_limits().map(|()| film)
    }

    /// Waits, and warns once of each limit that paths have met.
    pub fn warn_of_limits(&self) -> Result<()> {
        self.warnings
            .paths(&self.film, self.prepared.solids.medium_bits)
    }

    /// Carries on from a film that was read at the end of a pass, with the same scene and settings.
    pub fn restore(&mut self, film: &Film) -> Result<()> {
        self.restart()?;
        let pixels = self.film.pixels();
        let lengths = [
            film.sums.len(),
            film.counts.len(),
            film.aovs.as_ref().map_or(pixels, Vec::len),
        ];
        if film.size != self.film.size
            || lengths != [pixels; 3]
            || film.compositing.layout != self.film.layout
            || (self.film.has_aovs() && film.aovs.is_none())
        {
            return Err(Error::Settings(
                "the saved sums are not of this size, or lack layers".into(),
            ));
        }
        self.film.write(film)?;
        self.due = film.samples();
        self.cursor.passes = film.counts.iter().copied().max().unwrap_or(0);
        self.traced = film.counts.iter().copied().map(f64::from).sum::<f64>() / pixels as f64;
        if self.settings.noise.is_some() {
            let noise = self.block_noise()?;
            self.blocks.keep(&noise, self.cursor.passes, |_| true)?;
        }
        Ok(())
    }
}
