//! MikkTSpace tangents, for the smooth meshes whose material needs them and whose file gave none.

use crate::scene::{Instance, Mesh, MeshHandles, Result, Scene, SharedMesh};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// The meshes that were last given tangents, by their originals and the UV set.
#[derive(Default)]
pub struct Tangents(HashMap<(SharedMesh, usize), SharedMesh>);

impl Tangents {
    /// The scene with the tangents that its meshes lack. Shared meshes stay shared.
    pub fn supply<'a>(&mut self, scene: &'a Scene) -> Result<Cow<'a, Scene>> {
        let instances = scene.instances().iter().zip(scene.instances().ids());
        let lacking: Vec<_> = instances
            .filter_map(|(it, id)| Some((*id, lack(scene, it)?)))
            .collect();
        let wanted: HashSet<_> = lacking.iter().map(|(_, key)| key.clone()).collect();
        let make = |key: (SharedMesh, usize)| {
            let made = self.0.get(&key).cloned();
            let made = made.unwrap_or_else(|| SharedMesh::derived(with_tangents(&key.0, key.1)));
            (key, made)
        };
        self.0 = wanted.into_par_iter().map(make).collect();
        let (mut supplied, mut meshes) = (Cow::Borrowed(scene), MeshHandles::default());
        for (id, key) in lacking {
            let shape = meshes.shape(supplied.to_mut(), &self.0[&key]);
            supplied.to_mut().edit(id, |it| it.shape = shape)?;
        }
        Ok(supplied)
    }
}

/// An instance's mesh if it lacks tangents, and the UV set that they are to follow.
fn lack(scene: &Scene, instance: &Instance) -> Option<(SharedMesh, usize)> {
    let (mesh, material) = (scene.mesh_of(instance)?, &scene[instance.material]);
    let mapped = material
        .normal_map()
        .map(|map| usize::from(scene[*map].uv_set));
    let set = mapped.or(material.is_anisotropic().then_some(0))?;
    let lacks = mesh.tangents.is_empty() && !mesh.normals.is_empty() && !mesh.uvs[set].is_empty();
    lacks.then(|| (mesh.clone(), set))
}

/// With each triangle's own tangent, towards rising U, and the same sign of the bitangent for all.
pub fn with_face_tangents(mesh: &Mesh, sign: f32) -> Mesh {
    let mut split = mesh.gather(mesh.triangles.as_flattened());
    split.triangles = (0..mesh.triangles.len() as u32)
        .map(|i| [3 * i, 3 * i + 1, 3 * i + 2])
        .collect();
    let is_flat = mesh.normals.is_empty();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let ([a, b, c], [p, q, r]) = (
            mesh.corners(index),
            triangle.map(|i| mesh.uvs[0][i as usize]),
        );
        let tangent =
            ((r - p).y * (b - a) - (q - p).y * (c - a)) * (q - p).perp_dot(r - p).signum();
        split.tangents.extend(
            [tangent
                .normalize_or((b - a).normalize_or(Vec3::X))
                .extend(sign); 3],
        );
        split.normals.extend(
            [(b - a).cross(c - a).normalize_or(Vec3::Y); 3]
                .into_iter()
                .filter(|_| is_flat),
        );
    }
    split
}

struct Corners<'a> {
    mesh: &'a Mesh,
    set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[face][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    /// MikkTSpace counts V upwards, like a normal map's green.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.mesh.uvs[self.set][self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or(Vec4::ZERO, |s| s.tangent_encoded().into());
    }
}

/// A vertex is split where its corners disagree, as along the seam of a mirrored texture.
fn with_tangents(mesh: &Mesh, set: usize) -> Mesh {
    let tangents = vec![Vec4::ZERO; 3 * mesh.triangles.len()];
    let mut corners = Corners {
        mesh,
        set,
        tangents,
    };
    if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
        return mesh.clone();
    }
    let mut triangles = mesh.triangles.clone();
    let (mut sources, mut tangents) = (Vec::new(), Vec::new());
    let mut made = HashMap::with_capacity(mesh.positions.len());
    for (index, tangent) in triangles
        .as_flattened_mut()
        .iter_mut()
        .zip(corners.tangents)
    {
        let source = *index;
        let any = || Vec3::any_orthonormal_vector(mesh.normals[source as usize]);
        let along = tangent.truncate().try_normalize().unwrap_or_else(any);
        let tangent = along.extend(tangent.w.signum());
        let key = (source, tangent.to_array().map(f32::to_bits));
        *index = *made.entry(key).or_insert_with(|| {
            sources.push(source);
            tangents.push(tangent);
            sources.len() as u32 - 1
        });
    }
    Mesh {
        triangles,
        tangents,
        ..mesh.gather(&sources)
    }
}
