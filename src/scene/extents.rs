//! Boxes around a scene's instances.

use super::{Bounds, Instance, Scene};
use glam::Vec3;
use rayon::prelude::*;

#[doc(hidden)]
impl Scene {
    /// The tightest box around all instances.
    pub fn bounds(&self) -> Bounds {
        let each = self.instances.par_iter().map(|it| self.bounds_of(it));
        each.reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// The tightest box around one.
    pub fn bounds_of(&self, instance: &Instance) -> Bounds {
        let transform = &instance.transform;
        if let Some(mesh) = self.mesh_of(instance) {
            return Bounds::around(mesh.used_positions().map(|p| transform.transform_point3(p)));
        }
        let rows = transform.matrix3.transpose();
        let half_size = Vec3::from([0, 1, 2].map(|i| rows.col(i).length()));
        let center = Vec3::from(transform.translation);
        Bounds::around([center - half_size, center + half_size])
    }

    /// A box that is loose around a turned mesh, in time that does not grow with its triangles.
    pub fn extent_of(&self, instance: &Instance) -> Bounds {
        match self.mesh_of(instance).map(|mesh| mesh.bounds()) {
            Some(own) if !own.is_empty() => Bounds::around(
                own.corners()
                    .map(|p| instance.transform.transform_point3(p)),
            ),
            _ => self.bounds_of(instance),
        }
    }

    /// The same around several.
    pub fn extent<'a>(&self, instances: impl IntoParallelIterator<Item = &'a Instance>) -> Bounds {
        let each = instances.into_par_iter().map(|it| self.extent_of(it));
        each.reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// The point that an instance turns about.
    pub fn pivot(&self, instance: &Instance) -> Vec3 {
        match self.extent_of(instance) {
            bounds if bounds.is_empty() => instance.transform.translation.into(),
            bounds => bounds.center(),
        }
    }
}
