//! An OBJ's faces index positions, texture coordinates and normals apart; a mesh has one index.

use super::parse::{Chunk, Corner, NONE};
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::common::offset::recentred;
use crate::geometry::{triangulate, vertex_colors};
use crate::scene::error::Result;
use crate::scene::{Mesh, SharedMesh};
use foldhash::fast::RandomState;
use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;
use std::mem::take;

/// This many faces are indexed together, on one core. A vertex that two batches share is doubled.
const BATCH: usize = 1 << 17;

/// The normal at each position in each smoothing group.
type Smoothed = HashMap<(u32, u32), Vec3, RandomState>;

pub struct Face<'a> {
    pub corners: &'a [Corner],
    /// Faces of one group share normals where the file gives none. 0 is flat.
    pub smoothing: u32,
}

/// The lists that a whole file's faces index.
#[derive(Default)]
pub struct Vertices {
    positions: Vec<Vec3>,
    pub offset: DVec3,
    /// None, or one for each position.
    pub colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

impl Vertices {
    pub fn take(chunks: &mut [Chunk], warn: impl Fn(&str)) -> Self {
        let has_colors = chunks.iter().any(|chunk| !chunk.colors.is_empty());
        let mut all = Self::default();
        let (mut positions, mut colors, mut painted) = (Vec::new(), Vec::new(), Vec::new());
        for chunk in chunks {
            positions.extend(take(&mut chunk.positions));
            painted.extend(take(&mut chunk.painted));
            all.uvs.extend(take(&mut chunk.uvs));
            all.normals.extend(take(&mut chunk.normals));
            if has_colors {
                colors.extend(take(&mut chunk.colors));
                colors.resize(positions.len(), None);
            }
        }
        (all.offset, all.positions) = recentred(positions.len(), |i| positions[i]);
        match painted.len() {
            0 => {}
            count if count == positions.len() => colors = painted.into_iter().map(Some).collect(),
            _ => warn(
                "its polypaint (#MRGB) does not have one colour for each vertex, and is left out",
            ),
        }
        all.colors = colors
            .iter()
            .map(|color| color.unwrap_or_default())
            .collect();
        vertex_colors(&mut all.colors);
        for (color, _) in all
            .colors
            .iter_mut()
            .zip(colors)
            .filter(|(_, c)| c.is_none())
        {
            *color = Vec4::ONE;
        }
        all
    }

    pub fn mesh(&self, faces: &[Face]) -> Result<(SharedMesh, Flaws)> {
        let has_uvs = uses(faces, 1);
        let has_normals = uses(faces, 2) || faces.iter().any(|face| face.smoothing != 0);
        let sums: Vec<_> = faces.par_chunks(BATCH).map(|f| self.smoothed(f)).collect();
        let room = sums.iter().map(HashMap::len).sum();
        let mut smoothed = Smoothed::with_capacity_and_hasher(room, RandomState::default());
        for (key, normal) in sums.into_iter().flatten() {
            *smoothed.entry(key).or_default() += normal;
        }
        let batch = |faces| self.batch(faces, has_uvs, has_normals.then_some(&smoothed));
        let batches: Vec<_> = faces.par_chunks(BATCH).map(batch).collect();
        limits::VERTICES.check(batches.iter().map(|b| b.positions.len()).sum::<usize>())?;
        let mut mesh = batches.into_iter().reduce(joined).unwrap_or_default();
        let mut flaws = Flaws::default();
        flaws.mend(&mut mesh);
        Ok((SharedMesh::new(mesh)?, flaws))
    }

    /// With no vertex doubled, so that normals can be derived from it.
    pub fn unsplit_mesh(&self, faces: &[Face]) -> Mesh {
        let none = Smoothed::default();
        self.batch(faces, uses(faces, 1), uses(faces, 2).then_some(&none))
    }

    /// The mesh has normals if `smoothed` is given.
    fn batch(&self, faces: &[Face], has_uvs: bool, smoothed: Option<&Smoothed>) -> Mesh {
        let mut mesh = Mesh::default();
        let mut known = HashMap::with_capacity_and_hasher(faces.len(), RandomState::default());
        let mut polygon = Vec::new();
        for face in faces {
            polygon.clear();
            let flat = std::cell::LazyCell::new(|| self.normal(face));
            for &corner @ [position, uv, normal] in face.corners {
                let mut add = || {
                    mesh.positions.push(self.positions[position as usize]);
                    mesh.colors.extend(self.colors.get(position as usize));
                    if has_uvs {
                        mesh.uvs[0].push(*self.uvs.get(uv as usize).unwrap_or(&Vec2::Y));
                    }
                    if let Some(smoothed) = smoothed {
                        let given = self.normals.get(normal as usize);
                        let shared = || smoothed.get(&(position, face.smoothing));
                        mesh.normals
                            .push(given.or_else(shared).map_or_else(|| *flat, |&n| n));
                    }
                    mesh.positions.len() as u32 - 1
                };
                polygon.push(match (normal, face.smoothing) {
                    (NONE, 0) if smoothed.is_some() => add(),
                    (NONE, group) => *known.entry((corner, group)).or_insert_with(add),
                    _ => *known.entry((corner, 0)).or_insert_with(add),
                });
            }
            let add = |triangle: [usize; 3]| mesh.triangles.push(triangle.map(|i| polygon[i]));
            triangulate(polygon.len(), |i| mesh.positions[polygon[i] as usize], add);
        }
        mesh
    }

    /// A face's corner, counted round and round.
    fn point(&self, face: &Face, corner: usize) -> Vec3 {
        self.positions[face.corners[corner % face.corners.len()][0] as usize]
    }

    fn normal(&self, face: &Face) -> Vec3 {
        let spoke = |i| (self.point(face, i) - self.point(face, 0)).as_dvec3();
        let areas = (2..face.corners.len()).map(|i| spoke(i - 1).cross(spoke(i)));
        areas.sum::<DVec3>().normalize_or_zero().as_vec3()
    }

    /// Sums the faces' normals, weighted by their angles.
    fn smoothed(&self, faces: &[Face]) -> Smoothed {
        let mut sums = HashMap::default();
        let lacks = |face: &&Face| face.smoothing != 0 && face.corners.iter().any(|c| c[2] == NONE);
        for face in faces.iter().filter(lacks) {
            let (normal, count) = (self.normal(face), face.corners.len());
            for (i, corner) in face.corners.iter().enumerate() {
                let edge = |to| (self.point(face, to) - self.point(face, i)).normalize_or_zero();
                let angle = edge(i + 1).dot(edge(i + count - 1)).clamp(-1.0, 1.0).acos();
                *sums.entry((corner[0], face.smoothing)).or_default() += angle * normal;
            }
        }
        sums
    }
}

/// Whether any corner has an index into one of the three lists.
fn uses(faces: &[Face], list: usize) -> bool {
    faces
        .par_iter()
        .any(|face| face.corners.iter().any(|corner| corner[list] != NONE))
}

fn joined(mut mesh: Mesh, more: Mesh) -> Mesh {
    let first = mesh.positions.len() as u32;
    let triangles = more.triangles.iter().map(|t| t.map(|i| first + i));
    mesh.triangles.extend(triangles);
    mesh.positions.extend(more.positions);
    mesh.normals.extend(more.normals);
    mesh.uvs[0].extend(&more.uvs[0]);
    mesh.colors.extend(more.colors);
    mesh
}
