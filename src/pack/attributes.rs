//! What vertices carry besides positions, in one table of words, and the instances that point into it.

use super::layout::inverse;
use super::records::{self, NONE};
use super::rows;
use crate::scene::{Instance, Mesh, SharedMesh};
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use half::f16;
use rayon::prelude::*;
use std::collections::HashMap;

/// Where each mesh's attributes lie, as an otherwise empty instance.
pub type Places = HashMap<SharedMesh, records::Instance>;

pub fn has_any(mesh: &Mesh) -> bool {
    mesh.normals.len()
        + mesh.tangents.len()
        + mesh.uvs[0].len()
        + mesh.uvs[1].len()
        + mesh.colors.len()
        + mesh.end_positions.len()
        > 0
}

pub fn pack(meshes: &[SharedMesh]) -> (Vec<u32>, Places) {
    let mut words = Vec::new();
    let mut add = |more: &[u32]| {
        let start = if more.is_empty() {
            NONE
        } else {
            words.len() as u32
        };
        words.extend_from_slice(more);
        start
    };
    let mut place = |mesh: &Mesh| {
        let normals: Vec<u32> = mesh
            .normals
            .par_iter()
            .map(|n| octahedral_encode(*n))
            .collect();
        let tangents: Vec<u32> = mesh
            .tangents
            .par_iter()
            .map(|t| octahedral_encode(t.truncate()) & !1 | u32::from(t.w < 0.0))
            .collect();
        let halves =
            |pair: [f32; 2]| pair.map(|x| u32::from(f16::from_f32(x.clamp(0.0, 1.0)).to_bits()));
        let pairs = bytemuck::cast_slice::<_, [f32; 2]>(&mesh.colors).par_iter();
        let colors: Vec<u32> = pairs
            .map(|pair| halves(*pair))
            .map(|[low, high]| low | high << 16)
            .collect();
        let segments = mesh.curves.segments.iter();
        let segments: Vec<u32> = segments.flat_map(|&it| [it, it + 1, it + 1]).collect();
        let ends = mesh.positions.iter().zip(&mesh.end_positions);
        let travels: Vec<Vec3> = ends.flat_map(|(from, to)| [*from, to - from]).collect();
        records::Instance {
            indices: add(if mesh.has_curves() {
                &segments
            } else {
                mesh.triangles.as_flattened()
            }),
            positions: add(bytemuck::cast_slice(&travels)),
            normals: add(&normals),
            tangents: add(&tangents),
            uvs: [0, 1].map(|set| add(bytemuck::cast_slice(&mesh.uvs[set]))),
            colors: add(&colors),
            ..records::Instance::default()
        }
    };
    let places = meshes
        .iter()
        .map(|mesh| (mesh.clone(), place(mesh)))
        .collect();
    (words, places)
}

/// A direction as two 16-bit coordinates on an octahedron. Zero and both ends are exact and even.
pub fn octahedral_encode(direction: Vec3) -> u32 {
    let on_octahedron = direction / direction.abs().element_sum();
    let p = if on_octahedron.is_finite() {
        on_octahedron
    } else {
        Vec3::Z
    };
    let flat = if p.z >= 0.0 {
        p.xy()
    } else {
        (Vec2::ONE - p.yx().abs()).copysign(p.xy())
    };
    let steps = ((flat + 1.0) * 32766.0).round().as_uvec2();
    steps.x | steps.y << 16
}

pub fn instance(
    instance: &Instance,
    places: Option<&records::Instance>,
    material: u32,
    lights: u32,
) -> records::Instance {
    let bare = records::Instance {
        indices: NONE,
        normals: NONE,
        tangents: NONE,
        uvs: [NONE; 2],
        colors: NONE,
        positions: NONE,
        ..Default::default()
    };
    let matrix = instance.transform.matrix3;
    records::Instance {
        material,
        lights,
        handedness: handedness(matrix),
        to_world: rows(matrix, instance.transform.translation),
        to_object: rows(
            inverse(matrix).unwrap_or_else(|| adjugate(matrix)),
            Vec3A::ZERO,
        ),
        ..places.copied().unwrap_or(bare)
    }
}

/// Adds the keys that take an instance from where it rests, and gives the place of the first; or `NONE`.
pub fn add_motion(instance: &Instance, motions: &mut Vec<Vec4>) -> u32 {
    let Some(motion) = instance
        .motion
        .as_ref()
        .filter(|_| inverse(instance.transform.matrix3).is_some())
    else {
        return NONE;
    };
    let (first, rest) = (motions.len(), instance.transform.as_daffine3());
    for key in motion.keys() {
        let columns = (rest * key.as_daffine3() * rest.inverse())
            .as_affine3a()
            .to_cols_array_2d();
        motions.extend(columns.map(|it| Vec3::from(it).extend(motion.steps() as f32)));
    }
    first as u32
}

pub fn handedness(matrix: Mat3A) -> f32 {
    if glam::Mat3::from(matrix).as_dmat3().determinant() < 0.0 {
        -1.0
    } else {
        1.0
    }
}

/// It turns normals as the inverse would, where there is none.
fn adjugate(m: Mat3A) -> Mat3A {
    Mat3A::from_cols(
        m.y_axis.cross(m.z_axis),
        m.z_axis.cross(m.x_axis),
        m.x_axis.cross(m.y_axis),
    )
    .transpose()
}
