//! `claro doctor`: tries each thing that claro needs, and writes a report for a bug report.

use super::Result;
use super::terminal::print;
use crate::device::{self, Bytes, Device, Info};
#[cfg(feature = "window")]
use crate::display::{self, Interop, Link, Route, Screen};
use crate::post::Look;
use crate::render::Settings;
use crate::scene::{Camera, Environment, Instance, Material, Scene, Shape};
use crate::session::{Request, Session};
use glam::{Affine3A, Vec3};
use std::time::Instant;

/// The variables that steer the choice of drivers and displays.
const VARIABLES: [&str; 7] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "OCL_ICD_VENDORS",
    "OCL_ICD_FILENAMES",
    "OPENCL_DYLIB_PATH",
    "RUSTICL_ENABLE",
    "CUDA_VISIBLE_DEVICES",
];

const SIDE: usize = 32;
const SPP: u32 = 256;
const ALBEDO: Vec3 = Vec3::new(0.8, 0.5, 0.2);

#[derive(clap::Args)]
pub struct Args {
    /// Try only these devices
    #[arg(long, value_name = "INDEX|NAME", default_value = "all")]
    device: String,
}

/// `Note` is something that claro can work without.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Ok,
    Note,
    Fail,
}

#[derive(Default)]
struct Report(Vec<(Verdict, String)>);

impl Report {
    fn add(&mut self, verdict: Verdict, line: String) {
        self.0.push((verdict, line));
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut report = Report::default();
    // OpenGL comes first, because some OpenCL drivers look for it when they start.
    log::info!("trying OpenGL and sharing");
    #[cfg(feature = "window")]
    if let Err(error) =
        display::with_hidden_screen(|screen| window(screen, &args.device, &mut report))
    {
        report.add(Verdict::Note, format!("Window: {error}"));
    }
    for driver in device::drivers() {
        report.add(Verdict::Ok, format!("Driver: {driver}"));
    }
    match device::choose_many(Some(&args.device)) {
        Ok(devices) => devices.iter().for_each(|info| examine(info, &mut report)),
        Err(error) => report.add(Verdict::Fail, format!("OpenCL: {error}")),
    }
    match super::oidn::load() {
        Ok(_) => report.add(Verdict::Ok, "Open Image Denoise: found".into()),
        Err(error) => report.add(Verdict::Note, format!("For --denoise oidn only: {error}")),
    }

    let (version, os, arch) = (
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH,
    );
    print(format_args!(
        "Paste this into a bug report:\n\n```\nclaro {version} on {os} {arch}"
    ))?;
    for (name, value) in VARIABLES
        .iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)))
    {
        print(format_args!("{name}={}", value.display()))?;
    }
    for (verdict, line) in &report.0 {
        let mark = ["ok  ", "note", "FAIL"][*verdict as usize];
        print(format_args!("{mark}  {line}"))?;
    }
    print("```")?;
    match report
        .0
        .iter()
        .filter(|(verdict, _)| *verdict == Verdict::Fail)
        .count()
    {
        0 => Ok(()),
        failed => {
            Err(format!("{failed} of the checks failed; each FAIL above says what to do").into())
        }
    }
}

#[cfg(feature = "window")]
fn window(screen: &Screen, wanted: &str, report: &mut Report) {
    report.add(
        Verdict::Ok,
        format!("Window: {}, {}", screen.renderer(), screen.version()),
    );
    // The devices' own checks report a failure to list or open them.
    let devices = device::choose_many(Some(wanted)).unwrap_or_default();
    for link in devices
        .iter()
        .flat_map(|info| Link::open(screen, info, Interop::Auto))
    {
        match link.route {
            Route::Shared { .. } => report.add(Verdict::Ok, format!("Sharing: {link}")),
            Route::Copy => report.add(
                Verdict::Note,
                format!("Sharing: {link}. The picture is the same"),
            ),
        }
    }
}

fn examine(info: &Info, report: &mut Report) {
    let Info {
        index,
        name,
        version,
        driver,
        compute_units,
        max_work_group,
        ..
    } = info;
    let (memory, largest) = (Bytes(info.memory), Bytes(info.max_alloc));
    report.add(Verdict::Ok, format!(
        "Device {index}: {name}; {version}; driver {driver}; {compute_units} compute units; {memory}, \
         {largest} at once; groups of {max_work_group}"
    ));
    log::info!("rendering on {name}");
    let began = Instant::now();
    match render_known_scene(info) {
        Ok(()) => {
            let seconds = began.elapsed().as_secs_f64();
            report.add(
                Verdict::Ok,
                format!("Rendering on device {index}: right, in {seconds:.1} s"),
            );
        }
        Err(error) => report.add(
            Verdict::Fail,
            format!("Rendering on device {index}: {error}"),
        ),
    }
}

/// A matte ball under an even sky: it cannot light itself, so it shows its albedo times the sky.
fn render_known_scene(info: &Info) -> Result<()> {
    let sky = 0.5;
    let mut scene = Scene::new();
    let matte = scene.add(Material::diffuse(ALBEDO))?;
    scene.add(Instance::new(Shape::Sphere, matte, Affine3A::IDENTITY))?;
    scene.set_environment(Environment::constant(Vec3::splat(sky)))?;
    scene.set_camera(Camera::look_at(4.0 * Vec3::Z, Vec3::ZERO))?;
    let device = Device::open(info)?;
    let settings = Settings {
        size: [SIDE as u32; 2],
        ..Settings::default()
    };
    let mut session = Session::new(&device, Request::new(scene, settings))?;
    session.render(SPP)?;
    let picture = session.integrator.film()?.picture();
    let middle = (SIDE / 2 - 2..SIDE / 2 + 2).map(|i| Vec3::from(picture.pixels[i * SIDE + i]));
    let look = Look {
        tone_map: crate::post::ToneMap::None,
        ..Look::default()
    };
    let shown = crate::post::apply_look(&device, &picture, &look)?[0].map(f32::from);
    for (what, seen, expected) in [
        ("ball", middle.sum::<Vec3>() / 4.0, sky * ALBEDO),
        ("sky", picture.pixels[0].into(), Vec3::splat(sky)),
        // Half of white, in sRGB.
        (
            "sky on screen",
            Vec3::from_slice(&shown),
            Vec3::splat(187.5),
        ),
    ] {
        if !(seen / expected).abs_diff_eq(Vec3::ONE, 0.05) {
            let advice = "Update the driver, or choose another --device, and please report this";
            return Err(
                format!("the {what} is {seen:.3} and should be {expected:.3}. {advice}").into(),
            );
        }
    }
    Ok(())
}
