//! Which instances are copied into one BVH of the world, and which keep a tree behind a portal.
//!
//! One tree is faster to walk. A portal saves memory, and lets its instance move cheaply.

use super::same::{Same, distinct};
use crate::scene::{Instance, Mesh, Shape};
use glam::{Affine3A, Mat3A};
use rayon::prelude::*;
use std::collections::HashMap;

/// The triangles that copies of repeated meshes may add to the world's tree.
const MOST_COPIED: usize = 500_000;

/// A shape's geometry, by content: files repeat a mesh for each of its materials, and a reloaded
/// file repeats all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Form {
    Sphere,
    Mesh { triangles: usize, hash: [u8; 32] },
}

impl Form {
    fn of(mesh: &Mesh) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytemuck::cast_slice(&mesh.positions));
        hasher.update(bytemuck::cast_slice(&mesh.triangles));
        Self::Mesh {
            triangles: mesh.triangles.len(),
            hash: hasher.finalize().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    World,
    Portal,
    /// It has nothing that a ray could meet.
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub form: Form,
    pub transform: Affine3A,
    pub place: Place,
}

#[derive(Default)]
pub struct Plan {
    /// One for each instance.
    pub placed: Vec<Placed>,
    /// Whether the last plan's world holds all that this one's needs.
    pub keeps_world: bool,
    forms: HashMap<Same<Mesh>, Form>,
}

impl Plan {
    /// A plan for these instances that keeps what it can of this one.
    pub fn next(&self, instances: &[Instance]) -> Self {
        let meshes = distinct(
            instances
                .iter()
                .filter_map(|i| i.shape.mesh().map(Same::to)),
        );
        let with_form = |mesh: Same<Mesh>| {
            let form = self
                .forms
                .get(&mesh)
                .copied()
                .unwrap_or_else(|| Form::of(&mesh.0));
            (mesh, form)
        };
        let forms: HashMap<_, _> = meshes.into_par_iter().map(with_form).collect();
        let form = |shape: &Shape| {
            shape
                .mesh()
                .map_or(Form::Sphere, |mesh| forms[&Same::to(mesh)])
        };
        let each = instances.iter().map(|i| Placed {
            form: form(&i.shape),
            transform: i.transform,
            place: Place::World,
        });
        let mut placed: Vec<Placed> = each.collect();

        let stays = |(now, before): (&Placed, &Placed)| {
            (now.form, now.transform) == (before.form, before.transform)
        };
        let related = placed
            .iter()
            .zip(&self.placed)
            .any(|(now, before)| now.form == before.form);
        let mut keeps_world = related && placed.len() == self.placed.len();
        if keeps_world {
            for (now, before) in placed.iter_mut().zip(&self.placed) {
                now.place = if stays((now, before)) {
                    before.place
                } else {
                    now.nearest_to(Place::Portal)
                };
                keeps_world &= now.place != Place::World || stays((now, before));
            }
        }
        if !keeps_world {
            place_afresh(&mut placed);
        }
        Self {
            placed,
            keeps_world,
            forms,
        }
    }

    pub fn has_portals(&self) -> bool {
        self.placed
            .iter()
            .any(|placed| placed.place == Place::Portal)
    }
}

fn place_afresh(placed: &mut [Placed]) {
    let mut uses: HashMap<Form, usize> = HashMap::new();
    placed
        .iter()
        .for_each(|placed| *uses.entry(placed.form).or_default() += 1);
    let added = |(form, uses): (Form, usize)| match form {
        Form::Sphere => (0, form),
        Form::Mesh { triangles, .. } => (triangles.saturating_mul(uses - 1), form),
    };
    let mut cheapest_first: Vec<_> = uses.into_iter().map(added).collect();
    cheapest_first.sort();
    let mut copied = 0usize;
    let place = |(added, form): (usize, Form)| {
        copied = copied.saturating_add(added);
        (
            form,
            if copied <= MOST_COPIED {
                Place::World
            } else {
                Place::Portal
            },
        )
    };
    let wanted: HashMap<Form, Place> = cheapest_first.into_iter().map(place).collect();
    placed
        .iter_mut()
        .for_each(|placed| placed.place = placed.nearest_to(wanted[&placed.form]));
}

impl Placed {
    /// A flattened mesh has no inside for a ray to enter, and the world's spheres are round.
    fn nearest_to(&self, wanted: Place) -> Place {
        let matrix = self.transform.matrix3;
        match (self.form, inverse(matrix).is_some()) {
            (Form::Mesh { triangles: 0, .. }, _) | (Form::Sphere, false) => Place::Nowhere,
            (Form::Mesh { .. }, false) => Place::World,
            (Form::Sphere, true) if !is_round(matrix) => Place::Portal,
            _ => wanted,
        }
    }
}

/// The inverse, unless the matrix flattens space or nearly does.
pub fn inverse(matrix: Mat3A) -> Option<Mat3A> {
    let exact = glam::Mat3::from(matrix).as_dmat3();
    let longest = [0, 1, 2]
        .map(|i| exact.col(i).length())
        .into_iter()
        .fold(0.0, f64::max);
    let inverse =
        (exact.determinant().abs() > 1e-12 * longest.powi(3)).then(|| exact.inverse().as_mat3());
    inverse.filter(glam::Mat3::is_finite).map(Mat3A::from)
}

fn is_round(matrix: Mat3A) -> bool {
    let unit = matrix * matrix.x_axis.length_recip();
    (unit.transpose() * unit).abs_diff_eq(Mat3A::IDENTITY, 4.0 * f32::EPSILON)
}
