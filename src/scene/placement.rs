//! Transforms: applying them, and dealing with those that have no inverse.

use super::{Camera, Instance, Light, LightKind, Mesh, Projection, Shape};
use glam::{Affine3A, DVec3, Vec3};
use std::sync::Arc;

fn axes(transform: &Affine3A) -> [DVec3; 3] {
    [0, 1, 2].map(|i| transform.matrix3.col(i).as_dvec3())
}

/// Whether rays cannot be taken into the shape's space.
fn is_singular(transform: &Affine3A) -> bool {
    let [x, y, z] = axes(transform);
    let squareness = x.cross(y).dot(z).abs() / (x.length() * y.length() * z.length());
    squareness < 1e-6
        || !transform.matrix3.determinant().is_normal()
        || !transform.inverse().is_finite()
}

/// Whether an instance has nothing to show: no triangles, or a scale that leaves it no area.
pub fn is_hidden(instance: &Instance) -> bool {
    let [x, y, z] = axes(&instance.transform);
    let has_area = [x.cross(y), y.cross(z), z.cross(x)] != [DVec3::ZERO; 3];
    match &instance.shape {
        Shape::Mesh(mesh) => mesh.triangles.is_empty() || !has_area,
        Shape::Sphere => is_singular(&instance.transform),
    }
}

/// A mesh squashed flat is still a surface. Its transform has no inverse, so it is applied here.
pub fn unflatten(instance: &mut Instance) {
    let transform = instance.transform;
    if let Shape::Mesh(mesh) = &mut instance.shape
        && is_singular(&transform)
    {
        let positions = mesh
            .positions
            .iter()
            .map(|&p| transform.transform_point3(p));
        *mesh = Arc::new(Mesh {
            positions: positions.collect(),
            normals: Vec::new(),
            tangents: Vec::new(),
            ..Mesh::clone(mesh)
        });
        instance.transform = Affine3A::IDENTITY;
    }
}

fn turned(direction: Vec3, transform: &Affine3A) -> Vec3 {
    transform
        .transform_vector3(direction)
        .normalize_or(direction)
}

pub fn place_light(light: &Light, transform: &Affine3A) -> Light {
    let mut light = light.clone();
    if let LightKind::Point { position } | LightKind::Spot { position, .. } = &mut light.kind {
        *position = transform.transform_point3(*position);
    }
    if let LightKind::Directional { direction } | LightKind::Spot { direction, .. } =
        &mut light.kind
    {
        *direction = turned(*direction, transform);
    }
    light
}

pub fn place_camera(camera: &Camera, transform: &Affine3A) -> Camera {
    let [_, up, _] = camera.axes();
    let projection = match camera.projection {
        Projection::Orthographic { height } => Projection::Orthographic {
            height: height * transform.transform_vector3(up).length(),
        },
        perspective => perspective,
    };
    Camera {
        eye: transform.transform_point3(camera.eye),
        target: transform.transform_point3(camera.target),
        up: turned(camera.up, transform),
        projection,
        ..*camera
    }
}
