//! Generated scenes, each of which has one thing that can be scaled.

use crate::scene::{Camera, Environment, Instance, Material, Mesh, Result, Scene, Shape};
use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

/// A name, the default count, the largest, and the scene with about that count.
pub type Recipe = (&'static str, u32, u32, fn(u32) -> Result<Scene>);

pub const RECIPES: [Recipe; 3] = [
    ("triangles", 1_000_000, 100_000_000, triangles),
    ("instances", 10_000, 10_000_000, instances),
    ("lamps", 1_000, 1_000_000, lights),
];

const GREY: usize = 0;
const CLAY: usize = 1;
const METAL: usize = 2;
const SKY: Vec3 = Vec3::new(0.8, 0.9, 1.1);

/// One mesh of distinct triangles.
fn triangles(count: u32) -> Result<Scene> {
    let place =
        Affine3A::from_translation(0.55 * Vec3::Y) * Affine3A::from_scale(Vec3::splat(0.45));
    with_copies(floor()?, rock(count), &[CLAY], [place])
}

/// A field of copies of one mesh of a thousand triangles.
fn instances(count: u32) -> Result<Scene> {
    with_copies(
        floor()?,
        rock(1000),
        &[CLAY, GREY, METAL],
        field(count, 0.0),
    )
}

/// Small square lights of a few colours, over rocks in the dark.
fn lights(count: u32) -> Result<Scene> {
    let mut scene = instances(100)?;
    scene.set_environment(Environment::default())?;
    let first = scene.materials().len();
    for color in [[9.0, 4.0, 1.0], [1.0, 4.0, 9.0], [5.0; 3]] {
        scene.add(Material {
            emission: (8.0 * Vec3::from(color)).into(),
            ..Material::default()
        })?;
    }
    let facing_down = Mesh::quad(Vec3::ZERO, 0.5 * Vec3::X, 0.5 * Vec3::Z);
    with_copies(
        scene,
        facing_down,
        &[first, first + 1, first + 2],
        field(count, 0.35),
    )
}

/// A floor under a plain sky.
fn floor() -> Result<Scene> {
    let mut scene = Scene::new();
    scene.add(Material::default())?;
    scene.add(Material::diffuse(Vec3::new(0.7, 0.35, 0.2)))?;
    scene.add(Material::metal(Vec3::splat(0.73), 0.3))?;
    scene.set_environment(Environment::constant(SKY))?;
    scene.set_camera(Camera::look_at(Vec3::new(0.5, 1.3, 1.7), 0.35 * Vec3::Y))?;
    scene.set_exposure(Some(0.0))?;
    let floor = Mesh::quad(Vec3::new(-8.0, 0.0, 8.0), 16.0 * Vec3::X, -16.0 * Vec3::Z);
    with_copies(scene, floor, &[GREY], [Affine3A::IDENTITY])
}

/// Adds a mesh at each place. The copies take these of the scene's materials in turn.
fn with_copies(
    mut scene: Scene,
    mesh: Mesh,
    materials: &[usize],
    places: impl IntoIterator<Item = Affine3A>,
) -> Result<Scene> {
    let shape = Shape::Mesh(scene.add(mesh)?);
    for (place, &material) in places.into_iter().zip(materials.iter().cycle()) {
        scene.add(Instance::new(
            shape,
            scene.materials().ids()[material],
            place,
        ))?;
    }
    Ok(scene)
}

/// Places for things of radius 1 on a sunflower's spiral, which fills the same disc at any count.
fn field(count: u32, height: f32) -> impl Iterator<Item = Affine3A> {
    const RADIUS: f32 = 2.0;
    let golden_turn = (3.0 - 5f64.sqrt()) / 2.0;
    let scale = 0.7 * RADIUS / (count as f32).sqrt();
    (0..count).map(move |index| {
        let turn = Quat::from_rotation_y(TAU * (f64::from(index) * golden_turn).fract() as f32);
        let out = RADIUS * ((index as f32 + 0.5) / count as f32).sqrt();
        let at = turn * Vec3::new(out, height + scale, 0.0);
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, at)
    })
}

/// A lumpy ball with smooth normals, of at least this many triangles and a radius near 1.
fn rock(triangles: u32) -> Mesh {
    let rows = ((triangles as f32 / 4.0).sqrt().ceil() as u32).max(2);
    let columns = triangles.div_ceil(2 * rows).max(3);
    let surface = |down: f32, around: f32| {
        let d = Vec3::new(
            down.sin() * around.sin(),
            down.cos(),
            down.sin() * around.cos(),
        );
        let wave = |f: f32| (f * d.x + 1.0).sin() * (f * d.y).sin() * (f * d.z + 2.0).sin() / f;
        d * (1.0 + 0.7 * (wave(5.0) + wave(13.0) + wave(41.0)))
    };
    let vertices = (0..(rows + 1) * columns).into_par_iter().map(|index| {
        const STEP: f32 = 2e-3;
        // Short of the poles, where triangles would have no area.
        let down = PI * (0.005 + 0.99 * (index / columns) as f32 / rows as f32);
        let around = TAU * (index % columns) as f32 / columns as f32;
        let at = surface(down, around);
        let normal = (surface(down + STEP, around) - at).cross(surface(down, around + STEP) - at);
        (at, normal.normalize_or(Vec3::Y))
    });
    let (positions, normals) = vertices.unzip();
    let quads = (0..rows * columns).flat_map(|a| {
        let b = a - a % columns + (a + 1) % columns;
        [[a, a + columns, b], [b, a + columns, b + columns]]
    });
    Mesh {
        positions,
        normals,
        triangles: quads.collect(),
        ..Mesh::default()
    }
}
