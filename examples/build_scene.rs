//! Builds a scene in code, renders it, turns its ball to gold and renders again.
//!
//!     cargo run --example build_scene -- FOLDER

use claro::glam::{Affine3A, Vec3, vec3};
use claro::{Camera, Environment, EnvironmentSource, Instance, Material, Mesh, Scene, Shape};

fn main() -> Result<(), claro::Error> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let mut scene = Scene::new();
    let quad = Mesh::quad(vec3(-9.0, -1.0, 9.0), 18.0 * Vec3::X, -18.0 * Vec3::Z);
    let floor = Shape::Mesh(scene.add(quad)?);
    let grey = scene.add(Material::diffuse(Vec3::splat(0.5)))?;
    let paint = scene.add(Material::plastic(vec3(0.7, 0.05, 0.05), 0.2))?;
    scene.add(Instance::new(floor, grey, Affine3A::IDENTITY))?;
    scene.add(Instance::new(Shape::Sphere, paint, Affine3A::IDENTITY))?;
    scene.set_environment(Environment::new(&EnvironmentSource::Studio)?)?;
    scene.set_camera(Camera::look_at(vec3(0.0, 1.5, 4.0), Vec3::ZERO))?;

    let mut renderer = claro::Renderer::new(&scene, &claro::Options::new(320, 240))?;
    renderer.add_samples(32)?;
    renderer.save(folder.join("red.png"))?;

    scene.edit(paint, |material| {
        material.base_color = vec3(1.0, 0.75, 0.3).into();
        material.metallic = 1.0.into();
    })?;
    renderer.set_scene(&scene)?;
    renderer.add_samples(32)?;
    renderer.save(folder.join("gold.png"))
}
