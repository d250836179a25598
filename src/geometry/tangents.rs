//! MikkTSpace tangents, for the smooth meshes whose material needs them and whose file gave none.

use crate::scene::{Instance, Material, Mesh, Scene, Shape};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// Meshes that were given tangents, by the original's address and the UV set. Each entry holds its
/// original too, so that the address is not used again.
#[derive(Clone, Default)]
pub struct Tangents(HashMap<(usize, usize), [Arc<Mesh>; 2]>);

impl Tangents {
    /// Gives the scene's meshes the tangents that they lack. Shared meshes stay shared.
    pub fn supply(&mut self, scene: &mut Scene) {
        let key = |instance: &Instance| {
            let mesh = instance.shape.mesh()?;
            let set = uv_set(&scene.materials[instance.material])?;
            let lacks = mesh.tangents.is_empty() && !mesh.normals.is_empty();
            (lacks && !mesh.uvs[set].is_empty()).then_some((Arc::as_ptr(mesh) as usize, set))
        };
        let wanted = scene
            .instances
            .iter()
            .filter_map(|i| Some((key(i)?, i.shape.mesh()?)));
        let wanted: HashMap<_, _> = wanted
            .filter(|(key, _)| !self.0.contains_key(key))
            .collect();
        let make = |(key, mesh): ((usize, usize), &Arc<Mesh>)| {
            (key, [mesh.clone(), Arc::new(with_tangents(mesh, key.1))])
        };
        self.0.par_extend(wanted.into_par_iter().map(make));
        for instance in &mut scene.instances {
            if let Some(key) = key(instance) {
                instance.shape = Shape::Mesh(self.0[&key][1].clone());
            }
        }
    }
}

/// The UV set that a material's tangents follow, if it uses any.
fn uv_set(material: &Material) -> Option<usize> {
    let map = material
        .normal
        .as_ref()
        .or(material.clearcoat_normal.as_ref());
    let brushed = (material.anisotropy.factor > 0.0).then_some(0);
    map.map(|map| usize::from(map.texture.uv_set)).or(brushed)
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
