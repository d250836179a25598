//! One ray against one instance on the host, for the true normal of a point that was clicked.

use super::{Instance, Scene};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

#[doc(hidden)]
impl Scene {
    /// The first point of an instance on a ray, and its smooth normal on the side of the ray's origin.
    pub fn first_hit(
        &self,
        instance: &Instance,
        origin: Vec3,
        direction: Vec3,
    ) -> Option<[Vec3; 2]> {
        let to_object = instance.transform.as_daffine3().inverse();
        let from = to_object.transform_point3(origin.into());
        let along = to_object.transform_vector3(direction.into());
        let (t, normal) = match self.mesh_of(instance) {
            None => {
                let middle = -from.dot(along) / along.length_squared();
                let half = (1.0 - (from + middle * along).length_squared()).sqrt() / along.length();
                let t = [middle - half, middle + half]
                    .into_iter()
                    .find(|t| *t > 0.0)?;
                (t, from + t * along)
            }
            Some(mesh) => {
                let hit = |index: usize| {
                    let (t, weights, flat) =
                        triangle(mesh.corners(index).map(DVec3::from), from, along)?;
                    let normals = mesh.triangles[index].map(|i| mesh.normals.get(i as usize));
                    let each = normals.into_iter().flatten().zip(weights);
                    let smooth: DVec3 = each.map(|(n, weight)| weight * n.as_dvec3()).sum();
                    Some((t, smooth.normalize_or(flat)))
                };
                let hits = (0..mesh.triangles.len()).into_par_iter().filter_map(hit);
                hits.min_by(|a, b| a.0.total_cmp(&b.0))?
            }
        };
        let normal = (to_object.matrix3.transpose() * normal)
            .try_normalize()?
            .as_vec3();
        Some([
            origin + t as f32 * direction,
            -normal.dot(direction).signum() * normal,
        ])
    }
}

/// The distance, the corners' weights and the normal (Möller and Trumbore 1997).
fn triangle([a, b, c]: [DVec3; 3], from: DVec3, along: DVec3) -> Option<(f64, [f64; 3], DVec3)> {
    let (normal, turn) = ((b - a).cross(c - a), (from - a).cross(along));
    let [t, u, v] = [(from - a).dot(normal), (c - a).dot(turn), (a - b).dot(turn)]
        .map(|it| -it / along.dot(normal));
    (t > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some((t, [1.0 - u - v, u, v], normal))
}

#[cfg(test)]
mod tests {
    use crate::scene::{Instance, Material, Mesh, Scene, Shape};
    use glam::{Affine3A, Vec3};

    #[test]
    fn a_ray_meets_the_near_side_of_a_stretched_shape() {
        let mut scene = Scene::new();
        let (material, cube) = (
            scene.add(Material::default()).unwrap(),
            scene.add(Mesh::cube()).unwrap(),
        );
        let stretch = Affine3A::from_scale(Vec3::new(1.0, 1.0, 4.0));
        for (shape, z, normal) in [
            (Shape::Mesh(cube), 2.0, Vec3::Z),
            (Shape::Sphere, 3.84, Vec3::new(0.28, 0.0, 0.24)),
        ] {
            let instance = Instance::new(shape, material, stretch);
            let got = scene
                .first_hit(&instance, Vec3::new(0.28, 0.0, 9.0), Vec3::NEG_Z)
                .unwrap();
            assert!(got[0].abs_diff_eq(Vec3::new(0.28, 0.0, z), 1e-5), "{got:?}");
            assert!(got[1].abs_diff_eq(normal.normalize(), 1e-5), "{got:?}");
            assert!(
                scene
                    .first_hit(&instance, Vec3::new(2.0, 0.0, 9.0), Vec3::NEG_Z)
                    .is_none()
            );
        }
    }
}
