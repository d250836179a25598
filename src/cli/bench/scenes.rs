//! Generated scenes, each of which has one thing that can be scaled.

use crate::scene::{Camera, Environment, Instance, Material, Mesh, Scene, Shape};
use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// A name, the default count, the largest, and the scene with about that count.
pub type Recipe = (&'static str, u32, u32, fn(u32) -> Scene);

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
fn triangles(count: u32) -> Scene {
    let mut scene = stage(SKY);
    let place =
        Affine3A::from_translation(0.55 * Vec3::Y) * Affine3A::from_scale(Vec3::splat(0.45));
    add(&mut scene, &rock(count), CLAY, place);
    scene
}

/// A field of copies of one mesh of a thousand triangles.
fn instances(count: u32) -> Scene {
    let (mut scene, shape) = (stage(SKY), rock(1000));
    for (index, place) in field(count, 0.0).enumerate() {
        add(&mut scene, &shape, [CLAY, GREY, METAL][index % 3], place);
    }
    scene
}

/// Small square lights of a few colours, over rocks in the dark.
fn lights(count: u32) -> Scene {
    let mut scene = instances(100);
    scene.environment = Environment::default();
    let first = scene.materials.len();
    let colors = [
        Vec3::new(9.0, 4.0, 1.0),
        Vec3::new(1.0, 4.0, 9.0),
        Vec3::splat(5.0),
    ];
    scene.materials.extend(colors.map(|color| Material {
        emission: (8.0 * color).into(),
        ..Material::default()
    }));
    let facing_down = Mesh::quad(Vec3::ZERO, 0.5 * Vec3::X, 0.5 * Vec3::Z);
    let shape = Shape::Mesh(Arc::new(facing_down));
    for (index, place) in field(count, 0.35).enumerate() {
        add(&mut scene, &shape, first + index % colors.len(), place);
    }
    scene
}

/// A floor under a plain sky.
fn stage(sky: Vec3) -> Scene {
    let clay = Material {
        base_color: Vec3::new(0.7, 0.35, 0.2).into(),
        ..Material::default()
    };
    let metal = Material {
        metallic: 1.0.into(),
        roughness: 0.3.into(),
        ..Material::default()
    };
    let mut scene = Scene {
        materials: vec![Material::default(), clay, metal],
        environment: Environment {
            color: sky,
            ..Environment::default()
        },
        camera: Camera {
            eye: Vec3::new(0.5, 1.3, 1.7),
            target: 0.35 * Vec3::Y,
            ..Camera::default()
        },
        exposure: Some(0.0),
        ..Scene::default()
    };
    let floor = Mesh::quad(Vec3::new(-8.0, 0.0, 8.0), 16.0 * Vec3::X, -16.0 * Vec3::Z);
    add(
        &mut scene,
        &Shape::Mesh(Arc::new(floor)),
        GREY,
        Affine3A::IDENTITY,
    );
    scene
}

fn add(scene: &mut Scene, shape: &Shape, material: usize, transform: Affine3A) {
    let name = scene.instances.len().to_string();
    scene.instances.push(Instance {
        name,
        shape: shape.clone(),
        material,
        transform,
    });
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
fn rock(triangles: u32) -> Shape {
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
    Shape::Mesh(Arc::new(Mesh {
        positions,
        normals,
        triangles: quads.collect(),
        ..Mesh::default()
    }))
}
