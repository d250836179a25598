//! How much each denoiser flickers in the window. It uses modules that are no part of the public API.
//!
//!     flicker SCENE WIDTH HEIGHT SCALE FOLDER
//!
//! The camera leaves a still picture and orbits at one sample a frame, traced SCALE times smaller than it is shown.
//! It does so twice, with different seeds. The flicker is the root mean square of
//! how the difference between the two changes from frame to frame. The folder gets the last frames.

use claro::device::{self, Device, PixelFormat};
use claro::post::{Denoiser, Look};
use claro::render::Settings;
use claro::session::{Request, Session};
use glam::Quat;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The first half only fills the history.
const FRAMES: usize = 32;
const DEGREES_A_FRAME: f32 = 0.2;

/// What the screen shows in each frame from `first` on. That one has `spp` samples, at full size.
fn orbit(
    session: &mut Session,
    request: &Request,
    first: usize,
    spp: u32,
    scale: f32,
) -> Result<Vec<Vec<u8>>> {
    let screen = session
        .device()
        .image(request.settings.size, PixelFormat::Rgba8)?;
    let frame = |frame: usize| {
        let mut camera = request.scene.camera();
        let turn = Quat::from_rotation_y((frame as f32 * DEGREES_A_FRAME).to_radians());
        camera.eye = camera.target + turn * (camera.eye - camera.target);
        let (mut request, (spp, scale)) = (
            request.clone(),
            if frame == first {
                (spp, 1.0)
            } else {
                (1, scale)
            },
        );
        request.shutter = [camera; 2];
        request.settings.size = request
            .settings
            .size
            .map(|side| (side as f32 / scale).round() as u32);
        session.update(request)?;
        session.render(spp)?;
        session.present(&screen)?;
        let pixels: Vec<[u8; 4]> = screen.read()?;
        Ok(pixels.iter().flat_map(|it| &it[..3]).copied().collect())
    };
    (first..FRAMES).map(frame).collect()
}

fn main() -> Result<()> {
    let [_, scene, width, height, scale, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: flicker SCENE WIDTH HEIGHT SCALE FOLDER".into());
    };
    let [width, height] = [width.parse()?, height.parse()?];
    let scale: f32 = scale.parse()?;
    let scene = claro::Scene::load(scene, &claro::Options::new(width, height))?;
    let settings = Settings {
        size: [width, height],
        editing: true,
        ..Settings::default()
    };
    let mut request = Request::new(scene, settings);
    request.look = Look::of_scene(request.scene.exposure(), request.scene.look(), false);
    let device = Device::open(&device::choose(None, None)?)?;
    let mut session = Session::new(&device, request.clone())?;
    let save = |name: &str, pixels: &[u8]| {
        let path = Path::new(folder).join(name).with_extension("png");
        image::save_buffer(path, pixels, width, height, image::ColorType::Rgb8)
    };
    let truth = orbit(&mut session, &request, FRAMES - 1, 256, 1.0)?.remove(0);
    save("truth", &truth)?;
    for (name, denoiser) in [("fast", Denoiser::Fast), ("neural", Denoiser::Neural)] {
        (request.look.denoise, request.look.denoiser) = (true, Some(denoiser));
        let [one, other] = [1, 2].map(|seed| {
            request.settings.seed = seed;
            orbit(&mut session, &request, 0, 16, scale)
        });
        let (one, other) = (one?, other?);
        let noise =
            |frame: usize, at: usize| f64::from(one[frame][at]) - f64::from(other[frame][at]);
        let mean = |of: &dyn Fn(usize) -> f64| {
            (0..truth.len()).map(|at| of(at).powi(2)).sum::<f64>() / truth.len() as f64
        };
        let changes = (FRAMES / 2..FRAMES).map(|it| mean(&|at| noise(it, at) - noise(it - 1, at)));
        let flicker = (changes.sum::<f64>() / FRAMES as f64).sqrt();
        let last = &one[FRAMES - 1];
        let psnr = -10.0 * mean(&|at| (f64::from(last[at]) - f64::from(truth[at])) / 255.0).log10();
        println!(
            "{name}: a flicker of {flicker:.2} in 255; the last frame has a PSNR of {psnr:.1} dB"
        );
        save(name, last)?;
    }
    Ok(())
}
