//! An FBX mesh, with its skins and blend shapes applied, becomes one mesh for each of its materials.

use super::conventions::vector;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::offset::recentred;
use crate::geometry::{Face, Polygons};
use crate::scene::{Result, SharedMesh};
use glam::{DVec3, Vec2};

pub struct Pieces {
    /// What the file's coordinates have more than the meshes'.
    pub offset: DVec3,
    /// Each with its place among a node's materials. They are the same ones in every pose.
    pub meshes: Vec<(usize, SharedMesh)>,
}

impl Pieces {
    pub fn new(mesh: &ufbx::Mesh, flaws: &mut Flaws) -> Result<Self> {
        let positions = &mesh.skinned_position;
        let values = &*positions.values;
        let (offset, points) = recentred(values.len(), |i| vector(values[i]));
        let surfaces = mesh
            .faces
            .iter()
            .enumerate()
            .filter(|(_, it)| it.num_indices >= 3);
        let slot = |face: usize| mesh.face_material.get(face).map_or(0, |&it| it as usize);
        let mut slots: Vec<_> = surfaces.clone().map(|(i, _)| slot(i)).collect();
        slots.sort_unstable();
        slots.dedup();
        let face = |(i, face): (usize, &ufbx::Face)| Face {
            size: face.num_indices,
            part: slots.partition_point(|&it| it < slot(i)) as u32,
        };
        let corners = surfaces
            .clone()
            .flat_map(|(_, it)| it.index_begin..it.index_begin + it.num_indices);
        let corners: Vec<_> = corners.map(|it| it as usize).collect();
        let uvs = |set: usize| {
            let flipped = |it: ufbx::Vec2| Vec2::new(it.x as f32, 1.0 - it.y as f32);
            let uvs = mesh.uv_sets.get(set).map(|it| &it.vertex_uv);
            uvs.map_or(Vec::new(), |it| {
                attribute(&corners, &it.indices, &it.values, flipped)
            })
        };
        let normals = &mesh.skinned_normal;
        let mut polygons = Polygons {
            points,
            faces: surfaces.map(face).collect(),
            corners: corners
                .iter()
                .map(|&i| positions.indices.get(i).copied().unwrap_or(u32::MAX))
                .collect(),
            normals: attribute(&corners, &normals.indices, &normals.values, |it| {
                vector(it).as_vec3()
            }),
            uvs: [uvs(0), uvs(1)],
            ..Polygons::default()
        };
        // No material of FBX reads vertex colours, so they show only where there is none.
        if mesh.materials.is_empty() {
            let (colors, rgb) = (&mesh.vertex_color, |it: ufbx::Vec4| {
                DVec3::new(it.x, it.y, it.z)
            });
            let decoded = |it| {
                rgb(it)
                    .as_vec3()
                    .map(crate::scene::color::linear)
                    .extend(1.0)
            };
            polygons.colors = attribute(&corners, &colors.indices, &colors.values, decoded);
        }
        flaws.keep_sound(&mut polygons)?;
        let meshes = flaws.meshes(polygons, slots.len())?;
        Ok(Self {
            offset,
            meshes: slots.into_iter().zip(meshes).collect(),
        })
    }
}

/// Empty unless every corner has a value.
fn attribute<T: Copy, U>(
    corners: &[usize],
    indices: &[u32],
    values: &[T],
    convert: impl Fn(T) -> U,
) -> Vec<U> {
    let value = |&corner: &usize| Some(convert(*values.get(*indices.get(corner)? as usize)?));
    corners
        .iter()
        .map(value)
        .collect::<Option<_>>()
        .unwrap_or_default()
}
