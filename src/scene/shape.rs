//! Geometry, in its own space.

use super::Bounds;
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Shape {
    /// Instances that hold the same allocation share its memory on the device.
    Mesh(Arc<Mesh>),
    /// The exact sphere of radius 1 about the origin.
    Sphere,
}

/// Indexed triangles, anticlockwise from the front.
///
/// Each attribute is empty, or has a finite value for every position, and each index is in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Without them the mesh is flat-shaded.
    pub normals: Vec<Vec3>,
    /// As in glTF: W is the sign of the bitangent. Without them, each triangle's come from its UVs.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with (0, 0) at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGB and alpha.
    pub colors: Vec<Vec4>,
}

impl Shape {
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        match self {
            Self::Mesh(mesh) => Some(mesh),
            Self::Sphere => None,
        }
    }

    /// The tightest box around the transformed shape. Vertices that no triangle uses do not count.
    pub fn bounds(&self, transform: &Affine3A) -> Bounds {
        match self {
            Self::Mesh(mesh) => {
                let used = mesh.triangles.as_flattened().iter();
                let points = used.map(|&i| mesh.positions[i as usize]);
                Bounds::around(points.map(|p| transform.transform_point3(p)))
            }
            Self::Sphere => {
                let rows = transform.matrix3.transpose();
                let reach = Vec3::from([0, 1, 2].map(|i| rows.col(i).length()));
                let center = Vec3::from(transform.translation);
                Bounds::around([center - reach, center + reach])
            }
        }
    }
}

impl Mesh {
    /// The parallelogram on `u` and `v`, facing along `u x v`, with an image upright on it.
    pub fn quad(corner: Vec3, u: Vec3, v: Vec3) -> Self {
        let mut mesh = Self::default();
        mesh.add_quad([corner, corner + u, corner + u + v, corner + v]);
        mesh
    }

    /// The cube of side 1 about the origin.
    pub fn cube() -> Self {
        let mut mesh = Self::default();
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        for (u, v) in [(x, y), (-x, y), (z, y), (-z, y), (x, z), (x, -z)] {
            let n = u.cross(v);
            mesh.add_quad([n - u - v, n + u - v, n + u + v, n - u + v].map(|p| 0.5 * p));
        }
        mesh
    }

    fn add_quad(&mut self, corners: [Vec3; 4]) {
        let i = self.positions.len() as u32;
        self.positions.extend(corners);
        self.uvs[0].extend([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
        self.triangles
            .extend([[i, i + 1, i + 2], [i, i + 2, i + 3]]);
    }

    /// A mesh of copies of these vertices, without triangles.
    pub fn gather(&self, vertices: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], vertices: &[u32]) -> Vec<T> {
            let picked = vertices.iter().filter_map(|&i| values.get(i as usize));
            picked.copied().collect()
        }
        Self {
            positions: pick(&self.positions, vertices),
            triangles: Vec::new(),
            normals: pick(&self.normals, vertices),
            tangents: pick(&self.tangents, vertices),
            uvs: self.uvs.each_ref().map(|uvs| pick(uvs, vertices)),
            colors: pick(&self.colors, vertices),
        }
    }

    /// The positions of a triangle's corners.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|i| self.positions[i as usize])
    }
}
