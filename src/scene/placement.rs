//! Transforms: applying them, and dealing with those that have no inverse.

use super::{
    Camera, Instance, Light, LightKind, Mesh, Projection, Result, Scene, Shape, SharedMesh,
};
use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};
use rayon::prelude::*;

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
pub fn is_hidden(scene: &Scene, instance: &Instance) -> bool {
    let [x, y, z] = axes(&instance.transform);
    let has_area = [x.cross(y), y.cross(z), z.cross(x)] != [DVec3::ZERO; 3];
    match scene.mesh_of(instance) {
        Some(mesh) => {
            mesh.primitives() == 0
                || !has_area
                || mesh.has_curves() && is_singular(&instance.transform)
        }
        None => is_singular(&instance.transform),
    }
}

/// Leaves only instances that rays can enter. A mesh squashed flat is still a surface; its transform
/// has no inverse, so it is applied here.
pub fn resolve_singular(scene: &mut Scene) -> Result<()> {
    let instances = scene.instances().par_iter().zip(scene.instances().ids());
    let flattened = instances.filter_map(|(instance, id)| {
        let (mesh, transform) = (scene.mesh_of(instance)?, &instance.transform);
        let flat = || Mesh {
            positions: mesh
                .positions
                .iter()
                .map(|&p| transform.transform_point3(p))
                .collect(),
            normals: Vec::new(),
            tangents: Vec::new(),
            end_positions: Vec::new(),
            ..Mesh::clone(mesh)
        };
        (is_singular(transform) && !is_hidden(scene, instance))
            .then(|| (*id, SharedMesh::derived(flat())))
    });
    for (id, mesh) in flattened.collect::<Vec<_>>() {
        let shape = Shape::Mesh(scene.add_shared(mesh));
        scene.edit(id, |it| {
            (it.shape, it.transform, it.motion) = (shape, Affine3A::IDENTITY, None)
        })?;
    }
    let shown = scene.instances().par_iter().map(|it| !is_hidden(scene, it));
    scene.retain_instances(&shown.collect::<Vec<_>>());
    Ok(())
}

fn turned(direction: Vec3, transform: &Affine3A) -> Vec3 {
    transform
        .transform_vector3(direction)
        .normalize_or(direction)
}

/// The rotation that takes Y and Z nearest to where a transform does.
pub fn rotation_of(transform: &DAffine3) -> Quat {
    let y = transform.matrix3.y_axis.normalize_or(DVec3::Y);
    let z = transform
        .matrix3
        .z_axis
        .reject_from_normalized(y)
        .normalize_or(y.any_orthonormal_vector());
    DQuat::from_rotation_axes(y.cross(z), y, z)
        .as_quat()
        .normalize()
}

/// A transform that hides a mesh, by a scale of zero, puts a light out.
pub fn place_light(light: &Light, transform: &Affine3A) -> Light {
    let mut light = light.clone();
    if transform.matrix3 == glam::Mat3A::ZERO {
        light.intensity = Vec3::ZERO;
        return light;
    }
    let [ahead, across] = light.kind.axes();
    let stretch = glam::Vec2::from(
        [across, ahead.cross(across)].map(|it| transform.transform_vector3(it).length()),
    );
    match &mut light.kind {
        LightKind::Rectangle { size, .. } => *size *= stretch,
        LightKind::Disc { radius, .. } | LightKind::Sphere { radius, .. } => {
            *radius *= stretch.element_product().sqrt()
        }
        _ => {}
    }
    let [position, directions @ ..] = light.kind.vectors_mut();
    position
        .into_iter()
        .for_each(|it| *it = transform.transform_point3(*it));
    directions
        .into_iter()
        .flatten()
        .for_each(|it| *it = turned(*it, transform));
    light
}

pub fn place_camera(camera: &Camera, transform: &Affine3A) -> Camera {
    let [_, up, ahead] = camera.axes();
    let stretch = transform
        .transform_vector3(ahead)
        .length()
        .max(f32::MIN_POSITIVE);
    let projection = match camera.projection {
        Projection::Orthographic { height } => Projection::Orthographic {
            height: height * transform.transform_vector3(up).length(),
        },
        other => other,
    };
    Camera {
        eye: transform.transform_point3(camera.eye),
        target: transform.transform_point3(camera.target),
        up: turned(camera.up, transform),
        projection,
        near_clip: camera.near_clip * stretch,
        far_clip: camera.far_clip * stretch,
        ..*camera
    }
}

/// A camera with this lens on a node, facing its -Z. The node's scale does not change the lens.
pub fn attach_camera(lens: Camera, node: &Affine3A) -> Camera {
    let eye = Vec3::from(node.translation);
    // A target nearer than the origin is would lose the direction to rounding.
    let reach = if eye == Vec3::ZERO { 1.0 } else { eye.length() };
    Camera {
        eye,
        target: eye + reach * turned(Vec3::NEG_Z, node),
        up: turned(Vec3::Y, node),
        ..lens
    }
}
