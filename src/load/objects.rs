//! A scene as its file has it, for a tree: objects, and the parts of those that are models.

use super::Loaded;
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::common::model::{Choices, stem};
use crate::formats::read_model;
use crate::formats::ron::read::{ModelOrigin, Placement};
use crate::formats::ron::schema::{self, Shape};
use crate::scene::{Bounds, InstanceId, Result};
use std::path::{Path, PathBuf};

/// A placement, or one part of a model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub object: usize,
    pub part: Option<usize>,
}

/// A model that is in a scene's cache, and not yet in the scene.
pub struct ReadModel {
    pub path: PathBuf,
    /// In its file's coordinates, less `offset`.
    pub bounds: Bounds,
    pub offset: glam::DVec3,
    pub has_lamps: bool,
    context: ReadContext,
}

impl Loaded {
    pub fn objects(&self) -> &[Placement] {
        &self.origin.placements
    }

    pub fn model_of(&self, object: usize) -> Option<(&ModelOrigin, &schema::Model)> {
        match (&self.objects()[object], &*self.objects()[object].shape) {
            (
                Placement {
                    model: Some(index), ..
                },
                Shape::Model(wanted),
            ) => Some((&self.origin.models[*index], wanted)),
            _ => None,
        }
    }

    /// Those of a model that are listed under it: none if it has only one.
    pub fn parts_of(&self, object: usize) -> Vec<usize> {
        let Some((model, wanted)) = self.model_of(object).filter(|it| it.0.parts.len() > 1) else {
            return Vec::new();
        };
        let only: Option<std::collections::HashSet<_>> = wanted
            .only
            .as_ref()
            .map(|all| all.iter().map(|it| &it.text).collect());
        (0..model.parts.len())
            .filter(|it| {
                only.as_ref()
                    .is_none_or(|only| only.contains(&model.parts[*it].0))
            })
            .collect()
    }

    /// None where it is hidden.
    pub fn instances_of(&self, Node { object, part }: Node) -> &[InstanceId] {
        let all = &self.origin.instances;
        let start = all.partition_point(|it| (it.placement, it.part) < (object, part.unwrap_or(0)));
        let end = all
            .partition_point(|it| (it.placement, it.part) <= (object, part.unwrap_or(usize::MAX)));
        &self.scene.instances().ids()[start..end]
    }

    pub fn node_of(&self, id: InstanceId) -> Option<Node> {
        let origin = self
            .origin
            .instances
            .get(self.scene.instances().position(id)?)?;
        let has_parts = self
            .model_of(origin.placement)
            .is_some_and(|it| it.0.parts.len() > 1);
        Some(Node {
            object: origin.placement,
            part: has_parts.then_some(origin.part),
        })
    }

    /// A part's name in its model, and what the scene file says of it.
    pub fn part(&self, node: Node) -> Option<(&str, Option<&schema::Part>)> {
        let (model, wanted) = self.model_of(node.object)?;
        let name = &model.parts[node.part?].0;
        let edit = wanted
            .parts
            .iter()
            .flat_map(|all| &all.0)
            .find(|it| it.0.text == *name);
        Some((name, edit.map(|it| &it.1)))
    }

    pub fn name_of(&self, node: Node) -> String {
        let placement = &self.objects()[node.object];
        let name = placement.inherited.name.as_deref();
        match (
            self.part(node),
            self.model_of(node.object),
            self.instances_of(node),
        ) {
            (Some((own, edit)), ..) => edit.and_then(|it| it.name.as_deref()).unwrap_or(own).into(),
            (_, Some((model, _)), _) => name.map_or_else(|| stem(&model.path), Into::into),
            (.., [id]) => self.scene[*id].name.clone(),
            _ => name.unwrap_or(placement.shape.kind()).into(),
        }
    }

    pub fn is_locked(&self, node: Node) -> bool {
        let own = self.part(node).and_then(|it| it.1?.locked);
        self.objects()[node.object].inherited.locked || own == Some(true)
    }

    /// The slow step of adding a model.
    pub fn read_model(&self, path: &Path) -> Result<ReadModel> {
        let (context, choices) = (ReadContext::default(), Choices::default());
        let model = guarded(|| {
            self.cache()
                .model(path, &choices, || read_model(path, &choices, &context))
        });
        let scene = &model.map_err(|e| e.in_file(path))?.scene;
        match scene.bounds() {
            bounds if bounds.is_empty() => {
                Err(crate::scene::Error::new("it has nothing to show").in_file(path))
            }
            bounds => Ok(ReadModel {
                path: path.into(),
                bounds,
                offset: scene.offset(),
                has_lamps: !scene.lights().is_empty(),
                context,
            }),
        }
    }

    /// With the files and the warnings of a model that is about to be added.
    pub fn including(&self, model: &ReadModel) -> Self {
        Self {
            files: super::union(model.context.files(), Some(&self.files)),
            unread_files: super::union(model.context.unread_files(), Some(&self.unread_files)),
            read_warnings: super::union(model.context.warnings(), Some(&self.read_warnings)),
            ..self.clone()
        }
    }
}
