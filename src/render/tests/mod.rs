//! Tests that run the kernels on the default device.

/// Runs each of these functions as two tests, one for each design.
macro_rules! under_both_designs {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::render::Design;

            #[test]
            fn megakernel() {
                super::$test(Design::Megakernel);
            }

            #[test]
            fn wavefront() {
                super::$test(Design::Wavefront);
            }
        }
    )*};
}

pub(crate) use under_both_designs;

mod compilers;
mod editing;
mod film;
mod light;
mod probe;
mod rays;
mod sampling;
pub(crate) mod scenes;

use super::{Design, Film, Filter, Picture, Settings};
use crate::device::{self, Device};
use crate::scene::Scene;
use crate::session::{Request, Session};
use glam::{DVec3, Vec3};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

pub(crate) static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::open(&device::choose(None, None).unwrap()).unwrap());

/// Repeatable random numbers (Steele et al. 2014, SplitMix64).
pub(crate) struct Dice(pub u64);

impl Dice {
    /// In [0, 1).
    pub fn roll(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 40) as f32 / (1 << 24) as f32
    }

    /// In the unit cube.
    pub fn three(&mut self) -> Vec3 {
        Vec3::new(self.roll(), self.roll(), self.roll())
    }

    fn direction(&mut self) -> Vec3 {
        on_sphere(self.roll(), self.roll())
    }
}

/// Maps the unit square to the sphere, and keeps areas.
fn on_sphere(height: f32, turn: f32) -> Vec3 {
    let (z, (sine, cosine)) = (2.0 * height - 1.0, (std::f32::consts::TAU * turn).sin_cos());
    (glam::Vec2::new(cosine, sine) * (1.0 - z * z).sqrt()).extend(z)
}

pub(crate) fn square(design: Design, side: u32) -> Settings {
    // A GPU's megakernel has only the plain features, and these tests' programs have all.
    let design = Some(design).filter(|it| *it == Design::Wavefront || !DEVICE.info().is_gpu);
    Settings {
        design,
        size: [side; 2],
        filter: Filter::Box,
        ..Settings::default()
    }
}

pub(crate) fn sample(session: &mut Session, spp: u32) -> Film {
    session.render(spp).unwrap();
    session.integrator.film().unwrap()
}

/// Changes what a session is asked for.
pub(crate) fn update(session: &mut Session, change: impl FnOnce(&mut Request)) {
    let mut request = session.request().clone();
    change(&mut request);
    session.update(request).unwrap();
}

/// Lends a session whose program has every feature, so that the tests compile few programs.
pub(crate) fn with_session<R>(
    scene: &Scene,
    settings: Settings,
    work: impl FnOnce(&mut Session) -> R,
) -> R {
    static GENERAL: [Mutex<Option<Session>>; 2] = [const { Mutex::new(None) }; 2];
    let settings = Settings {
        editing: true,
        ..settings
    };
    let general = &GENERAL[usize::from(settings.design == Some(Design::Wavefront))];
    let mut general = general.lock().unwrap_or_else(|failed| failed.into_inner());
    let everything = || Request::new(scenes::everything(), settings.clone());
    let mut session = general
        .take()
        .unwrap_or_else(|| Session::new(&DEVICE, everything()).unwrap());
    session
        .update(Request::new(scene.clone(), settings))
        .unwrap();
    // Another test may have moved the camera, which varies the seed.
    session
        .integrator
        .set_shutter([scene.camera(); 2], 0)
        .unwrap();
    let result = work(&mut session);
    *general = Some(session);
    result
}

fn render(scene: &Scene, settings: Settings, spp: u32) -> Picture {
    let film = with_session(scene, settings, |session| sample(session, spp));
    assert_eq!(film.dropped, 0, "samples were not finite");
    film.picture()
}

fn mean(picture: &Picture) -> Vec3 {
    let sum: DVec3 = picture
        .pixels
        .iter()
        .map(|&p| Vec3::from(p).as_dvec3())
        .sum();
    (sum / picture.pixels.len() as f64).as_vec3()
}

/// The mean difference of the pixels, over their mean.
fn difference(one: &Picture, other: &Picture) -> f32 {
    let pairs = one
        .pixels
        .as_flattened()
        .iter()
        .zip(other.pixels.as_flattened());
    pairs.map(|(a, b)| (a - b).abs()).sum::<f32>()
        / (mean(one).element_sum() * one.pixels.len() as f32)
}

#[track_caller]
fn assert_near(got: Vec3, wanted: f32, share: f32, what: impl std::fmt::Debug) {
    assert!(
        got.abs_diff_eq(Vec3::splat(wanted), share * wanted),
        "{what:?}: {got}, and not {wanted}"
    );
}
