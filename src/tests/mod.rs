//! Tests that run the kernels on the default device, most of them through a session.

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

mod backgrounds;
mod caustics;
mod classic;
mod compilers;
mod compositing;
mod curves;
mod dispersion;
mod editing;
mod film;
mod guiding;
mod lamps;
mod layers;
mod lenses;
mod light;
mod media;
mod motion;
mod offsets;
mod probe;
mod quick_trees;
mod rays;
mod restir;
mod sampling;
mod scenes;
mod screen;
mod subsurface;
mod surfaces;
mod tables;
mod ties;
mod volumes;

use crate::device::DEVICE;
use crate::pack::Packer;
use crate::render::{Design, Film, Filter, Picture, Settings};
use crate::scene::random::{Dice, on_sphere};
use crate::scene::{Features, Scene};
use crate::session::{Request, Session};
use glam::{DVec3, Vec3};
use std::sync::Mutex;
use std::time::Duration;

const RARE: Features = Features::NULL_SURFACES
    .union(Features::SPREAD)
    .union(Features::PROFILES)
    .union(Features::SUNS)
    .union(Features::LENSES)
    .union(Features::TRIPLANAR)
    .union(Features::DECALS)
    .union(Features::BACKGROUND)
    .union(Features::CATCHER_REFLECTIONS);

fn square(design: Design, side: u32) -> Settings {
    // A GPU is given the megakernel only for plain scenes, and these tests' programs have every feature.
    let design = Some(design).filter(|it| *it == Design::Wavefront || !DEVICE.info().is_gpu);
    Settings {
        design,
        size: [side; 2],
        filter: Filter::Box,
        ..Settings::default()
    }
}

fn deep(design: Design, side: u32) -> Settings {
    Settings {
        max_bounces: 256,
        ..square(design, side)
    }
}

fn sample(session: &mut Session, spp: u32) -> Film {
    session.render(spp).unwrap();
    session.integrator.film().unwrap()
}

/// Changes what a session is asked for.
fn update(session: &mut Session, change: impl FnOnce(&mut Request)) {
    let mut request = session.request().clone();
    change(&mut request);
    session.update(request).unwrap();
}

/// Lends a session whose program has every feature, so that the tests compile few programs. The costly features have one of their own.
fn with_session<R>(scene: &Scene, settings: Settings, work: impl FnOnce(&mut Session) -> R) -> R {
    static GENERAL: [Mutex<Option<Session>>; 4] = [const { Mutex::new(None) }; 4];
    let features = Packer::default()
        .analyse(scene, usize::MAX)
        .unwrap()
        .features;
    let is_costly =
        features.intersects(Features::COSTLY | RARE) || settings.light_groups || settings.passes;
    let settings = Settings {
        editing: true,
        ..settings
    };
    let general = &GENERAL
        [2 * usize::from(is_costly) + usize::from(settings.design == Some(Design::Wavefront))];
    let mut general = general.lock().unwrap_or_else(|failed| failed.into_inner());
    let as_if_large = Settings {
        most_awaited: 0,
        caustics: !is_costly,
        light_groups: is_costly,
        guiding: Some(true),
        ..settings.clone()
    };
    let everything = || {
        Request::new(
            if is_costly {
                scenes::everything_costly()
            } else {
                scenes::everything()
            },
            as_if_large,
        )
    };
    let mut session = general
        .take()
        .unwrap_or_else(|| Session::new(&DEVICE, everything()).unwrap());
    let variant = session.integrator.variant();
    session
        .update(Request::new(scene.clone(), settings))
        .unwrap();
    // Another test may have moved the camera, which varies the seed.
    session
        .integrator
        .set_shutter([scene.camera(); 2], 0)
        .unwrap();
    let result = work(&mut session);
    // One that had to change its program would lend the next test a narrower one, which may not learn a guide.
    *general = (session.integrator.variant() == variant).then_some(session);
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

#[track_caller]
fn assert_color(got: Vec3, wanted: Vec3, share: f32, what: impl std::fmt::Debug) {
    let is_near = (got - wanted).abs().cmple(share * wanted).all();
    assert!(is_near, "{what:?}: {got}, and not {wanted}");
}
