//! `claro bench`: rates, start times and memory, for built-in scenes or for files.

mod chain;
mod scenes;

use super::scene_args::SceneArgs;
use super::shared::SamplingArgs;
use super::terminal::{print, print_json};
use super::{Result, info, values};
use crate::device::{self, Bytes, Device};
use crate::render::Integrator;
use crate::scene::Scene;
use crate::session::{Request, Session};
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Args {
    /// Files, `cornell`, or the generated `triangles`, `instances` and `lights`, which take a count
    /// as in triangles=1e7 [default: those four]
    #[arg(value_name = "SCENE", value_parser = PathBufValueParser::new().try_map(Subject::parse))]
    scenes: Vec<Subject>,
    /// The picture's size; a list measures each
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_delimiter = ',', value_parser = values::size)]
    size: Vec<[u32; 2]>,
    /// How long to trace each scene, after its first picture
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = values::duration)]
    time: Duration,
    /// An index or part of a name from `claro devices` [default: the fastest GPU]
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,
    /// Also time the post chain, with every effect on, and the neural denoiser
    #[arg(long)]
    chain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Clone)]
enum Subject {
    Cornell,
    Generated(scenes::Recipe, u32),
    File(PathBuf),
}

impl Subject {
    fn parse(path: PathBuf) -> std::result::Result<Self, String> {
        let text = path.to_str().unwrap_or_default();
        let (name, count) = text
            .split_once('=')
            .map_or((text, None), |(name, n)| (name, Some(n)));
        let Some(recipe @ (_, usual, most, _)) =
            scenes::RECIPES.into_iter().find(|it| it.0 == name)
        else {
            return Ok(if text == "cornell" {
                Self::Cornell
            } else {
                Self::File(path)
            });
        };
        let count = count.map_or(Some(usual.into()), |count| count.parse::<f64>().ok());
        let count = count.filter(|count| (1.0..=most.into()).contains(count));
        Ok(Self::Generated(
            recipe,
            count.ok_or(format!("expected a count from 1 to {most}"))? as u32,
        ))
    }

    fn load(&self, args: &SceneArgs, aspect: f32) -> Result<(String, Scene)> {
        Ok(match self {
            Self::Cornell => ("cornell".into(), args.load(None, Some(aspect))?.scene),
            Self::Generated((name, .., make), count) => (format!("{name}={count}"), make(*count)?),
            Self::File(path) => (
                path.display().to_string(),
                args.load(Some(path), Some(aspect))?.scene,
            ),
        })
    }
}

#[derive(serde::Serialize)]
struct Measurement {
    scene: String,
    size: [u32; 2],
    triangles: u64,
    distinct_triangles: u64,
    instances: usize,
    /// Reading the file, or generating the scene.
    load_seconds: f64,
    /// Loading, building, compiling and the first sample of every pixel.
    first_image_seconds: f64,
    /// Until the BVH that the rates are of. A large scene's first picture has a quick one.
    good_bvh_seconds: f64,
    spp: f64,
    samples_per_second: f64,
    rays_per_second: f64,
    peak_memory_bytes: u64,
    /// The share of it that grows with the picture.
    film_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    chain_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    neural_denoiser_seconds: Option<f64>,
}

pub fn run(args: &Args) -> Result<()> {
    let starting = Instant::now();
    let info = device::choose(args.device.as_deref(), None)?;
    // It stays open, so that the driver does not start again for each scene.
    let _first = Device::open(&info)?;
    let driver_seconds = starting.elapsed().as_secs_f64();
    if !args.json {
        print(format_args!(
            "{}: the driver started in {driver_seconds:.2} s",
            info.name
        ))?;
        print(row([
            "scene",
            "size",
            "Msamples/s",
            "Mrays/s",
            "load s",
            "first s",
            "memory",
        ]
        .map(String::from)))?;
    }
    let built_in = scenes::RECIPES.map(|recipe| Subject::Generated(recipe, recipe.1));
    let built_in = [&[Subject::Cornell], built_in.as_slice()].concat();
    let mut results = Vec::new();
    for subject in if args.scenes.is_empty() {
        &built_in
    } else {
        &args.scenes
    } {
        for &size in &args.size {
            let it = measure(args, &Device::open(&info)?, subject, size)?;
            if !args.json {
                print(row([
                    it.scene.clone(),
                    format!("{}x{}", size[0], size[1]),
                    format!("{:.2}", it.samples_per_second / 1e6),
                    format!("{:.2}", it.rays_per_second / 1e6),
                    format!("{:.2}", it.load_seconds),
                    format!("{:.2}", it.first_image_seconds),
                    Bytes(it.peak_memory_bytes).to_string(),
                ]))?;
                if let Some((chain, neural)) = it.chain_seconds.zip(it.neural_denoiser_seconds) {
                    print(format_args!(
                        "the whole post chain takes {:.2} ms, and the neural denoiser alone {:.2} ms",
                        1e3 * chain,
                        1e3 * neural
                    ))?;
                }
            }
            results.push(it);
        }
    }
    if args.json {
        print_json(
            &serde_json::json!({ "device": info.name, "driver_seconds": driver_seconds, "results": results }),
        )?;
    }
    Ok(())
}

fn row([name, figures @ ..]: [String; 7]) -> String {
    figures.iter().fold(format!("{name:20}"), |line, figure| {
        format!("{line} {figure:>11}")
    })
}

fn measure(args: &Args, device: &Device, subject: &Subject, size: [u32; 2]) -> Result<Measurement> {
    let start = Instant::now();
    let (name, scene) = subject.load(&args.scene, size[0] as f32 / size[1] as f32)?;
    let load_seconds = start.elapsed().as_secs_f64();
    let (mut settings, pixels) = (
        args.sampling.or(scene.render_defaults()).settings(size),
        u64::from(size[0] * size[1]),
    );
    // Learning would stall so short a run at places that depend on its speed.
    settings.guiding.get_or_insert(false);
    let film_bytes = Integrator::bytes_per_pixel(&settings) * pixels;
    let scene = std::sync::Arc::new(scene);
    let mut session = Session::new(device, Request::new(scene.clone(), settings))?;
    session.render(1)?;
    let (rays_before, traced_before) = (session.integrator.rays()?, session.integrator.traced());
    let first_image_seconds = start.elapsed().as_secs_f64();
    session.integrator.await_good_trees()?;
    let good_bvh_seconds = start.elapsed().as_secs_f64();

    // Whole passes, because some rows of a picture cost more than others.
    let start = Instant::now();
    let _ = session.render_with(u32::MAX, |_| match start.elapsed() < args.time {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    })?;
    session.render(session.integrator.traced().ceil() as u32)?;
    let rays = session.integrator.rays()? - rays_before;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Measurement {
        scene: name,
        size,
        triangles: scene.triangles(),
        distinct_triangles: info::distinct_triangles(&scene).iter().sum(),
        instances: scene.instances().len(),
        load_seconds,
        first_image_seconds,
        good_bvh_seconds,
        spp: session.integrator.traced(),
        samples_per_second: (session.integrator.traced() - traced_before) * pixels as f64 / seconds,
        rays_per_second: rays as f64 / seconds,
        peak_memory_bytes: device.peak_memory(),
        film_bytes,
        chain_seconds: args
            .chain
            .then(|| chain::seconds(&mut session))
            .transpose()?,
        neural_denoiser_seconds: args
            .chain
            .then(|| chain::neural_seconds(&session))
            .transpose()?,
    })
}
