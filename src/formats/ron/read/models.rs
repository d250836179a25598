//! Models in a scene: each file is read once, and placed as often as it is named.

use super::origin::ModelOrigin;
use super::{Assembly, Inherited, InstanceOrigin, Placement};
use crate::formats::Up;
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model};
use crate::formats::read_model;
use crate::formats::ron::{SourceText, Text, schema};
use crate::scene::error::Result;
use crate::scene::placement::{place_camera, place_light, rotation_of};
use crate::scene::{Environment, Instance, Motion, NamedCamera, Rigged, Shape};
use glam::DAffine3;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Assembly<'_> {
    /// Makes the scene of one model, as a scene file would that named it.
    pub fn add_lone_model(&mut self, path: &Path, up: Up, choices: Choices) -> Result<()> {
        let wanted = schema::Model {
            up: (up != Up::Y).then_some(up),
            variant: choices.variant,
            animation: choices.animation,
            subdivision: Some(choices.subdivision).filter(|&it| it > 0),
            defines: Some(choices.defines).filter(|it| !it.is_empty()),
            ..schema::Model::default()
        };
        let index = self.model(path, &wanted.choices())?;
        let own = &self.models[index].scene;
        self.scene.render_defaults = own.render_defaults();
        self.scene.set_exposure(own.exposure())?;
        let written = Arc::new(schema::Shape::Model(wanted));
        self.add_model(
            written,
            index,
            Inherited::default(),
            &SourceText { text: "", path },
        )?;
        self.origin.model_cameras = self.scene.cameras().len();
        self.scene.make_camera_names_unique();
        Ok(())
    }

    /// Reads every distinct model that the objects name, all at once.
    pub(super) fn read_models(
        &mut self,
        objects: &[schema::Object],
        source: &SourceText,
    ) -> Result<()> {
        let key = |wanted: &schema::Model| (source.resolve(&wanted.file), wanted.choices());
        let known = self.origin.models.iter();
        let mut seen: HashSet<_> = known
            .map(|it| (it.path.clone(), it.choices.clone()))
            .collect();
        let mut distinct = schema::models(objects);
        distinct.retain(|wanted| seen.insert(key(wanted)));
        let (context, cache) = (self.context, &self.origin.cache);
        let read = |wanted: &&schema::Model| {
            let (path, choices) = key(wanted);
            cache
                .model(&path, &choices, || read_model(&path, &choices, context))
                .map_err(|e| source.at(&wanted.file, e))
        };
        let models: Vec<_> = distinct.par_iter().map(read).collect();
        for (wanted, model) in distinct.into_iter().zip(models) {
            let (path, choices) = key(wanted);
            self.keep(path, choices, model?);
        }
        let keys = self
            .origin
            .models
            .iter()
            .map(|it| (it.path.clone(), it.choices.clone()));
        let models: HashMap<_, _> = keys.zip(&self.models).collect();
        let size = |wanted: &schema::Model| {
            let scene = &models[&key(wanted)].scene;
            let parts = wanted
                .only
                .as_ref()
                .map_or(scene.instances().len(), Vec::len);
            let edits = wanted.parts.iter().flat_map(|all| &all.0);
            let hidden = edits.filter(|(_, it)| wanted.only.is_none() && it.hidden == Some(true));
            let lights = if wanted.has_lights() {
                scene.lights().len()
            } else {
                0
            };
            parts.saturating_sub(hidden.count()) + lights + scene.cameras().len()
        };
        limits::INSTANCES.check(schema::count(objects, &size))
    }

    /// The index of a model, which is read if it is new.
    pub fn model(&mut self, path: &Path, choices: &Choices) -> Result<usize> {
        let is_it = |known: &ModelOrigin| known.path == path && known.choices == *choices;
        if let Some(index) = self.origin.models.iter().position(is_it) {
            return Ok(index);
        }
        let model = self
            .origin
            .cache
            .model(path, choices, || read_model(path, choices, self.context))?;
        Ok(self.keep(path.to_owned(), choices.clone(), model))
    }

    fn keep(&mut self, path: PathBuf, choices: Choices, model: Arc<Model>) -> usize {
        let (scene, materials) = (&model.scene, model.scene.materials());
        let parts = scene
            .instances()
            .iter()
            .filter_map(|it| Some((it.name.clone(), materials.position(it.material)?)));
        self.origin.models.push(ModelOrigin {
            path,
            choices,
            materials: materials.ids().iter().map(|id| scene.inline(*id)).collect(),
            parts: parts.collect(),
            variants: model.variants.clone(),
            animations: model.animations.clone(),
            has_cameras: !scene.cameras().is_empty(),
        });
        self.variants.extend_from_slice(&model.variants);
        self.animations.extend_from_slice(&model.animations);
        self.models.push(model);
        self.models.len() - 1
    }

    /// The index of a model that has every part and material which the scene file names.
    pub(super) fn checked_model(
        &mut self,
        wanted: &schema::Model,
        source: &SourceText,
    ) -> Result<usize> {
        fn names<T>(map: &Option<schema::Named<T>>) -> impl Iterator<Item = &Text> {
            map.iter().flat_map(|all| &all.0).map(|(name, _)| name)
        }
        let index = self.model(&source.resolve(&wanted.file), &wanted.choices())?;
        let model = &self.models[index];
        let parts = names(&wanted.parts).chain(wanted.only.iter().flatten());
        source.expect(
            "part",
            parts,
            model.scene.instances().iter().map(|i| i.name.as_str()),
        )?;
        let known = model.scene.materials().iter().map(|m| m.name.as_str());
        source.expect("material of the model", names(&wanted.materials), known)?;
        Ok(index)
    }

    pub(super) fn add_model(
        &mut self,
        written: Arc<schema::Shape>,
        index: usize,
        inherited: Inherited,
        source: &SourceText,
    ) -> Result<()> {
        let schema::Shape::Model(wanted) = &*written else {
            return Ok(());
        };
        if inherited.hidden {
            self.origin.placements.push(Placement {
                shape: written,
                inherited,
                model: Some(index),
                lights: 0..0,
            });
            return Ok(());
        }
        let first = self.scene.instances().len();
        self.add_parts(wanted, index, &inherited, source)?;
        let fog = self.models[index].scene.fog();
        if let Some(fog) = fog.filter(|_| wanted.has_lights() && self.scene.fog().is_none()) {
            let fog = self.adopt(Some((index, fog)))?;
            self.scene.set_fog(Some(fog))?;
        }
        let model = &self.models[index];
        let upright = upright(wanted, model);
        let transform = self.placed(inherited.transform * upright);
        let (first_light, first_camera) = (self.scene.lights().len(), self.scene.cameras().len());
        if wanted.has_lights() {
            let turn = rotation_of(&(inherited.transform * upright));
            let turned = |it: &Environment| it.clone().with_orientation(turn * it.orientation());
            self.environment = self
                .environment
                .take()
                .or(model.environment.as_ref().map(turned));
            for light in model.scene.lights().iter() {
                self.scene.add(place_light(light, &transform))?;
            }
        }
        for named in model.scene.cameras().iter() {
            let camera = place_camera(&named.camera, &transform);
            self.scene.add(NamedCamera {
                camera,
                ..named.clone()
            })?;
        }
        let lights = first_light..self.scene.lights().len();
        if let Some(rig) = model.rig.clone() {
            let instances = self.origin.instances[first..].iter();
            self.rigs.push(Rigged {
                rig,
                transform,
                first,
                parts: instances
                    .map(|p| (p.part, self.placed(inherited.transform * p.moved * upright)))
                    .collect(),
                lights: lights.clone(),
                cameras: first_camera..self.scene.cameras().len(),
            });
        }
        self.origin.placements.push(Placement {
            shape: written,
            inherited,
            model: Some(index),
            lights,
        });
        Ok(())
    }

    fn add_parts(
        &mut self,
        wanted: &schema::Model,
        index: usize,
        inherited: &Inherited,
        source: &SourceText,
    ) -> Result<()> {
        let model = self.models[index].clone();
        let upright = upright(wanted, &model);
        let edits = wanted.parts.iter().flat_map(|all| &all.0);
        let edits: HashMap<_, _> = edits.map(|(name, edit)| (&name.text, edit)).collect();
        let swaps = wanted.materials.iter().flat_map(|all| &all.0);
        let swaps = swaps.map(|(old, new)| Ok((&old.text, self.material(new, source)?)));
        let swaps: HashMap<_, _> = swaps.collect::<Result<_>>()?;
        let choose = || -> Arc<[usize]> {
            let only: HashSet<_> = wanted
                .only
                .iter()
                .flatten()
                .map(|name| &name.text)
                .collect();
            let is_shown = |part: &usize| {
                let name = &model.scene.instances()[*part].name;
                let is_hidden = edits
                    .get(name)
                    .is_some_and(|edit| edit.hidden == Some(true));
                !is_hidden && (wanted.only.is_none() || only.contains(name))
            };
            (0..model.scene.instances().len())
                .filter(is_shown)
                .collect()
        };
        let shown = self.shown_parts.entry(std::ptr::from_ref(wanted).addr());
        for &part in shown.or_insert_with(choose).clone().iter() {
            let instance = &model.scene.instances()[part];
            let edit = edits.get(&instance.name);
            let own = edit.and_then(|edit| edit.material.as_ref());
            let own = own.map(|name| self.material(name, source)).transpose()?;
            let swapped = swaps.get(&model.scene[instance.material].name).copied();
            let material = own.or(swapped).or(inherited.material);
            let material =
                material.map_or_else(|| self.adopt(Some((index, instance.material))), Ok)?;
            let mesh = model
                .scene
                .mesh_of(instance)
                .map(|it| self.origin.cache.smoothed(it, inherited.smooth_angle));
            let shape = mesh.map_or(Shape::Sphere, |it| self.meshes.shape(&mut self.scene, &it));
            let part_name = edit
                .and_then(|it| it.name.as_ref())
                .unwrap_or(&instance.name);
            let moved = edit.map_or(DAffine3::IDENTITY, |edit| edit.transform());
            let within = moved * upright * instance.transform.as_daffine3();
            self.scene.add(Instance {
                name: match &inherited.name {
                    Some(name) => format!("{name}/{part_name}"),
                    None => part_name.clone(),
                },
                shape,
                material,
                transform: self.placed(inherited.transform * within),
                motion: Motion::of_part(
                    inherited.motion.as_ref(),
                    within,
                    instance.motion.as_ref(),
                ),
            })?;
            self.origin.instances.push(InstanceOrigin {
                placement: self.origin.placements.len(),
                part,
                moved,
            });
        }
        Ok(())
    }
}

/// From a model's own coordinates to those of its file, stood upright.
fn upright(wanted: &schema::Model, model: &Model) -> DAffine3 {
    wanted.up.unwrap_or_default().upright().as_daffine3()
        * DAffine3::from_translation(model.scene.offset)
}
