//! One run of `claro render`: its scene and devices, and the steps that each picture takes.

use super::{Args, Subject, cameras};
use crate::cli::Result;
use crate::cli::terminal::{Bar, Terminal};
use crate::device;
use crate::load::Loaded;
use crate::output::{self, CameraHeader, Fingerprint, Format, Part, Radiance, TiledFilm, Within};
use crate::post::{self, Look};
use crate::render::Picture;
use crate::session::{Checkpoint, Progress, Task, WorkerPool, WorkerStatus, finish_passes};
use clap::ArgMatches;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

pub struct Run<'a> {
    pub subject: Subject,
    /// The cameras that are done, and all of them.
    pub cameras: (usize, usize),
    pub pool: WorkerPool,
    pub terminal: &'a Terminal,
    /// Set by a signal.
    pub interrupted: Arc<AtomicBool>,
    /// The post chain's program, compiled while the picture is traced.
    compiling: Option<JoinHandle<()>>,
    load_seconds: f64,
    pictures: u32,
    dropped: u64,
    /// Of the last picture.
    spp: f64,
    tiles: usize,
}

/// With `--camera all`: the scene, and the flags for each camera after the first.
pub type OtherCameras = Option<(Loaded, Vec<Args>)>;

impl<'a> Run<'a> {
    /// Starts the drivers while the scene loads. Each takes up to a second.
    pub fn start(
        args: &Args,
        matches: &ArgMatches,
        terminal: &'a Terminal,
    ) -> Result<(Self, OtherCameras)> {
        let started = terminal.started;
        let (own_args, matches) = (args.clone(), matches.clone());
        let loader = std::thread::spawn(move || -> Result<_> {
            let (args, loaded, others) = match own_args.shared.scene.camera.as_deref() {
                Some(cameras::ALL) => {
                    let loaded = own_args.load_for_all()?;
                    let mut all = cameras::each(&own_args, &loaded)?;
                    let first = all.remove(0);
                    (first.clone(), first.reopen(&loaded)?, Some((loaded, all)))
                }
                _ => (own_args.clone(), own_args.shared.load()?, None),
            };
            log::debug!("loaded the scene");
            let seconds = started.elapsed().as_secs_f64();
            Ok((Subject::new(&args, &matches, &loaded)?, others, seconds))
        });
        let mut pool = WorkerPool::start(device::choose_many(args.shared.device.as_deref())?);
        log::debug!("chose the devices");
        let (subject, others, load_seconds) =
            loader.join().map_err(|_| "the scene's loader stopped")??;
        let mut compiling = None;
        // A CPU has no cores to spare for it.
        if pool.workers[0].info.is_gpu && !Format::of(&args.output)?.holds_radiance() {
            let (device, pixels) = (pool.device()?, vec![[0.0; 3]]);
            let pixel = Picture {
                size: [1, 1],
                pixels,
                ..Picture::default()
            };
            // A failure will show again in the real picture.
            let compile = move || drop(post::apply_look(&device, &pixel, &Look::default()));
            compiling = Some(std::thread::spawn(compile));
        }
        // Until here there is nothing to save, and a signal may end the process.
        let run = Self {
            interrupted: terminal.interruption()?,
            cameras: (0, 1 + others.as_ref().map_or(0, |it| it.1.len())),
            subject,
            pool,
            terminal,
            compiling,
            load_seconds,
            pictures: 0,
            dropped: 0,
            spp: 0.0,
            tiles: 0,
        };
        Ok((run, others))
    }

    /// Whether a signal kept this tiled film from its goal.
    pub fn was_cut_short(&self, tiled: &TiledFilm) -> Result<bool> {
        Ok(self.interrupted.load(Relaxed) && tiled.lacks(&self.subject.args.samples()?) > 0)
    }

    /// Renders a frame, or with `None` the scene at rest. The bar shows it as one of several.
    pub fn render(
        &mut self,
        frame: Option<u32>,
        checkpoint: Option<PathBuf>,
        bar: &Bar,
        (done, of): (usize, usize),
    ) -> Result<TiledFilm> {
        let args = &self.subject.args;
        let task = Task {
            request: self.subject.timeline.request(frame, args.settings()),
            samples: args.samples()?,
            time: args.time,
            tile_rows: args.long.tile_rows,
            checkpoint: checkpoint.map(|path| Checkpoint {
                path,
                every: args.long.checkpoint_every,
                render: (self.fingerprint(frame))
                    .with("first-sample", args.long.first_sample)
                    .with("layers", args.settings().aovs)
                    .with("passes", args.passes)
                    .with("light-groups", args.settings().light_groups),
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
            let of_camera = (done as f64 + fraction) / of as f64;
            bar.show(
                (self.cameras.0 as f64 + of_camera) / self.cameras.1 as f64,
                message,
            );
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
    pub fn radiance(&self, frame: Option<u32>, tiled: TiledFilm) -> Result<Radiance> {
        let (args, timeline) = (&self.subject.args, &self.subject.timeline);
        let request = timeline.request(frame, args.settings());
        let samples = tiled
            .samples()
            .filter(|_| args.shared.sampling.noise.is_none());
        let part = Part::new(
            self.fingerprint(frame),
            samples.cloned().unwrap_or_default(),
            &request.scene,
        );
        let within = args.region.map(|it| Within {
            origin: it.origin.map(|n| n as i32),
            whole: args.size(),
        });
        let mut picture = tiled.into_picture();
        finish_passes(&mut picture, &request, || {
            frame.map(|it| timeline.around(it, &request.settings))
        })?;
        Ok(Radiance {
            picture,
            camera: CameraHeader::of(&request.shutter[0], &request.scene, args.size()),
            content: args.content(),
            within,
            part: Some(part),
            stamp: None,
        })
    }

    pub fn save(&mut self, path: &Path, frame: Option<u32>, tiled: TiledFilm) -> Result<()> {
        let stamp = frame.map(|it| {
            self.subject
                .identity
                .stamp(&self.subject.args, &self.subject.timeline, it)
        });
        let radiance = Radiance {
            stamp: stamp.transpose()?,
            ..self.radiance(frame, tiled)?
        };
        self.subject
            .writer
            .save(path, radiance, || Ok(self.pool.device()?))
    }

    fn fingerprint(&self, frame: Option<u32>) -> Fingerprint {
        self.subject
            .identity
            .fingerprint(&self.subject.timeline, frame)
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
        let Some(path) = &self.subject.args.shared.stats else {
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
            "size": self.subject.args.size(),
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
