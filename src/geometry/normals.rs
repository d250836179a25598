//! Vertex normals, and the side of a triangle that is its front.

use crate::scene::Mesh;
use glam::Vec3;

/// Zero for a triangle without an area.
fn face_normal(mesh: &Mesh, triangle: usize) -> Vec3 {
    let [a, b, c] = mesh.corners(triangle).map(|it| it.as_dvec3());
    (b - a).cross(c - a).normalize_or_zero().as_vec3()
}

/// The mean of the faces around each vertex, weighted by their angles (Thürmer and Wüthrich 1998).
pub fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let (normal, corners) = (face_normal(mesh, index), mesh.corners(index));
        for (i, &vertex) in triangle.iter().enumerate() {
            let edge = |step: usize| (corners[(i + step) % 3] - corners[i]).normalize_or_zero();
            sums[vertex as usize] += normal * edge(1).dot(edge(2)).clamp(-1.0, 1.0).acos();
        }
    }
    sums
}

/// Makes each triangle's front the side that its normals are on.
pub fn wind_like_normals(mesh: &mut Mesh) {
    for index in 0..mesh.triangles.len() {
        let normals = mesh.triangles[index]
            .iter()
            .filter_map(|&i| mesh.normals.get(i as usize));
        if normals.sum::<Vec3>().dot(face_normal(mesh, index)) < 0.0 {
            mesh.triangles[index].swap(1, 2);
        }
    }
}

/// Swaps front and back.
pub fn turn_over(mesh: &mut Mesh) {
    mesh.triangles.iter_mut().for_each(|it| it.swap(1, 2));
    mesh.normals.iter_mut().for_each(|it| *it = -*it);
}

/// Normals that only repeat the faces' would cost time for nothing.
pub fn drop_flat_normals(mesh: &mut Mesh) {
    let is_flat = |(index, triangle): (usize, &[u32; 3])| {
        let face = face_normal(mesh, index);
        let mut normals = triangle
            .iter()
            .filter_map(|&i| mesh.normals.get(i as usize));
        face == Vec3::ZERO || normals.all(|it| it.normalize_or_zero().abs_diff_eq(face, 1e-4))
    };
    if mesh.triangles.iter().enumerate().all(is_flat) {
        mesh.normals = Vec::new();
    }
}
