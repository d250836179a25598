//! Meshes of triangles, or of curves.

use super::{Bounds, Curves, Result, validate};
use glam::{Vec2, Vec3, Vec4};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Indexed triangles, anticlockwise from the front.
///
/// Each attribute is empty, or has a finite value for every position, and each index is in range.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Without them the mesh is flat-shaded.
    pub normals: Vec<Vec3>,
    /// W is the sign of the bitangent. Without them, each triangle's come from its UVs.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with (0, 0) at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGB and alpha.
    pub colors: Vec<Vec4>,
    /// Where the corners of its triangles are as the shutter closes. Its normals stay as they are.
    pub end_positions: Vec<Vec3>,
    pub curves: Curves,
}

/// A mesh that has been validated. Clones share it, and it equals only its clones.
#[derive(Clone, Debug)]
pub struct SharedMesh(Arc<(Mesh, Bounds)>);

impl SharedMesh {
    pub fn new(mut mesh: Mesh) -> Result<Self> {
        validate::mesh(&mut mesh).map(|()| Self::derived(mesh))
    }

    /// For a mesh that is valid by the way that it was made from another.
    pub(crate) fn derived(mesh: Mesh) -> Self {
        let bounds = Bounds::around(mesh.used_positions());
        Self(Arc::new((mesh, bounds)))
    }

    pub fn bounds(&self) -> Bounds {
        self.0.1
    }
}

impl std::ops::Deref for SharedMesh {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        &self.0.0
    }
}

impl std::borrow::Borrow<Mesh> for SharedMesh {
    fn borrow(&self) -> &Mesh {
        self
    }
}

impl Eq for SharedMesh {}

impl PartialEq for SharedMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Hash for SharedMesh {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Mesh {
    /// A flat-shaded mesh. Set its other fields for more.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            positions,
            triangles,
            ..Self::default()
        }
    }

    /// The parallelogram on `u` and `v`, facing along `u x v`, with an image upright on it.
    pub fn quad(corner: Vec3, u: Vec3, v: Vec3) -> Self {
        let mut mesh = Self::default();
        mesh.add_quad([corner, corner + u, corner + u + v, corner + v]);
        mesh
    }

    /// The cube of side 1 about the origin.
    pub fn cube() -> Self {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        Self::of_cube_faces([(x, y), (-x, y), (z, y), (-z, y), (x, z), (x, -z)], 0.5)
    }

    /// Each face is given by the right and the up of its image.
    pub(crate) fn of_cube_faces(faces: [(Vec3, Vec3); 6], half_side: f32) -> Self {
        let mut mesh = Self::default();
        for (u, v) in faces {
            let n = u.cross(v);
            mesh.add_quad([n - u - v, n + u - v, n + u + v, n - u + v].map(|p| half_side * p));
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
    pub(crate) fn gather(&self, vertices: &[u32]) -> Self {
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
            end_positions: pick(&self.end_positions, vertices),
            curves: Curves::default(),
        }
    }

    /// The position of each corner of each triangle; or two corners of a cube around each point of its curves.
    pub(crate) fn used_positions(&self) -> impl Iterator<Item = Vec3> {
        let used = self.triangles.as_flattened().iter();
        let points = self.positions.iter().zip(&self.curves.radii);
        used.map(|&i| self.positions[i as usize])
            .chain(points.flat_map(|(point, radius)| [point - radius, point + radius]))
    }

    /// The positions of a triangle's corners.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|i| self.positions[i as usize])
    }
}
