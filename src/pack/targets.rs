//! What photons are aimed at: a few spheres that together hold every smooth surface.

use super::materials::has_smooth_factor;
use super::records::SMOOTH_ROUGHNESS;
use crate::scene::{Bounds, Features, Material, Scene};
use glam::Vec4;
use std::collections::HashSet;

pub const MOST_TARGETS: usize = 16;

#[derive(Clone, Default)]
pub struct Targets {
    /// Centres and radii, the smallest first.
    pub spheres: Vec<Vec4>,
    /// No two points of the scene are further apart.
    pub scene_size: f32,
}

/// Whether it is a mirror or clear glass, or has such a coat. A texture may make more of it smooth, and paths find that part's caustics.
pub fn is_smooth(material: &Material) -> bool {
    material.chain().any(|it| {
        let is_clear = it.transmits() && it.roughness.texture.is_some();
        let has_coat =
            it.clearcoat.factor > 0.0 && it.clearcoat_roughness.factor < SMOOTH_ROUGHNESS;
        it.features() & (Features::SPECULAR | Features::HAIR) == Features::SPECULAR
            && (has_smooth_factor(it) || is_clear || has_coat)
    })
}

impl Targets {
    pub fn of(scene: &Scene) -> Self {
        let materials = scene.materials().ids().iter().copied();
        let materials: HashSet<_> = materials.filter(|id| is_smooth(&scene[*id])).collect();
        let smooth = scene
            .instances()
            .iter()
            .filter(|it| materials.contains(&it.material));
        let mut boxes: Vec<_> = smooth
            .map(|it| scene.extent_of(it))
            .filter(|it| it.radius() > 0.0 && !it.is_empty())
            .collect();
        if boxes.is_empty() {
            return Self::default();
        }
        let around = |group: &[Bounds]| group.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let mut groups = vec![(around(&boxes), &mut boxes[..])];
        while groups.len() < MOST_TARGETS {
            let divisible = (0..groups.len()).filter(|&i| groups[i].1.len() > 1);
            let Some(largest) =
                divisible.max_by(|&a, &b| groups[a].0.radius().total_cmp(&groups[b].0.radius()))
            else {
                break;
            };
            let (all, group) = groups.swap_remove(largest);
            // Those that are nearly as large as the group part from the rest; otherwise it is halved.
            let (axis, is_large) = (all.size().max_position(), |it: &Bounds| {
                it.radius() > 0.5 * all.radius()
            });
            group.sort_by(|a, b| {
                is_large(a)
                    .cmp(&is_large(b))
                    .then(a.center()[axis].total_cmp(&b.center()[axis]))
            });
            let small = group.partition_point(|it| !is_large(it));
            let (low, high) = group.split_at_mut(if small % group.len() == 0 {
                group.len() / 2
            } else {
                small
            });
            groups.extend([(around(low), low), (around(high), high)]);
        }
        // A ray leaves a surface from just off it.
        let sphere = |it: &Bounds| {
            it.center()
                .extend(1.001 * it.radius() + 1e-5 * it.center().length())
        };
        let mut spheres: Vec<_> = groups.iter().map(|(all, _)| sphere(all)).collect();
        spheres.sort_by(|a, b| a.w.total_cmp(&b.w));
        Self {
            spheres,
            scene_size: 2.01 * scene.extent(&scene.instances()[..]).radius(),
        }
    }
}
