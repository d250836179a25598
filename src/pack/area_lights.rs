//! Rectangles, discs and spheres of light become instances with glowing materials, after the scene's own.

use crate::scene::{
    Bsdf, Instance, Light, LightKind, Material, Mesh, MeshHandles, Result, Scene, Shape, SharedMesh,
};
use glam::{Affine3A, Vec2, Vec3};
use std::borrow::Cow;
use std::f32::consts::TAU;
use std::sync::LazyLock;

const DISC_CORNERS: u32 = 64;

/// Both face +Z, and have the area of the unit square and of the unit circle.
static MESHES: LazyLock<[SharedMesh; 2]> = LazyLock::new(|| {
    let angle = TAU / DISC_CORNERS as f32;
    let corner =
        |i: u32| (Vec2::from_angle(angle * i as f32) * (angle / angle.sin()).sqrt()).extend(0.0);
    let corners = (0..DISC_CORNERS).map(corner).chain([Vec3::ZERO]);
    let fan = (0..DISC_CORNERS).map(|i| [DISC_CORNERS, i, (i + 1) % DISC_CORNERS]);
    let square = Mesh::quad(Vec3::new(-0.5, -0.5, 0.0), Vec3::X, Vec3::Y);
    [square, Mesh::new(corners.collect(), fan.collect())].map(SharedMesh::derived)
});

pub fn with_surfaces(mut scene: Cow<Scene>) -> Result<Cow<Scene>> {
    let lights = scene.lights().iter();
    let lights = lights.filter(|it| it.kind.area() > 0.0 && it.intensity != Vec3::ZERO);
    let mut meshes = MeshHandles::default();
    for light in lights.cloned().collect::<Vec<_>>() {
        let (scene, (mesh, transform)) = (scene.to_mut(), surface(&light));
        let material = scene.add(Material {
            bsdf: if light.visible {
                Bsdf::Principled
            } else {
                Bsdf::Null
            },
            name: light.group_name().into(),
            spread: light.spread,
            ..Material::emissive(light.intensity)
        })?;
        let shape = mesh.map_or(Shape::Sphere, |it| meshes.shape(scene, it));
        scene.add(Instance {
            name: light.name,
            ..Instance::new(shape, material, transform)
        })?;
    }
    Ok(scene)
}

fn surface(light: &Light) -> (Option<&'static SharedMesh>, Affine3A) {
    let (position, [ahead, across]) =
        (light.kind.position().unwrap_or_default(), light.kind.axes());
    let (mesh, size) = match light.kind {
        LightKind::Rectangle { size, .. } => (&MESHES[0], size),
        LightKind::Disc { radius, .. } => (&MESHES[1], Vec2::splat(radius)),
        kind => {
            let radius = (kind.area() / (2.0 * TAU)).sqrt();
            let size = Affine3A::from_scale(Vec3::splat(radius));
            return (None, Affine3A::from_translation(position) * size);
        }
    };
    // One that lies on a ceiling is in front of it.
    let lift = 1e-5 * (position.abs().max_element() + size.max_element());
    let axes = [
        size.x * across,
        size.y * ahead.cross(across),
        size.x * ahead,
    ];
    let [x, y, z] = axes.map(Into::into);
    let transform = Affine3A::from_cols(x, y, z, (position + lift * ahead).into());
    (Some(mesh), transform)
}
