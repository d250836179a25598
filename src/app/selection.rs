//! What is selected: instances, or a light.

use crate::scene::{InstanceId, LightId, Scene};
use std::collections::{HashSet, hash_set};
use std::iter::Copied;

#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    instances: HashSet<InstanceId>,
    /// The one whose material the panel shows.
    pub active: Option<InstanceId>,
    pub light: Option<LightId>,
}

impl Selection {
    pub fn of(ids: impl IntoIterator<Item = InstanceId>) -> Self {
        let mut selection = Self::default();
        selection.extend(ids);
        selection
    }

    pub fn of_light(light: LightId) -> Self {
        Self {
            light: Some(light),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.instances.is_empty() && self.light.is_none()
    }

    pub fn has(&self, id: InstanceId) -> bool {
        self.instances.contains(&id)
    }

    /// In no order.
    pub fn ids(&self) -> Copied<hash_set::Iter<'_, InstanceId>> {
        self.instances.iter().copied()
    }

    pub fn extend(&mut self, ids: impl IntoIterator<Item = InstanceId>) {
        for id in ids {
            self.instances.insert(id);
            (self.active, self.light) = (Some(id), None);
        }
    }

    /// Takes them out if all of them are in it, and else adds them.
    pub fn toggle(&mut self, ids: &[InstanceId]) {
        if !ids.iter().all(|id| self.has(*id)) {
            return self.extend(ids.iter().copied());
        }
        ids.iter().for_each(|id| _ = self.instances.remove(id));
        self.active = self.active.filter(|id| self.has(*id)).or(self.ids().next());
    }

    /// The things of the same names in a scene that has handles of its own.
    pub fn carried(&self, from: &Scene, to: &Scene) -> Self {
        let name = |id| {
            from.get(id)
                .ok()
                .map(|it: &crate::scene::Instance| &it.name)
        };
        let (names, active): (HashSet<_>, _) = (
            self.ids().filter_map(name).collect(),
            self.active.and_then(name),
        );
        let mut carried = Self::of(
            to.instances()
                .ids()
                .iter()
                .copied()
                .filter(|id| names.contains(&to[*id].name)),
        );
        carried.active = carried
            .ids()
            .find(|id| Some(&to[*id].name) == active)
            .or(carried.active);
        let light = self
            .light
            .and_then(|id| Some((from.lights().position(id)?, &from[id].name)));
        let same = |(place, name): (usize, &String)| {
            let named = to
                .lights()
                .iter()
                .enumerate()
                .filter(|it| it.1.name == *name);
            named
                .min_by_key(|it| it.0.abs_diff(place))
                .map(|it| to.lights().ids()[it.0])
        };
        Self {
            light: light.and_then(same),
            ..carried
        }
    }
}
