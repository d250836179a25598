//! Smoothing by angle, for meshes that came with none or with flat normals.

use crate::scene::Mesh;
use glam::Vec3;
use rayon::prelude::*;
use std::collections::HashMap;

/// The mesh with new normals. Faces that share a position blend where they meet at up to these degrees.
pub fn smoothed(mesh: &Mesh, degrees: f32) -> Mesh {
    let vertices = mesh.triangles.as_flattened();
    let face = |index: usize| {
        let [a, b, c] = mesh.corners(index).map(|it| it.as_dvec3());
        (b - a).cross(c - a).normalize_or_zero().as_vec3()
    };
    let faces: Vec<Vec3> = (0..mesh.triangles.len())
        .into_par_iter()
        .map(face)
        .collect();
    // Adding zero makes the two zeros one.
    let place = |corner: &u32| {
        (mesh.positions[vertices[*corner as usize] as usize] + 0.0)
            .to_array()
            .map(f32::to_bits)
    };
    let mut corners: Vec<u32> = (0..vertices.len() as u32).collect();
    corners.par_sort_by_key(place);
    let least = degrees.to_radians().cos() - 1e-6;
    let blend = |around: &[u32]| {
        let weighted = |corner: &u32| {
            let (index, at) = (*corner as usize / 3, *corner as usize % 3);
            let points = mesh.corners(index);
            let edge = |step: usize| (points[(at + step) % 3] - points[at]).normalize_or_zero();
            (faces[index], edge(1).dot(edge(2)).clamp(-1.0, 1.0).acos())
        };
        // The hub of a vast fan is judged by some of its faces, so that the time stays linear.
        let others: Vec<_> = around
            .iter()
            .step_by(around.len().div_ceil(256))
            .map(weighted)
            .collect();
        let normal = |corner: &u32| {
            let own = faces[*corner as usize / 3];
            let near = others
                .iter()
                .filter(|(it, _)| own == Vec3::ZERO || it.dot(own) >= least);
            let sum: Vec3 = near.map(|(it, angle)| *it * *angle).sum();
            sum.normalize_or(own.normalize_or(Vec3::Y))
        };
        around.iter().map(normal).collect::<Vec<_>>()
    };
    let normals: Vec<_> = corners
        .par_chunk_by(|a, b| place(a) == place(b))
        .flat_map_iter(blend)
        .collect();

    let (mut triangles, mut sources, mut kept) = (mesh.triangles.clone(), Vec::new(), Vec::new());
    let mut made = HashMap::with_capacity(mesh.positions.len());
    for (corner, normal) in corners.into_iter().zip(normals) {
        let source = vertices[corner as usize];
        let new = made
            .entry((source, normal.to_array().map(f32::to_bits)))
            .or_insert_with(|| {
                sources.push(source);
                kept.push(normal);
                kept.len() as u32 - 1
            });
        triangles.as_flattened_mut()[corner as usize] = *new;
    }
    Mesh {
        triangles,
        normals: kept,
        tangents: Vec::new(),
        ..mesh.gather(&sources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_is_sharp_below_its_angle_and_blends_above_it() {
        let cube = Mesh::cube();
        let (sharp, round) = (smoothed(&cube, 89.0), smoothed(&cube, 91.0));
        assert!(sharp.normals.iter().all(|it| it.abs().element_sum() == 1.0));
        for (normal, position) in round.normals.iter().zip(&round.positions) {
            assert!(
                normal.abs_diff_eq(position.normalize(), 1e-5),
                "{normal} at {position}"
            );
        }
        assert!((0..12).all(|it| round.corners(it) == cube.corners(it)));
        assert_eq!(round.uvs[0].len(), 24);
    }
}
