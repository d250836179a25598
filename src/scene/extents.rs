//! Boxes around a scene's instances.

use super::{Bounds, Instance, Scene};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

#[doc(hidden)]
impl Scene {
    /// The tightest box around all instances.
    pub fn bounds(&self) -> Bounds {
        self.bounds_around(&self.instances[..])
    }

    /// The same around some.
    pub fn bounds_around<'a>(
        &self,
        instances: impl IntoParallelIterator<Item = &'a Instance>,
    ) -> Bounds {
        let each = instances.into_par_iter().map(|it| self.bounds_of(it));
        each.reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// The tightest box around one.
    pub fn bounds_of(&self, instance: &Instance) -> Bounds {
        let transform = &instance.transform;
        let rows = transform.matrix3.transpose();
        if let Some(mesh) = self.mesh_of(instance) {
            let (own, placed) = (mesh.bounds(), |p| transform.transform_point3(p));
            let terms = |axis| rows.col(axis).cmpne(Vec3A::ZERO).bitmask().count_ones();
            // Along the axes, its own box stays tight.
            return match (0..3).all(|axis| terms(axis) <= 1) && !own.is_empty() {
                true => Bounds::around([own.min, own.max].map(placed)),
                false => Bounds::around(mesh.used_positions().map(placed)),
            };
        }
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

#[cfg(test)]
mod tests {
    use crate::scene::{Bounds, Instance, Material, Mesh, Scene, Shape};
    use glam::{Affine3A, Mat3, Vec3};

    #[test]
    fn a_box_is_tight_however_its_mesh_is_turned() {
        let mut scene = Scene::new();
        let slanted = Mesh::quad(
            Vec3::ONE,
            Vec3::new(2.0, 1.0, 0.0),
            Vec3::new(-1.0, 3.0, 1.0),
        );
        let shape = Shape::Mesh(scene.add(slanted.clone()).unwrap());
        let material = scene.add(Material::default()).unwrap();
        for matrix in [
            Mat3::IDENTITY,
            Mat3::from_cols(-2.0 * Vec3::Y, Vec3::Z, 3.0 * Vec3::X),
            Mat3::from_rotation_y(0.6),
        ] {
            let transform = Affine3A::from_mat3_translation(matrix, Vec3::X);
            let got = scene.bounds_of(&Instance::new(shape, material, transform));
            let points = slanted.positions.iter();
            let wanted = Bounds::around(points.map(|it| transform.transform_point3(*it)));
            assert_eq!((got.min, got.max), (wanted.min, wanted.max));
        }
    }
}
