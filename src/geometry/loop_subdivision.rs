//! Loop's subdivision of triangles (1987), with Warren's weights.

use super::smooth_normals;
use crate::scene::Mesh;
use foldhash::fast::FixedState;
use glam::{Vec3, Vec4};
use std::collections::HashMap;

struct Edge {
    ends: [u32; 2],
    /// The sum of the corners across from it, with their number in W.
    across: Vec4,
}

/// Subdivides so often, and moves the vertices onto the limit surface. Only positions are kept.
pub fn subdivide_loop(mut mesh: Mesh, levels: u32) -> Mesh {
    for _ in 0..levels {
        let (edges, of_triangles) = edges(&mesh);
        let mut positions = relaxed(&mesh, &edges, 1.0 / 8.0, beta);
        let first = positions.len() as u32;
        positions.extend(edges.iter().map(|edge| {
            let [a, b] = edge.ends.map(|i| mesh.positions[i as usize]);
            match edge.across.w == 2.0 {
                true => 0.375 * (a + b) + 0.125 * edge.across.truncate(),
                false => a.midpoint(b),
            }
        }));
        let quarters = |(&[a, b, c], edges): (&[u32; 3], [u32; 3])| {
            let [ab, bc, ca] = edges.map(|i| first + i);
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        mesh = Mesh::new(
            positions,
            mesh.triangles
                .iter()
                .zip(of_triangles)
                .flat_map(quarters)
                .collect(),
        );
    }
    let limit = |valence: f32| (valence + 0.375 / beta(valence)).recip();
    mesh = Mesh::new(relaxed(&mesh, &edges(&mesh).0, 0.2, limit), mesh.triangles);
    mesh.normals = smooth_normals(&mesh);
    mesh
}

/// The weight of each neighbour of an inner vertex.
fn beta(valence: f32) -> f32 {
    if valence == 3.0 {
        0.1875
    } else {
        0.375 / valence
    }
}

/// Each edge once, and each triangle's three.
fn edges(mesh: &Mesh) -> (Vec<Edge>, Vec<[u32; 3]>) {
    let (mut edges, mut numbers) = (Vec::new(), HashMap::with_hasher(FixedState::default()));
    let mut of_triangle = |triangle: &[u32; 3]| {
        [0, 1, 2].map(|i| {
            let [a, b, c] = [0, 1, 2].map(|step| triangle[(i + step) % 3]);
            let ends = [a.min(b), a.max(b)];
            let number = *numbers.entry(ends).or_insert_with(|| {
                edges.push(Edge {
                    ends,
                    across: Vec4::ZERO,
                });
                edges.len() - 1
            });
            edges[number].across += mesh.positions[c as usize].extend(1.0);
            number as u32
        })
    };
    let of_triangles = mesh.triangles.iter().map(&mut of_triangle).collect();
    (edges, of_triangles)
}

/// Draws each vertex towards its neighbours: on a boundary, only towards those along it.
fn relaxed(
    mesh: &Mesh,
    edges: &[Edge],
    on_boundary: f32,
    inside: impl Fn(f32) -> f32,
) -> Vec<Vec3> {
    let mut sums = vec![[Vec4::ZERO; 2]; mesh.positions.len()];
    for &Edge {
        ends: [a, b],
        across,
    } in edges
    {
        for (from, to) in [(a as usize, b as usize), (b as usize, a as usize)] {
            sums[from][usize::from(across.w != 2.0)] +=
                (mesh.positions[to] - mesh.positions[from]).extend(1.0);
        }
    }
    let moved = |(&position, [inner, boundary]): (&Vec3, [Vec4; 2])| match boundary.w {
        0.0 if inner.w > 0.0 => position + inside(inner.w) * inner.truncate(),
        2.0 => position + on_boundary * boundary.truncate(),
        _ => position,
    };
    mesh.positions.iter().zip(sums).map(moved).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corner_of_an_octahedron_has_one_limit_at_every_level() {
        let positions: Vec<_> = Vec3::AXES.into_iter().flat_map(|it| [it, -it]).collect();
        let face = |i: u32| {
            let [x, y, z] = [i & 1, 2 + (i >> 1 & 1), 4 + (i >> 2)];
            if i.count_ones().is_multiple_of(2) {
                [x, y, z]
            } else {
                [x, z, y]
            }
        };
        for levels in 0..4 {
            let mesh = subdivide_loop(
                Mesh::new(positions.clone(), (0..8).map(face).collect()),
                levels,
            );
            assert_eq!(mesh.triangles.len(), 8 << (2 * levels));
            assert!(
                mesh.positions[0].abs_diff_eq(0.5 * Vec3::X, 1e-6),
                "{}",
                mesh.positions[0]
            );
            assert!(mesh.normals[0].normalize().abs_diff_eq(Vec3::X, 1e-5));
        }
    }
}
