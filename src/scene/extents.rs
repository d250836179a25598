//! Boxes around instances, in time that does not grow with the triangles of each copy.

use super::{Bounds, Instance, Mesh, Shape};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Extents {
    /// Each mesh's box in its own space, by its address, which the shape keeps taken.
    meshes: HashMap<usize, (Shape, Bounds)>,
}

fn address(mesh: &Arc<Mesh>) -> usize {
    Arc::as_ptr(mesh).addr()
}

/// The box around some instances.
pub fn extent(instances: &[Instance]) -> Bounds {
    Extents::new(instances).around(instances.par_iter())
}

impl Extents {
    /// Measures each of their meshes once.
    pub fn new(instances: &[Instance]) -> Self {
        let meshes = instances
            .iter()
            .filter_map(|i| Some((address(i.shape.mesh()?), &i.shape)));
        let distinct: HashMap<_, _> = meshes.collect();
        let measure =
            |(at, shape): (usize, &Shape)| (at, (shape.clone(), shape.bounds(&Affine3A::IDENTITY)));
        Self {
            meshes: distinct.into_par_iter().map(measure).collect(),
        }
    }

    /// It is loose around a turned mesh, and not finite if the transform is not.
    pub fn of(&self, instance: &Instance) -> Bounds {
        let Instance {
            shape, transform, ..
        } = instance;
        match shape
            .mesh()
            .and_then(|mesh| self.meshes.get(&address(mesh)))
        {
            _ if !transform.is_finite() => Bounds::around([Vec3::NEG_INFINITY, Vec3::INFINITY]),
            Some((_, own)) if !own.is_empty() => Bounds::around(
                own.corners()
                    .map(|corner| transform.transform_point3(corner)),
            ),
            _ => instance.bounds(),
        }
    }

    pub fn around<'a>(&self, instances: impl ParallelIterator<Item = &'a Instance>) -> Bounds {
        let each = instances.map(|instance| self.of(instance));
        each.reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// The point that an instance turns about.
    pub fn pivot(&self, instance: &Instance) -> Vec3 {
        match self.of(instance) {
            bounds if bounds.is_empty() => instance.transform.translation.into(),
            bounds => bounds.center(),
        }
    }
}
