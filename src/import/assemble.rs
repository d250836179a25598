//! Places a scene file's objects, and the parts of models, and remembers where each came from.

use super::animation::Rigged;
use super::error::{Result, unknown};
use super::geometry::{is_hidden, place_camera, place_lamp};
use super::model::{self, Choices, Model};
use super::scene_file::{self, Source, Text, schema, shapes};
use super::session::Session;
use super::{Options, limits};
use crate::scene::{Bounds, Camera, Environment, Image, Instance, Lamp, Material, Scene, Shape};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Assembly<'a> {
    /// Hidden instances too, since an animation may show them.
    pub scene: Scene,
    pub environment: Option<Environment>,
    pub cameras: Vec<(String, Camera)>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    pub rigs: Vec<Rigged>,
    pub origin: Origin,
    pub session: &'a Session,
    /// In the order of `origin.models`.
    models: Vec<Arc<Model>>,
    /// From a model and one of its materials, or from none, to the scene's material.
    adopted: HashMap<Option<(usize, usize)>, usize>,
    named: HashMap<String, usize>,
    /// A shape that is repeated is made once. The key is its address in the file's tree.
    made: HashMap<usize, (Shape, Affine3A, Arc<schema::Shape>)>,
}

/// What `save` needs to describe a scene in terms of the files that it came from.
#[derive(Default)]
pub struct Origin {
    pub path: Option<PathBuf>,
    pub file: Option<schema::Scene>,
    pub models: Vec<Contents>,
    pub placements: Vec<Placement>,
    /// One for each of the scene's instances.
    pub pieces: Vec<Piece>,
    /// The images that the scene file asked for.
    pub images: Vec<(scene_file::Picture, Arc<Image>)>,
    pub camera_name: Option<String>,
    pub keys: Vec<(f32, Camera)>,
}

/// A model, less its geometry.
pub struct Contents {
    pub path: PathBuf,
    pub choices: Choices,
    pub materials: Vec<Material>,
    /// Each part's name and material.
    pub parts: Vec<(String, usize)>,
}

/// One shape or model, once groups and repeats are undone.
pub struct Placement {
    pub shape: Arc<schema::Shape>,
    pub name: Option<String>,
    pub transform: Affine3A,
    /// The object at the file's top level that it belongs to.
    pub top: Option<usize>,
    pub model: Option<usize>,
    pub lamps: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub placement: usize,
    pub part: usize,
    /// How the scene file moved a model's part.
    pub moved: Affine3A,
}

impl Origin {
    pub fn keep_shown(&mut self, scene: &Scene) {
        let mut instances = scene.instances.iter();
        self.pieces
            .retain(|_| instances.next().is_some_and(|i| !is_hidden(i)));
    }
}

/// What an object takes from the groups around it.
#[derive(Clone, Copy, Default)]
struct Setting<'a> {
    transform: Affine3A,
    material: Option<usize>,
    name: Option<&'a str>,
    top: Option<usize>,
}

impl<'a> Assembly<'a> {
    pub fn new(path: Option<&Path>, session: &'a Session) -> Self {
        Self {
            scene: Scene::default(),
            environment: None,
            cameras: Vec::new(),
            variants: Vec::new(),
            animations: Vec::new(),
            rigs: Vec::new(),
            origin: Origin {
                path: path.map(Path::to_owned),
                ..Origin::default()
            },
            session,
            models: Vec::new(),
            adopted: HashMap::new(),
            named: HashMap::new(),
            made: HashMap::new(),
        }
    }

    pub fn add_lone_model(&mut self, path: &Path, options: &Options) -> Result<()> {
        let wanted = schema::Model {
            up: (options.up != super::Up::Y).then_some(options.up),
            variant: options.variant.clone(),
            animation: options.animation.clone(),
            ..schema::Model::default()
        };
        let model = self.model(path, &wanted.choices())?;
        self.add_model(
            model,
            &wanted,
            Setting::default(),
            &Source { text: "", path },
        )
    }

    pub fn add_file(&mut self, file: schema::Scene, source: &Source) -> Result<()> {
        let objects = file.objects.as_deref().unwrap_or_default();
        limits::INSTANCES.check(schema::count(objects, &|_| 1))?;
        let session = self.session;
        let (environment, models) = rayon::join(
            || {
                file.environment
                    .as_ref()
                    .map(|e| scene_file::environment(e, source, session))
            },
            || read_models(objects, source, session),
        );
        self.environment = environment.transpose()?;
        for ((path, choices), model) in models? {
            self.keep(path, choices, model);
        }
        let parts = |wanted: &schema::Model| {
            let model = self.find(&source.resolve(&wanted.file), &wanted.choices());
            let all = model.map_or(0, |i| {
                self.models[i].instances.len() + self.models[i].lamps.len()
            });
            wanted.only.as_ref().map_or(all, Vec::len)
        };
        limits::INSTANCES.check(schema::count(objects, &parts))?;
        for (name, material) in file.materials.iter().flat_map(|all| &all.0) {
            let material = scene_file::material(name, material, source, self)?;
            self.named
                .insert(name.text.clone(), self.scene.materials.len());
            self.scene.materials.push(material);
        }
        self.scene
            .lamps
            .extend(file.lamps.iter().flatten().map(scene_file::lamp));
        for (top, object) in objects.iter().enumerate() {
            self.add_object(
                object,
                Setting {
                    top: Some(top),
                    ..Setting::default()
                },
                source,
            )?;
        }
        if let Some(name) = file.camera.as_ref().and_then(|camera| camera.name.as_ref()) {
            super::view::named(&self.cameras, &name.text).map_err(|e| source.at(name, e))?;
        }
        self.origin.file = Some(file);
        Ok(())
    }

    /// A shadow catcher, just under the subjects and wide enough for a low sun.
    pub fn add_floor(&mut self, subjects: &[Instance]) {
        let bounds = subjects
            .par_iter()
            .map(Instance::bounds)
            .reduce(|| Bounds::EMPTY, Bounds::union);
        let radius = bounds.radius();
        let middle = bounds.center().with_y(bounds.min.y - 1e-4 * radius);
        let transform =
            Affine3A::from_translation(middle) * Affine3A::from_scale(Vec3::splat(24.0 * radius));
        let material = Some(self.scene.materials.len());
        self.scene.materials.push(Material {
            name: "floor".into(),
            shadow_catcher: true,
            ..Material::default()
        });
        let setting = Setting {
            transform,
            material,
            name: Some("floor"),
            top: None,
        };
        let written = Arc::new(schema::Shape::Quad(Default::default()));
        self.add_shape(
            (
                shapes::quad(&schema::Quad::default()),
                Affine3A::IDENTITY,
                written,
            ),
            setting,
        );
    }

    /// The index of a model, which is read if it is new.
    pub fn model(&mut self, path: &Path, choices: &Choices) -> Result<usize> {
        match self.find(path, choices) {
            Some(index) => Ok(index),
            None => Ok(self.keep(
                path.to_owned(),
                choices.clone(),
                model::read(path, choices, self.session)?,
            )),
        }
    }

    fn find(&self, path: &Path, choices: &Choices) -> Option<usize> {
        self.origin
            .models
            .iter()
            .position(|m| m.path == path && m.choices == *choices)
    }

    fn keep(&mut self, path: PathBuf, choices: Choices, model: Model) -> usize {
        let parts = model
            .instances
            .iter()
            .map(|i| (i.name.clone(), i.material))
            .collect();
        self.origin.models.push(Contents {
            path,
            choices,
            materials: model.materials.clone(),
            parts,
        });
        self.variants.extend_from_slice(&model.variants);
        self.animations.extend_from_slice(&model.animations);
        self.models.push(Arc::new(model));
        self.models.len() - 1
    }

    fn material(&self, name: &Text, source: &Source) -> Result<usize> {
        let known = self.scene.materials[..self.named.len()]
            .iter()
            .map(|m| m.name.as_str());
        let missing = || source.at(name, unknown("material", &name.text, known));
        self.named.get(&name.text).copied().ok_or_else(missing)
    }

    /// A model's material joins the scene only if it is used.
    fn adopt(&mut self, which: Option<(usize, usize)>) -> usize {
        *self.adopted.entry(which).or_insert_with(|| {
            self.scene.materials.push(match which {
                Some((model, material)) => self.models[model].materials[material].clone(),
                None => Material {
                    name: "default".into(),
                    ..Material::default()
                },
            });
            self.scene.materials.len() - 1
        })
    }

    fn add_object<'b>(
        &mut self,
        object: &'b schema::Object,
        around: Setting<'b>,
        source: &Source,
    ) -> Result<()> {
        let material = object
            .material
            .as_ref()
            .map(|name| self.material(name, source))
            .transpose()?;
        let (material, name) = (
            material.or(around.material),
            object.name.as_deref().or(around.name),
        );
        let (count, step) = object
            .repeat
            .as_ref()
            .map_or((1, Affine3A::IDENTITY), |r| (r.count, r.transform()));
        let mut transform = object.transform();
        for _ in 0..count {
            let setting = Setting {
                transform: around.transform * transform,
                material,
                name,
                top: around.top,
            };
            match &object.shape {
                schema::Shape::Group(members) => {
                    members
                        .iter()
                        .try_for_each(|member| self.add_object(member, setting, source))?;
                }
                schema::Shape::Model(wanted) => {
                    let model = self.model(&source.resolve(&wanted.file), &wanted.choices())?;
                    self.add_model(model, wanted, setting, source)?;
                }
                shape => {
                    let key = std::ptr::from_ref(shape).addr();
                    if !self.made.contains_key(&key) {
                        let (made, size) = shapes::make(shape, self.session)?;
                        self.made.insert(key, (made, size, Arc::new(shape.clone())));
                    }
                    self.add_shape(self.made[&key].clone(), setting);
                }
            }
            transform = step * transform;
        }
        Ok(())
    }

    fn add_shape(
        &mut self,
        (shape, size, written): (Shape, Affine3A, Arc<schema::Shape>),
        setting: Setting,
    ) {
        let material = setting.material.unwrap_or_else(|| self.adopt(None));
        let name = setting.name.unwrap_or(written.kind()).to_owned();
        self.scene.instances.push(Instance {
            name,
            shape,
            material,
            transform: setting.transform * size,
        });
        let placement = self.origin.placements.len();
        self.origin.pieces.push(Piece {
            placement,
            part: 0,
            moved: Affine3A::IDENTITY,
        });
        self.place(written, setting, None, 0..0);
    }

    fn place(
        &mut self,
        shape: Arc<schema::Shape>,
        setting: Setting,
        model: Option<usize>,
        lamps: Range<usize>,
    ) {
        let Setting {
            transform,
            top,
            name,
            ..
        } = setting;
        self.origin.placements.push(Placement {
            shape,
            name: name.map(str::to_owned),
            transform,
            top,
            model,
            lamps,
        });
    }

    fn add_model(
        &mut self,
        index: usize,
        wanted: &schema::Model,
        setting: Setting,
        source: &Source,
    ) -> Result<()> {
        let model = self.models[index].clone();
        let transform = setting.transform * wanted.up.unwrap_or_default().upright();
        let edits = wanted.parts.iter().flat_map(|all| &all.0);
        let swaps = wanted.materials.iter().flat_map(|all| &all.0);
        let part_names = edits
            .clone()
            .map(|(name, _)| name)
            .chain(wanted.only.iter().flatten());
        source.expect(
            "part",
            part_names,
            model.instances.iter().map(|i| i.name.as_str()),
        )?;
        source.expect(
            "material of the model",
            swaps.clone().map(|(name, _)| name),
            model.materials.iter().map(|m| m.name.as_str()),
        )?;
        let edits: HashMap<_, _> = edits.map(|(name, edit)| (&name.text, edit)).collect();
        let swaps = swaps.map(|(old, new)| Ok((&old.text, self.material(new, source)?)));
        let swaps: HashMap<_, _> = swaps.collect::<Result<_>>()?;
        let only: Option<HashSet<_>> = wanted
            .only
            .as_ref()
            .map(|only| only.iter().map(|name| &name.text).collect());

        let first = self.scene.instances.len();
        for (part, instance) in model.instances.iter().enumerate() {
            let edit = edits.get(&instance.name);
            if edit.is_some_and(|e| e.hidden == Some(true))
                || only.as_ref().is_some_and(|o| !o.contains(&instance.name))
            {
                continue;
            }
            let own = edit
                .and_then(|e| e.material.as_ref())
                .map(|name| self.material(name, source))
                .transpose()?;
            let swapped = swaps.get(&model.materials[instance.material].name).copied();
            let material = own.or(swapped).or(setting.material);
            let material = material.unwrap_or_else(|| self.adopt(Some((index, instance.material))));
            let moved = edit.map_or(Affine3A::IDENTITY, |edit| edit.transform());
            self.scene.instances.push(Instance {
                name: setting.name.map_or_else(
                    || instance.name.clone(),
                    |name| format!("{name}/{}", instance.name),
                ),
                shape: instance.shape.clone(),
                material,
                transform: moved * transform * instance.transform,
            });
            self.origin.pieces.push(Piece {
                placement: self.origin.placements.len(),
                part,
                moved,
            });
        }
        let lit: &[Lamp] = if wanted.lamps.unwrap_or(only.is_none()) {
            &model.lamps
        } else {
            &[]
        };
        let lamps = self.scene.lamps.len()..self.scene.lamps.len() + lit.len();
        self.scene
            .lamps
            .extend(lit.iter().map(|lamp| place_lamp(lamp, &transform)));
        let cameras = self.cameras.len()..self.cameras.len() + model.cameras.len();
        self.cameras.extend(
            model
                .cameras
                .iter()
                .map(|(name, camera)| (name.clone(), place_camera(camera, &transform))),
        );
        if let Some(rig) = model.rig.clone() {
            let pieces = self.origin.pieces[first..].to_vec();
            self.rigs.push(Rigged {
                rig,
                transform,
                first,
                pieces,
                lamps: lamps.clone(),
                cameras,
            });
        }
        let bare = schema::Model {
            materials: None,
            parts: None,
            only: None,
            lamps: None,
            ..wanted.clone()
        };
        self.place(
            Arc::new(schema::Shape::Model(bare)),
            setting,
            Some(index),
            lamps,
        );
        Ok(())
    }
}

/// Reads every distinct model that the objects name, all at once.
fn read_models(
    objects: &[schema::Object],
    source: &Source,
    session: &Session,
) -> Result<Vec<((PathBuf, Choices), Model)>> {
    let mut seen = HashSet::new();
    let keyed = schema::models(objects)
        .into_iter()
        .map(|m| ((source.resolve(&m.file), m.choices()), &m.file));
    let distinct: Vec<_> = keyed.filter(|(key, _)| seen.insert(key.clone())).collect();
    let read = |(key, file): ((PathBuf, Choices), &Text)| {
        let model = model::read(&key.0, &key.1, session).map_err(|e| source.at(file, e))?;
        Ok((key, model))
    };
    distinct.into_par_iter().map(read).collect()
}
