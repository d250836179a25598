//! A few bad faces, or values that are not finite, cost a warning and not the file.

use super::context::ReadContext;
use super::limits;
use crate::geometry::Polygons;
use crate::scene::error::{Error, Result, fault};
use crate::scene::validate::is_in_range;
use crate::scene::{Mesh, SharedMesh};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::path::Path;

/// So many bad faces are put up with, and one in a hundred more, unless they outnumber the good ones.
const FEW: usize = 16;

/// What was wrong with the meshes of one file.
#[derive(Default)]
pub struct Flaws {
    good_faces: usize,
    bad_faces: usize,
    /// Why the first is bad.
    cause: Option<Error>,
    bad_values: usize,
}

impl Flaws {
    pub fn bad_faces(&mut self, count: usize, cause: impl FnOnce() -> Error) {
        self.bad_faces += count;
        if count > 0 {
            self.cause.get_or_insert_with(cause);
        }
    }

    /// Leaves out the triangles that use a vertex beyond these.
    pub fn keep_within(&mut self, triangles: &mut Vec<[u32; 3]>, vertices: usize) {
        let is_beyond = |i: &u32| *i as usize >= vertices;
        if let Some(&i) = triangles
            .as_flattened()
            .par_iter()
            .find_first(|i| is_beyond(i))
        {
            let before = triangles.len();
            triangles.retain(|it| !it.iter().any(is_beyond));
            let cause = || fault!("a face uses vertex {i}, but there are only {vertices}");
            self.bad_faces(before - triangles.len(), cause);
        }
    }

    /// The same for polygons, and those that are not surfaces.
    pub fn keep_sound(&mut self, polygons: &mut Polygons) -> Result<()> {
        let sizes = polygons.faces.iter().map(|it| u64::from(it.size));
        limits::CORNERS.check(sizes.clone().max().unwrap_or(0))?;
        limits::TRIANGLES.check(sizes.map(|it| it.saturating_sub(2)).sum::<u64>())?;
        let points = polygons.points.len();
        polygons.retain_faces(|corners| {
            let cause = match corners.iter().find(|&&i| i as usize >= points) {
                Some(i) => fault!("a face uses vertex {i}, but there are only {points}"),
                None if corners.len() < 3 => fault!("a face has {} corners", corners.len()),
                None => return true,
            };
            self.bad_faces(1, || cause);
            false
        });
        Ok(())
    }

    /// One mended mesh for each part of polygons that are sound.
    pub fn meshes(&mut self, polygons: Polygons, parts: usize) -> Result<Vec<SharedMesh>> {
        let mended = |mut mesh| {
            self.mend(&mut mesh);
            SharedMesh::new(mesh)
        };
        polygons
            .into_meshes(parts)
            .into_iter()
            .map(mended)
            .collect()
    }

    /// Leaves out the triangles that have no place, and replaces the other values that are not finite.
    /// Each mesh must come here, and its indices must be in range.
    pub fn mend(&mut self, mesh: &mut Mesh) {
        if let Some(&wild) = mesh.positions.par_iter().find_first(|it| !it.is_finite()) {
            let (before, positions) = (mesh.triangles.len(), &mut mesh.positions);
            mesh.triangles
                .retain(|it| it.iter().all(|&i| positions[i as usize].is_finite()));
            positions
                .iter_mut()
                .filter(|it| !it.is_finite())
                .for_each(|it| *it = Vec3::ZERO);
            let cause = || fault!("a vertex's position holds {wild}; expected finite numbers");
            self.bad_faces(before - mesh.triangles.len(), cause);
        }
        self.good_faces += mesh.triangles.len();
        // A normal of zero is taken from the faces around it.
        self.replace(&mut mesh.normals, Vec3::ZERO);
        self.replace(&mut mesh.colors, Vec4::ONE);
        mesh.uvs
            .iter_mut()
            .for_each(|uvs| self.replace(uvs, Vec2::ZERO));
    }

    pub fn replace<T: bytemuck::Pod + Send + Sync>(&mut self, values: &mut [T], by: T) {
        let is_wild = |it: &&mut T| !is_in_range(bytemuck::cast_slice(std::slice::from_ref(&**it)));
        let wild = values.par_iter_mut().with_min_len(1 << 14).filter(is_wild);
        self.bad_values += wild.map(|it| *it = by).count();
    }

    /// Takes in those of a later part of the file.
    pub fn add(&mut self, later: Self) {
        self.good_faces += later.good_faces;
        self.bad_faces += later.bad_faces;
        self.bad_values += later.bad_values;
        self.cause = self.cause.take().or(later.cause);
    }

    /// Warns of them; or, where they are too many to be slips, refuses the file.
    pub fn report(self, path: &Path, context: &ReadContext) -> Result<()> {
        let Self {
            good_faces,
            bad_faces,
            cause,
            bad_values,
        } = self;
        if let Some(cause) = cause {
            if bad_faces > good_faces.min(FEW + good_faces / 100) {
                return Err(cause);
            }
            let line = cause
                .line
                .map(|it| format!("on line {it}, "))
                .unwrap_or_default();
            let what = format!(
                "{bad_faces} of its faces cannot be drawn, and are left out: {line}{}",
                cause.cause
            );
            context.warn(path, what);
        }
        if bad_values > 0 {
            let what = "of its normals, texture coordinates, colours or morphs are not finite, and are replaced";
            context.warn(path, format!("{bad_values} {what}"));
        }
        Ok(())
    }
}
