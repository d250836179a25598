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

mod compilers;
mod editing;
mod film;
mod light;
mod probe;
mod rays;
mod sampling;
mod scenes;
mod screen;

use super::{Design, Film, Filter, Picture, Renderer, Settings};
use crate::device::{self, Device};
use crate::scene::Scene;
use glam::{DVec3, Vec3};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

pub(super) static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::open(&device::choose(None, None).unwrap()).unwrap());

/// Repeatable random numbers (Steele et al. 2014, SplitMix64).
pub(super) struct Dice(pub u64);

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

fn square(design: Design, side: u32) -> Settings {
    // A GPU's megakernel has only the plain features, and these tests' programs have all.
    let design = Some(design).filter(|it| *it == Design::Wavefront || !DEVICE.info().is_gpu);
    Settings {
        design,
        size: [side; 2],
        filter: Filter::Box,
        ..Settings::default()
    }
}

fn sample(renderer: &mut Renderer, spp: u32) -> Film {
    while renderer.samples() < spp && !renderer.is_converged() {
        renderer
            .advance(Duration::from_millis(100), spp, None)
            .unwrap();
    }
    renderer.film().unwrap()
}

/// Lends a renderer whose program has every feature, so that the tests compile few programs.
fn with_renderer<R>(scene: &Scene, settings: Settings, work: impl FnOnce(&mut Renderer) -> R) -> R {
    static GENERAL: [Mutex<Option<Renderer>>; 2] = [const { Mutex::new(None) }; 2];
    let settings = Settings {
        editing: true,
        ..settings
    };
    let general = &GENERAL[usize::from(settings.design == Some(Design::Wavefront))];
    let mut general = general.lock().unwrap_or_else(|failed| failed.into_inner());
    let renderer = general.get_or_insert_with(|| {
        Renderer::new(&DEVICE, &scenes::everything(), settings.clone()).unwrap()
    });
    renderer.set_look(Default::default()).unwrap();
    renderer.set_settings(settings).unwrap();
    renderer.set_scene(scene).unwrap();
    renderer.set_camera(&scene.camera()).unwrap();
    // Another test may have moved the camera, which varies the seed.
    renderer.moves = 0;
    work(renderer)
}

fn render(scene: &Scene, settings: Settings, spp: u32) -> Picture {
    let film = with_renderer(scene, settings, |renderer| sample(renderer, spp));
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
