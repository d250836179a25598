//! The solids that a point is inside, so that a camera's paths start in them.

use super::materials::{Materials, absorption};
use crate::scene::{Bounds, Scene, SharedMesh};
use glam::{Affine3A, DVec3, Vec3};
use rayon::prelude::*;

#[derive(Default)]
pub struct Solids {
    solids: Vec<Solid>,
    /// The bits that a medium takes in a path's stack.
    pub medium_bits: u32,
    /// The medium around all the others, or 0.
    pub fog: u32,
}

struct Solid {
    medium: u32,
    absorbs: bool,
    bounds: Bounds,
    mesh: Option<SharedMesh>,
    transform: Affine3A,
}

/// Where the upright line through a point meets a solid's surface.
struct Crossing<'a> {
    solid: &'a Solid,
    /// Above the point; negative below.
    height: f64,
    /// Whether its front is away from the point.
    encloses: bool,
}

impl Solids {
    pub fn of(scene: &Scene, materials: &Materials) -> Self {
        let instances = scene.instances().iter().zip(&materials.of_instance);
        let solids =
            instances
                .filter(|(_, [_, medium])| *medium > 0)
                .map(|(instance, &[_, medium])| {
                    let material = &scene[instance.material];
                    Solid {
                        medium,
                        absorbs: absorption(material) != Vec3::ZERO
                            || material.has_volume() && material.bounds_medium(),
                        bounds: scene.extent_of(instance),
                        mesh: scene.mesh_of(instance).cloned(),
                        transform: instance.transform,
                    }
                });
        Self {
            solids: solids.collect(),
            medium_bits: materials.media.max(1).ilog2() + 1,
            fog: materials.fog,
        }
    }

    /// The media around a point, the outermost first. A solid holds it if the point is behind its surface
    /// both above and below. Tinted water is often only a surface, so for that above is enough.
    pub fn around(&self, point: Vec3) -> Vec<u32> {
        let near = |solid: &&Solid| {
            let Bounds { min, max } = solid.bounds;
            [0, 2]
                .iter()
                .all(|&i| (min[i]..=max[i]).contains(&point[i]))
        };
        let solids = self.solids.iter().filter(near);
        let mut crossings: Vec<_> = solids.flat_map(|it| it.crossings(point)).collect();
        crossings.sort_by(|a, b| b.height.abs().total_cmp(&a.height.abs()));
        let [mut above, mut below] = [Vec::<&Solid>::new(), Vec::new()];
        for Crossing {
            solid,
            height,
            encloses,
        } in crossings
        {
            let stack = if height > 0.0 { &mut above } else { &mut below };
            if encloses {
                stack.push(solid);
            } else if let Some(at) = stack.iter().rposition(|it| it.medium == solid.medium) {
                stack.remove(at);
            }
        }
        let count =
            |stack: &[&Solid], medium| stack.iter().filter(|it| it.medium == medium).count();
        let holds = |(at, solid): &(usize, &&Solid)| {
            let is_open_water = solid.absorbs && count(&above, solid.medium) == 1;
            is_open_water || count(&above[..*at], solid.medium) < count(&below, solid.medium)
        };
        above
            .iter()
            .enumerate()
            .filter(holds)
            .map(|(_, it)| it.medium)
            .collect()
    }

    /// Those as the kernels' `MediumStack`, unless they do not fit.
    pub fn stack(&self, media: &[u32]) -> Option<u64> {
        let push = |stack: u64, medium: &u32| {
            Some(stack.checked_mul(1 << self.medium_bits)? | u64::from(*medium))
        };
        media
            .iter()
            .try_fold(self.fog.into(), push)
            .filter(|stack| *stack != u64::MAX)
    }
}

impl Solid {
    fn crossings(&self, point: Vec3) -> Vec<Crossing<'_>> {
        // Too little to change a float, and enough that the line meets no edge exactly.
        let nudge = DVec3::new(1.372e-11, 0.0, 0.593e-11)
            * f64::from(self.bounds.radius() + point.length());
        let to_object = self.transform.as_daffine3().inverse();
        let origin = to_object.transform_point3(point.as_dvec3() + nudge);
        let up = to_object.transform_vector3(DVec3::Y);
        let crossing = |height: f64, normal: DVec3| Crossing {
            solid: self,
            height,
            encloses: height * normal.dot(up) > 0.0,
        };
        let Some(mesh) = &self.mesh else {
            let (along, square) = (origin.dot(up), up.length_squared());
            let half_chord = (along * along - square * (origin.length_squared() - 1.0)).sqrt();
            let heights = [-half_chord, half_chord].map(|side| (side - along) / square);
            let met = heights.into_iter().filter(|it| it.is_finite());
            return met.map(|it| crossing(it, origin + it * up)).collect();
        };
        let meet = |triangle: usize| {
            let [a, b, c] = mesh.corners(triangle).map(|it| it.as_dvec3() - origin);
            let sides = [b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(up));
            let within = sides.iter().all(|it| *it > 0.0) || sides.iter().all(|it| *it < 0.0);
            within.then(|| {
                let normal = (b - a).cross(c - a);
                crossing(a.dot(normal) / up.dot(normal), normal)
            })
        };
        let triangles = (0..mesh.triangles.len())
            .into_par_iter()
            .with_min_len(1 << 14);
        triangles.filter_map(meet).collect()
    }
}
