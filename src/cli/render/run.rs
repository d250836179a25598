//! One run of `claro render`: its scene and devices, and the steps that each picture takes.

use super::{Args, Identity, Product};
use crate::cli::terminal::{Bar, Terminal};
use crate::cli::{Result, values};
use crate::device;
use crate::output::{self, Fingerprint, Format, Part, PictureWriter, Radiance, TiledFilm, Within};
use crate::post::{self, Look};
use crate::render::Picture;
use crate::session::{Checkpoint, Progress, Task, Timeline, WorkerPool, WorkerStatus};
use clap::ArgMatches;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

pub struct Run<'a> {
    /// With the scene's defaults.
    pub args: Arc<Args>,
    pub product: Product,
    pub identity: Identity,
    pub pool: WorkerPool,
    pub timeline: Timeline,
    pub writer: PictureWriter,
    pub terminal: &'a Terminal,
    /// Set by a signal.
    pub interrupted: Arc<AtomicBool>,
    /// The post chain's program, compiled while the picture is traced.
    compiling: Option<JoinHandle<()>>,
    /// The scene's own.
    exposure: Option<f32>,
    load_seconds: f64,
    pictures: u32,
    dropped: u64,
    /// Of the last picture.
    spp: f64,
    tiles: usize,
}

impl<'a> Run<'a> {
    /// Starts the drivers while the scene loads. Each takes up to a second.
    pub fn start(args: &Args, matches: &ArgMatches, terminal: &'a Terminal) -> Result<Self> {
        let started = terminal.started;
        let (own_args, matches) = (args.clone(), matches.clone());
        let loader = std::thread::spawn(move || -> Result<_> {
            let loaded = own_args.shared.load()?;
            let args = own_args.for_scene(&loaded.scene)?;
            let identity = Identity::new(&args, &matches, &loaded)?;
            log::debug!("loaded the scene");
            Ok((
                Arc::new(args),
                loaded,
                identity,
                started.elapsed().as_secs_f64(),
            ))
        });
        let mut pool = WorkerPool::start(device::choose_many(args.shared.device.as_deref())?);
        log::debug!("chose the devices");
        let (args, loaded, identity, load_seconds) =
            loader.join().map_err(|_| "the scene's loader stopped")??;

        let product = args.product(loaded.animation.is_some())?;
        let timeline = super::timeline(&args, product, loaded.clone());
        values::distinct(loaded.inputs(), args.all_outputs(product, &timeline)?)?;
        let writer = args
            .shared
            .look
            .writer(loaded.scene.exposure(), &args.output)?;
        let mut compiling = None;
        // A CPU has no cores to spare for it.
        if pool.workers[0].info.is_gpu && !Format::of(&args.output)?.holds_radiance() {
            let (device, pixels) = (pool.device()?, vec![[0.0; 3]]);
            let pixel = Picture {
                size: [1, 1],
                pixels,
                aovs: None,
            };
            // A failure will show again in the real picture.
            let compile = move || drop(post::apply_look(&device, &pixel, &Look::default()));
            compiling = Some(std::thread::spawn(compile));
        }
        // Until here there is nothing to save, and a signal may end the process.
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        ctrlc::set_handler(move || {
            if flag.swap(true, Relaxed) {
                device::exit(device::INTERRUPTED);
            }
        })?;
        Ok(Self {
            args,
            pool,
            writer,
            terminal,
            interrupted,
            compiling,
            exposure: loaded.scene.exposure(),
            product,
            identity,
            timeline,
            load_seconds,
            pictures: 0,
            dropped: 0,
            spp: 0.0,
            tiles: 0,
        })
    }

    /// Whether a signal kept this tiled film from its goal.
    pub fn was_cut_short(&self, tiled: &TiledFilm) -> Result<bool> {
        Ok(self.interrupted.load(Relaxed) && tiled.lacks(&self.args.samples()?) > 0)
    }

    /// Renders a frame, or with `None` the scene at rest. The bar shows it as one of several.
    pub fn render(
        &mut self,
        frame: Option<u32>,
        checkpoint: Option<PathBuf>,
        bar: &Bar,
        (done, of): (usize, usize),
    ) -> Result<TiledFilm> {
        let args = &self.args;
        let task = Task {
            request: self.timeline.request(frame, args.settings()),
            samples: args.samples()?,
            time: args.time,
            tile_rows: args.long.tile_rows,
            checkpoint: checkpoint.map(|path| Checkpoint {
                path,
                every: args.long.checkpoint_every,
                render: (self.fingerprint(frame))
                    .with("first-sample", args.long.first_sample)
                    .with("layers", args.settings().aovs),
            }),
        };
        let label = frame
            .map(|frame| format!("frame {frame}, "))
            .unwrap_or_default();
        let tiled = self.pool.render(&task, &mut |progress| {
            let &Progress {
                fraction,
                spp,
                rate,
            } = progress;
            let message = match rate {
                Some(rate) => format!("{label}{spp:.0} samples, {:.2} M/s", rate / 1e6),
                None => format!("{label}preparing"),
            };
            bar.show((done as f64 + fraction) / of as f64, message);
            !self.interrupted.load(Relaxed)
        })?;
        log::debug!("traced the picture");
        self.compiling.take().map(JoinHandle::join);
        (self.spp, self.tiles) = (tiled.mean_count(), tiled.tiles.len());
        self.pictures += 1;
        self.dropped += tiled.dropped();
        Ok(tiled)
    }

    /// The picture of a tiled film, and what its file is to say of it.
    pub fn radiance(&self, frame: Option<u32>, tiled: TiledFilm) -> Radiance {
        let args = &self.args;
        let samples = tiled
            .samples()
            .filter(|_| args.shared.sampling.noise.is_none());
        let part = Part::new(
            self.fingerprint(frame),
            samples.cloned().unwrap_or_default(),
            self.exposure,
        );
        let within = args.region.map(|it| Within {
            origin: it.origin.map(|n| n as i32),
            whole: args.size(),
        });
        Radiance {
            picture: tiled.into_picture(),
            content: args.content(),
            within,
            part: Some(part),
            stamp: None,
        }
    }

    pub fn save(&mut self, path: &Path, frame: Option<u32>, tiled: TiledFilm) -> Result<()> {
        let stamp = frame.map(|it| self.identity.stamp(&self.args, &self.timeline, it));
        let radiance = Radiance {
            stamp: stamp.transpose()?,
            ..self.radiance(frame, tiled)
        };
        self.writer.save(path, radiance, || Ok(self.pool.device()?))
    }

    fn fingerprint(&self, frame: Option<u32>) -> Fingerprint {
        self.identity.fingerprint(&self.timeline, frame)
    }

    fn rate(&self) -> f64 {
        let traced: u64 = self.pool.workers.iter().map(|worker| worker.traced).sum();
        traced as f64 / self.pool.busy.as_secs_f64().max(1e-9)
    }

    fn device_names(&self) -> String {
        let names = self
            .pool
            .workers
            .iter()
            .map(|worker| worker.info.name.as_str());
        names.collect::<Vec<_>>().join(" + ")
    }

    /// The end of a sentence about what was saved.
    pub fn pace(&self) -> String {
        let (seconds, millions) = (
            self.terminal.started.elapsed().as_secs_f64(),
            self.rate() / 1e6,
        );
        format!(
            " in {seconds:.1} s, {millions:.2} million samples a second on {}",
            self.device_names()
        )
    }

    pub fn save_stats(&self) -> Result<()> {
        if self.dropped > 0 {
            log::warn!(
                "{} samples were not finite, and were left out",
                self.dropped
            );
        }
        let Some(path) = &self.args.shared.stats else {
            return Ok(());
        };
        let peak = |worker: &WorkerStatus| {
            worker
                .device
                .as_ref()
                .map_or(0, device::Device::peak_memory)
        };
        let workers = &self.pool.workers;
        let devices = workers.iter().map(|worker| {
            json!({
                "index": worker.info.index,
                "name": worker.info.name,
                "samples": worker.traced,
                "failed": worker.failed,
                "peak_memory_bytes": peak(worker),
            })
        });
        let stats = json!({
            "device": self.device_names(),
            "devices": devices.collect::<Vec<_>>(),
            "size": self.args.size(),
            "spp": self.spp.round() as u32,
            "mean_spp": self.spp,
            "tiles": self.tiles,
            "frames": self.pictures,
            "samples_per_second": self.rate(),
            "dropped_samples": self.dropped,
            "load_seconds": self.load_seconds,
            "first_image_seconds": self.pool.first_image.map(|at| (at - self.terminal.started).as_secs_f64()),
            "render_seconds": self.pool.busy.as_secs_f64(),
            "total_seconds": self.terminal.started.elapsed().as_secs_f64(),
            "peak_memory_bytes": workers.iter().map(peak).max(),
        });
        Ok(output::write_json(path, &stats)?)
    }
}
