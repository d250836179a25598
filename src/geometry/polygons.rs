//! A mesh as modelling programs keep it: faces of any size, with attributes on their corners.

use super::triangulate;
use crate::scene::Mesh;
use foldhash::fast::FixedState;
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub size: u32,
    /// Faces of one part have one material, and become one mesh.
    pub part: u32,
}

/// The corners are in the order of the faces. Each attribute is empty, or has a value for every corner.
#[derive(Clone, Debug, Default)]
pub struct Polygons {
    pub points: Vec<Vec3>,
    pub faces: Vec<Face>,
    /// Each corner's point.
    pub corners: Vec<u32>,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
}

impl Polygons {
    /// Each face with its corners.
    pub fn spans(&self) -> impl Iterator<Item = (Face, Range<usize>)> {
        self.faces.iter().scan(0, |end, face| {
            let start = std::mem::replace(end, *end + face.size as usize);
            Some((*face, start..*end))
        })
    }

    /// `keep` is told each face's points.
    pub fn retain_faces(&mut self, mut keep: impl FnMut(&[u32]) -> bool) {
        let all = self.spans().enumerate();
        let dropped = all.filter(|(_, (_, span))| !keep(&self.corners[span.clone()]));
        let dropped: Vec<_> = dropped.map(|(i, _)| i).collect();
        if dropped.is_empty() {
            return;
        }
        let all = self.spans().enumerate();
        let kept = all.filter(|(i, _)| dropped.binary_search(i).is_err());
        let (faces, spans): (_, Vec<_>) = kept.map(|(_, it)| it).unzip();
        self.pick_corners(&spans.into_iter().flatten().collect::<Vec<_>>());
        self.faces = faces;
    }

    /// Swaps every face's front and back. Normals stay.
    pub fn reverse(&mut self) {
        let backwards =
            |(_, span): (_, Range<usize>)| span.clone().take(1).chain(span.skip(1).rev());
        self.pick_corners(&self.spans().flat_map(backwards).collect::<Vec<_>>());
    }

    fn pick_corners(&mut self, picked: &[usize]) {
        fn pick<T: Copy>(values: &mut Vec<T>, picked: &[usize]) {
            *values = picked
                .iter()
                .filter_map(|&i| values.get(i))
                .copied()
                .collect();
        }
        pick(&mut self.corners, picked);
        pick(&mut self.normals, picked);
        pick(&mut self.colors, picked);
        self.uvs.iter_mut().for_each(|uvs| pick(uvs, picked));
    }

    /// Gives each corner the normal of the faces around its point, weighted by their area.
    pub fn smooth(&mut self) {
        let mut sums = vec![glam::DVec3::ZERO; self.points.len()];
        for (_, span) in self.spans() {
            let corners = &self.corners[span];
            let point = |i: usize| self.points[corners[i] as usize].as_dvec3();
            let fan =
                (2..corners.len()).map(|i| (point(i - 1) - point(0)).cross(point(i) - point(0)));
            let area: glam::DVec3 = fan.sum();
            corners.iter().for_each(|&i| sums[i as usize] += area);
        }
        let normal = |&i: &u32| sums[i as usize].normalize_or_zero().as_vec3();
        self.normals = self.corners.iter().map(normal).collect();
    }

    /// One mesh for each part. Corners that agree in everything become one vertex.
    pub fn into_meshes(self, parts: usize) -> Vec<Mesh> {
        let mut meshes = vec![Mesh::default(); parts];
        // Most corners are like the first at their point, which spares them the map.
        let mut first: Vec<Option<(u32, usize, u32)>> = vec![None; self.points.len()];
        let mut others = HashMap::with_hasher(FixedState::default());
        let mut vertices = Vec::new();
        for (Face { part, .. }, span) in self.spans() {
            let mesh = &mut meshes[part as usize];
            vertices.clear();
            for corner in span {
                let point = self.corners[corner];
                let mut add = || self.add_vertex(corner, mesh);
                let (its_part, its_corner, vertex) =
                    *first[point as usize].get_or_insert_with(|| (part, corner, add()));
                let bits = self.bits(corner);
                vertices.push(match its_part == part && self.bits(its_corner) == bits {
                    true => vertex,
                    false => *others.entry((part, point, bits)).or_insert_with(add),
                });
            }
            triangulate(
                vertices.len(),
                |i| mesh.positions[vertices[i] as usize],
                |triangle| mesh.triangles.push(triangle.map(|i| vertices[i])),
            );
        }
        for mesh in &mut meshes {
            // What only other parts have costs this one nothing.
            clear_if_all(&mut mesh.colors, Vec4::ONE);
            mesh.uvs
                .iter_mut()
                .for_each(|uvs| clear_if_all(uvs, Vec2::ZERO));
        }
        meshes
    }

    fn bits(&self, corner: usize) -> [u32; 11] {
        let [a, b] = self
            .uvs
            .each_ref()
            .map(|it| it.get(corner).copied().unwrap_or_default());
        let n = self.normals.get(corner).copied().unwrap_or_default();
        let c = self.colors.get(corner).copied().unwrap_or_default();
        [a.x, a.y, b.x, b.y, n.x, n.y, n.z, c.x, c.y, c.z, c.w].map(f32::to_bits)
    }

    fn add_vertex(&self, corner: usize, mesh: &mut Mesh) -> u32 {
        mesh.positions
            .push(self.points[self.corners[corner] as usize]);
        mesh.normals.extend(self.normals.get(corner));
        mesh.colors.extend(self.colors.get(corner));
        for (to, from) in mesh.uvs.iter_mut().zip(&self.uvs) {
            to.extend(from.get(corner));
        }
        mesh.positions.len() as u32 - 1
    }
}

fn clear_if_all<T: PartialEq>(values: &mut Vec<T>, value: T) {
    if values.iter().all(|it| *it == value) {
        *values = Vec::new();
    }
}
