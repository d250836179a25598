//! Edits of the tree of objects: naming, hiding, locking, copying and removing them, and the choices of a model.

use super::Editor;
use crate::app::names::unused_name;
use crate::app::preferences::Tab;
use crate::app::selection::Selection;
use crate::formats::ron::schema::{self, Named, Object, Part, Shape};
use crate::formats::ron::write::Described;
use crate::load::{Loaded, Node};
use crate::scene::{Bounds, InstanceId, Result};
use glam::{DAffine3, Vec3};
use std::collections::HashSet;

/// The instances that come from these objects of a scene's file.
pub(super) fn instances_from(loaded: &Loaded, indices: &[usize]) -> Vec<InstanceId> {
    let objects = loaded.objects().iter().enumerate();
    let objects = objects.filter(|it| {
        it.1.inherited
            .top
            .is_some_and(|top| indices.binary_search(&top).is_ok())
    });
    objects
        .flat_map(|(object, _)| loaded.instances_of(Node { object, part: None }))
        .copied()
        .collect()
}

fn part_named<'a>(model: &'a mut schema::Model, name: &str) -> &'a mut Part {
    let parts = &mut model.parts.get_or_insert(Named(Vec::new())).0;
    let place = parts
        .iter()
        .position(|it| it.0.text == name)
        .unwrap_or_else(|| {
            parts.push((name.into(), Part::default()));
            parts.len() - 1
        });
    &mut parts[place].1
}

/// What an object and a part both have.
struct Labels<'a> {
    name: &'a mut Option<String>,
    locked: &'a mut Option<bool>,
}

impl Editor {
    /// Changes the scene's description, as a step to undo. Each of `objects` has one to itself there.
    /// `change` gives those, in order, that are then to be selected; with none, the selection stays.
    pub(super) fn restructure(
        &mut self,
        from: &Loaded,
        objects: HashSet<usize>,
        change: impl FnOnce(&mut Described) -> Result<Vec<usize>>,
    ) {
        let (before, mut chosen) = (self.document.history.scene().clone(), Vec::new());
        match from.restructured(&before, &objects, |it| {
            change(it).map(|indices| chosen = indices)
        }) {
            Ok(loaded) => {
                let ids = instances_from(&loaded, &chosen);
                self.document.replace(loaded);
                self.follow_handles(&before);
                if !chosen.is_empty() {
                    self.select(&ids, false);
                }
            }
            Err(error) => self.show_error(error),
        }
    }

    /// Changes each of these objects, which are then selected if `selects` is.
    fn change_objects(
        &mut self,
        nodes: &[Node],
        selects: bool,
        mut change: impl FnMut(&Loaded, Node, &mut Object),
    ) {
        let Some(loaded) = self
            .document
            .loaded()
            .cloned()
            .filter(|_| !nodes.is_empty())
        else {
            return;
        };
        self.restructure(
            &loaded,
            nodes.iter().map(|it| it.object).collect(),
            |described| {
                let mut indices = Vec::new();
                for node in nodes {
                    let Some(&index) = described.object_of.get(&node.object) else {
                        continue;
                    };
                    change(&loaded, *node, &mut described.objects()[index]);
                    indices.extend(selects.then_some(index));
                }
                Ok(indices)
            },
        );
    }

    fn change_labels(&mut self, nodes: &[Node], selects: bool, change: impl Fn(Labels)) {
        self.change_objects(nodes, selects, |loaded, node, object| {
            match (loaded.part(node), &mut object.shape) {
                (Some((name, _)), Shape::Model(model)) => {
                    let Part { name, locked, .. } = part_named(model, name);
                    change(Labels { name, locked });
                }
                _ => change(Labels {
                    name: &mut object.name,
                    locked: &mut object.locked,
                }),
            }
        });
    }

    pub fn begin_renaming(&mut self, node: Node) {
        self.renaming = self.document.loaded().map(|it| (node, it.name_of(node)));
        self.preferences.bring_to_front(Tab::Scene);
    }

    pub fn rename(&mut self, node: Node, name: &str) {
        if !name.is_empty()
            && self
                .document
                .loaded()
                .is_some_and(|it| it.name_of(node) != name)
        {
            self.change_labels(&[node], node.part.is_none(), |it| {
                *it.name = Some(name.into())
            });
        }
    }

    pub fn set_hidden(&mut self, nodes: &[Node], is_hidden: bool) {
        self.change_objects(nodes, false, |loaded, node, object| {
            match (loaded.part(node), &mut object.shape) {
                (Some((name, _)), Shape::Model(model)) => {
                    part_named(model, name).hidden = is_hidden.then_some(true);
                    object.hidden = object.hidden.filter(|_| is_hidden);
                }
                // A model that is out of sight for its parts comes back with them.
                (_, Shape::Model(model)) if !is_hidden && object.hidden.is_none() => {
                    show_parts(model)
                }
                _ => object.hidden = is_hidden.then_some(true),
            }
        });
    }

    pub(super) fn show_all(&mut self) {
        fn show(objects: &mut [Object]) {
            for object in objects {
                object.hidden = None;
                match &mut object.shape {
                    Shape::Group(members) => show(members),
                    Shape::Model(model) => show_parts(model),
                    _ => {}
                }
            }
        }
        if let Some(loaded) = self.document.loaded().cloned() {
            self.restructure(&loaded, HashSet::new(), |described| {
                show(described.objects());
                Ok(Vec::new())
            });
        }
    }

    pub fn set_locked(&mut self, node: Node, is_locked: bool) {
        self.change_labels(&[node], false, |it| *it.locked = is_locked.then_some(true));
        let ids: Vec<_> = self.selection.ids().collect();
        if !ids.is_empty() {
            self.select(&ids, false);
        }
    }

    /// A model's part can only be hidden.
    pub(super) fn remove_selection(&mut self) {
        if let Some(id) = self.selection.light.take() {
            return self.step(|scene| scene.remove(id));
        }
        self.remove(&self.selected_nodes());
    }

    pub fn remove(&mut self, nodes: &[Node]) {
        let Some(loaded) = self.document.loaded().cloned() else {
            return;
        };
        self.selection = Selection::default();
        self.restructure(
            &loaded,
            nodes.iter().map(|it| it.object).collect(),
            |described| {
                let mut removed = HashSet::new();
                for node in nodes {
                    let Some(&index) = described.object_of.get(&node.object) else {
                        continue;
                    };
                    match (loaded.part(*node), &mut described.objects()[index].shape) {
                        (Some((name, _)), Shape::Model(model)) => {
                            part_named(model, name).hidden = Some(true)
                        }
                        _ => _ = removed.insert(index),
                    }
                }
                let mut indices = 0..;
                described
                    .objects()
                    .retain(|_| indices.next().is_some_and(|it| !removed.contains(&it)));
                Ok(Vec::new())
            },
        );
    }

    /// The copies stand to the right of the originals, and are selected.
    pub(super) fn duplicate(&mut self) {
        let (bounds, right) = (self.selection_bounds(), self.level_axes()[0]);
        if let Some(light) = self
            .selection
            .light
            .and_then(|id| self.scene().get(id).ok())
        {
            let aside = glam::Affine3A::from_translation(0.5 * self.document.radius * right);
            return self.add_lights(vec![crate::scene::placement::place_light(light, &aside)]);
        }
        let (Some(loaded), nodes) = (self.document.loaded().cloned(), self.selected_nodes()) else {
            return;
        };
        let aside =
            DAffine3::from_translation((1.1 * bounds.size().dot(right.abs()) * right).into());
        let mut names = object_names(&loaded);
        self.restructure(
            &loaded,
            nodes.iter().map(|it| it.object).collect(),
            |described| {
                let first = described.objects().len();
                for same in nodes.chunk_by(|a, b| a.object == b.object) {
                    let Some(&index) = described.object_of.get(&same[0].object) else {
                        continue;
                    };
                    let mut copy = described.objects()[index].clone();
                    if let Shape::Model(model) = &mut copy.shape {
                        let parts = same
                            .iter()
                            .filter_map(|it| Some(loaded.part(*it)?.0.into()));
                        model.only = Some(parts.collect())
                            .filter(|it: &Vec<_>| !it.is_empty())
                            .or(model.only.take());
                    }
                    let named = if same.len() == 1 {
                        same[0]
                    } else {
                        Node {
                            part: None,
                            ..same[0]
                        }
                    };
                    let name = unused_name(&loaded.name_of(named), |it| names.contains(it));
                    names.insert(name.clone());
                    copy.name = Some(name);
                    copy.place(&(aside * copy.transform()), Some(glam::DVec3::ZERO));
                    described.objects().push(copy);
                }
                Ok((first..described.objects().len()).collect())
            },
        );
    }

    /// To the camera's right, and towards it, both level.
    pub(super) fn level_axes(&self) -> [Vec3; 2] {
        let right = (self.camera.handedness() * self.camera.axes()[0])
            .with_y(0.0)
            .normalize_or(Vec3::X);
        [right, right.cross(Vec3::Y)]
    }

    pub fn set_smooth_angle(&mut self, degrees: Option<f32>) {
        let nodes: Vec<_> = self
            .selected_objects()
            .into_iter()
            .map(|object| Node { object, part: None })
            .collect();
        self.change_objects(&nodes, false, |_, _, object| {
            object.smooth_angle = degrees.map(Into::into)
        });
    }

    /// Reads a model in another way. One that is stood upright stays on its spot.
    pub fn change_model(&mut self, object: usize, wanted: &schema::Model) {
        let node = Node { object, part: None };
        let Some(loaded) = self.document.loaded().cloned() else {
            return;
        };
        let bounds = |scene: &crate::scene::Scene, ids: &[InstanceId]| {
            let each = ids
                .iter()
                .filter_map(|id| scene.get(*id).ok())
                .map(|it| scene.bounds_of(it));
            Some(each.fold(Bounds::EMPTY, Bounds::union)).filter(|it| !it.is_empty())
        };
        let (scene, was_framed) = (
            self.document.history.scene().clone(),
            loaded.objects().len() == 1,
        );
        let turns = loaded
            .model_of(object)
            .is_some_and(|it| it.1.up != wanted.up);
        let change = |described: &mut Described| {
            let index = described.object_of.get(&object).copied();
            if let Some(Shape::Model(model)) = index.map(|it| &mut described.objects()[it].shape) {
                (model.up, model.variant, model.animation) =
                    (wanted.up, wanted.variant.clone(), wanted.animation.clone());
            }
            Vec::from_iter(index)
        };
        let mut indices = Vec::new();
        let apart = HashSet::from([object]);
        let trial = turns.then(|| {
            loaded.restructured(&scene, &apart, |it| {
                indices = change(it);
                Ok(())
            })
        });
        let after = trial
            .and_then(|it| it.ok())
            .and_then(|it| bounds(&it.scene, &instances_from(&it, &indices)));
        let foot = |it: Bounds| it.center().with_y(it.min.y);
        let back = bounds(&scene, loaded.instances_of(node))
            .zip(after)
            .map(|(old, new)| foot(old) - foot(new));
        self.restructure(&loaded, apart, |described| {
            let indices = change(described);
            if let Some((index, back)) = indices.first().zip(back) {
                let object = &mut described.objects()[*index];
                object.place(
                    &(DAffine3::from_translation(back.into()) * object.transform()),
                    Some(glam::DVec3::ZERO),
                );
            }
            Ok(indices)
        });
        if turns && was_framed {
            self.camera = self.camera.framing(&self.document.bounds, self.aspect());
        }
    }
}

fn show_parts(model: &mut schema::Model) {
    model
        .parts
        .iter_mut()
        .flat_map(|all| &mut all.0)
        .for_each(|it| it.1.hidden = None);
}

pub(super) fn object_names(loaded: &Loaded) -> HashSet<String> {
    (0..loaded.objects().len())
        .map(|object| loaded.name_of(Node { object, part: None }))
        .collect()
}
