//! Clicks on the picture, and what they select.

use super::Editor;
use crate::app::library::PresetId;
use crate::app::motion;
use crate::app::selection::Selection;
use crate::load::Node;
use crate::scene::{Bounds, InstanceId, LightId, Projection};
use crate::session::Pick;
use glam::Vec3;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, PartialEq)]
pub enum ClickAction {
    Select,
    SelectMore,
    SelectModel,
    Focus,
    /// Puts the light where its highlight falls on the point.
    AimLight(LightId),
    /// On a part, or on all of a selection that has it.
    Paint(PresetId),
    PlaceDecal(PathBuf),
}

impl ClickAction {
    /// What the user is told while it waits for its click.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Focus => "Click what is to be sharp. Esc cancels.",
            Self::AimLight(_) => "Click where the highlight should be. Esc ends it.",
            Self::PlaceDecal(_) => "Click where the decal goes. Esc cancels.",
            _ => "Click a surface. Esc cancels.",
        }
    }
}

impl Editor {
    /// Takes the answer to a click.
    pub fn clicked(&mut self, hit: Option<Pick>, action: ClickAction) {
        let ids: Vec<_> = hit
            .iter()
            .filter(|_| self.shows_panels)
            .map(|it| it.instance)
            .collect();
        match (action, hit) {
            (ClickAction::Select, _) => self.select(&ids, false),
            (ClickAction::SelectMore, _) => self.select(&ids, true),
            (ClickAction::SelectModel, _) => {
                self.select(&ids, false);
                self.select_models();
            }
            (_, None) => {}
            (ClickAction::Focus, Some(hit)) => {
                let depth = motion::depth(&self.camera, hit.point);
                self.camera.target = self.camera.eye + depth * self.camera.axes()[2];
                self.camera.focus = Some(depth);
            }
            (ClickAction::AimLight(light), Some(hit)) => {
                let surface = self.surface_at(hit);
                self.aim_light(light, surface);
            }
            (ClickAction::Paint(preset), Some(hit)) if self.selection.has(hit.instance) => {
                self.paint_selection(preset)
            }
            (ClickAction::Paint(preset), Some(hit)) => self.paint(&[hit.instance], preset),
            (ClickAction::PlaceDecal(file), Some(hit)) => {
                let surface = self.surface_at(hit);
                self.add_decal(hit.instance, surface, &file);
            }
        }
    }

    /// The point, its normal, and the way from it to the camera. The film's normal is that of what a mirror shows.
    fn surface_at(&mut self, Pick { instance, point }: Pick) -> [Vec3; 3] {
        let (scene, camera) = (self.shown_scene(), self.camera);
        let origin = match camera.projection {
            Projection::Orthographic { .. } => {
                point - motion::depth(&camera, point) * camera.axes()[2]
            }
            _ => camera.eye,
        };
        let view = (origin - point).normalize_or(Vec3::Z);
        let hit = scene
            .get(instance)
            .ok()
            .and_then(|it| scene.first_hit(it, origin, -view));
        let [point, normal] = hit.unwrap_or([point, view]);
        [point, normal, view]
    }

    /// Of those that are not locked. With `toggles`, what is selected already is let go of.
    pub fn select(&mut self, ids: &[InstanceId], toggles: bool) {
        let Some(loaded) = self.document.loaded() else {
            return;
        };
        let is_free = |id: &InstanceId| {
            self.scene().get(*id).is_ok()
                && loaded.node_of(*id).is_some_and(|it| !loaded.is_locked(it))
        };
        let ids: Vec<_> = ids.iter().copied().filter(is_free).collect();
        match toggles {
            true => self.selection.toggle(&ids),
            false => self.selection = Selection::of(ids),
        }
        self.show_selection();
    }

    pub fn select_light(&mut self, light: LightId) {
        self.selection = Selection::of_light(light);
        self.show_selection();
    }

    pub(super) fn select_models(&mut self) {
        let (Some(loaded), active) = (self.document.loaded(), self.selection.active) else {
            return;
        };
        let objects = self.selected_objects().into_iter();
        let ids: Vec<_> = objects
            .flat_map(|object| loaded.instances_of(Node { object, part: None }))
            .copied()
            .collect();
        self.select(&ids, false);
        self.selection.active = active;
    }

    pub fn selected_objects(&self) -> BTreeSet<usize> {
        let nodes = self
            .selection
            .ids()
            .filter_map(|id| self.document.loaded()?.node_of(id));
        nodes.map(|it| it.object).collect()
    }

    /// A model stands for its parts where all of them are selected.
    pub fn selected_nodes(&self) -> Vec<Node> {
        let Some(loaded) = self.document.loaded() else {
            return Vec::new();
        };
        let nodes = |object: usize| {
            let whole = Node { object, part: None };
            match loaded.instances_of(whole) {
                ids if ids.iter().all(|id| self.selection.has(*id)) => vec![whole],
                ids => ids
                    .iter()
                    .filter(|id| self.selection.has(**id))
                    .filter_map(|id| loaded.node_of(*id))
                    .collect(),
            }
        };
        self.selected_objects()
            .into_iter()
            .flat_map(nodes)
            .collect()
    }

    /// At the frame on show.
    pub fn selection_bounds(&mut self) -> Bounds {
        let scene = self.shown_scene();
        let each = self.selection.ids().filter_map(|id| scene.get(id).ok());
        each.map(|it| scene.extent_of(it))
            .fold(Bounds::EMPTY, Bounds::union)
    }
}
