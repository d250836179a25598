//! Boxes around objects, without a look at every triangle each time.

use crate::scene::{Bounds, Instance, Scene, Shape};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Extents {
    /// Each mesh's box in its own space, by its address, which the shape keeps taken.
    meshes: HashMap<usize, (Shape, Bounds)>,
}

fn address(shape: &Shape) -> usize {
    shape.mesh().map_or(0, |mesh| Arc::as_ptr(mesh) as usize)
}

impl Extents {
    pub fn new(scene: &Scene) -> Self {
        let shapes = scene.instances.iter().map(|instance| &instance.shape);
        let distinct: HashMap<_, _> = shapes.map(|shape| (address(shape), shape)).collect();
        let measure = |shape: &Shape| (shape.clone(), shape.bounds(&Affine3A::IDENTITY));
        let meshes = distinct
            .into_par_iter()
            .map(|(at, shape)| (at, measure(shape)));
        Self {
            meshes: meshes.collect(),
        }
    }

    fn local(&self, shape: &Shape) -> Bounds {
        let known = self.meshes.get(&address(shape));
        known.map_or_else(|| shape.bounds(&Affine3A::IDENTITY), |known| known.1)
    }

    pub fn of(&self, instance: &Instance) -> Bounds {
        match self.local(&instance.shape) {
            local if local.is_empty() => local,
            local => Bounds::around(
                local
                    .corners()
                    .map(|c| instance.transform.transform_point3(c)),
            ),
        }
    }

    /// The point that an object turns about.
    pub fn pivot(&self, instance: &Instance) -> Vec3 {
        let bounds = self.of(instance);
        if bounds.is_empty() {
            instance.transform.translation.into()
        } else {
            bounds.center()
        }
    }

    /// All but a floor that only catches shadows.
    pub fn all(&self, scene: &Scene) -> Bounds {
        let shown = scene
            .instances
            .iter()
            .filter(|i| !scene.materials[i.material].shadow_catcher);
        shown
            .map(|instance| self.of(instance))
            .fold(Bounds::EMPTY, Bounds::union)
    }
}
