//! Moving what is selected.

use super::Editor;
use crate::scene::placement::place_light;
use crate::scene::{Bounds, Instance, Scene};
use glam::{Affine3A, Vec3};

impl Editor {
    /// The point that the selection turns about.
    pub fn pivot(&mut self) -> Option<Vec3> {
        match self
            .selection
            .light
            .and_then(|id| self.scene().get(id).ok())
        {
            Some(light) => Some(self.place_of(light)),
            None => Some(self.selection_bounds())
                .filter(|it| !it.is_empty())
                .map(|it| it.center()),
        }
    }

    /// Where a light's handle is. A directional light's is towards it from the middle of the scene.
    pub fn place_of(&self, light: &crate::scene::Light) -> Vec3 {
        let middle = Some(self.document.bounds)
            .filter(|it| !it.is_empty())
            .map_or(Vec3::ZERO, |it| it.center());
        light
            .kind
            .position()
            .unwrap_or(middle - self.document.radius * light.kind.axes()[0])
    }

    /// Puts the selection where it is in `start`, a version with the same handles, and then applies `change`.
    pub fn transform_selection(&mut self, start: &Scene, change: Affine3A) {
        let selection = self.selection.clone();
        self.edit(|scene| {
            if let Some(id) = selection.light {
                scene.set(id, place_light(start.get(id)?, &change))?;
            }
            selection.ids().try_for_each(|id| {
                let transform = change * start.get(id)?.transform;
                scene.edit(id, |it| it.transform = transform)
            })
        });
    }

    /// Onto the surface under its middle, or else to the level of the lowest of the rest, or else to 0.
    pub(super) fn drop_to_floor(&mut self) {
        let scene = self.document.history.scene().clone();
        let own = self.selection.ids().map(|id| scene.bounds_of(&scene[id]));
        let own = own.fold(Bounds::EMPTY, Bounds::union);
        let others = scene
            .instances()
            .ids()
            .iter()
            .filter(|id| !self.selection.has(**id));
        let (others, from) = (others.map(|id| &scene[*id]), own.center());
        let is_under = |it: &&Instance| {
            let Bounds { min, max } = scene.extent_of(it);
            from.cmpge(min).all() && from.x <= max.x && from.z <= max.z
        };
        let hits = others
            .clone()
            .filter(is_under)
            .filter_map(|it| scene.first_hit(it, from, Vec3::NEG_Y));
        let lowest = || others.map(|it| scene.bounds_of(it).min.y).reduce(f32::min);
        let level = hits.map(|it| it[0].y).reduce(f32::max).or_else(lowest);
        self.document.history.end_gesture();
        self.transform_selection(
            &scene,
            Affine3A::from_translation(
                (level.unwrap_or(-scene.offset().y as f32) - own.min.y) * Vec3::Y,
            ),
        );
    }

    /// The side of the grid's squares, a power of ten. Snapping goes by tenths of it.
    pub fn grid_step(&self) -> f32 {
        10f32.powf(self.document.radius.log10().floor())
    }
}
