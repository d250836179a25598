//! Places a scene file's objects, and the parts of models, and remembers where each came from.

mod cache;
mod environment;
mod models;
mod origin;
mod shapes;

pub use cache::ReadCache;
pub use origin::{Inherited, InstanceOrigin, ModelOrigin, Origin, Placement};

use crate::formats::common::context::ReadContext;
use crate::formats::common::limits;
use crate::formats::common::model::Model;
use crate::formats::images;
use crate::formats::ron::{self, SourceText, Text, schema};
use crate::scene::error::{Result, pick, unknown};
use crate::scene::{
    Camera, Environment, EnvironmentSource, Instance, Material, MaterialId, MeshHandles, Motion,
    NamedCamera, Rigged, Scene, Shape, validate,
};
use glam::{Affine3A, DAffine3, DVec3};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

type MakeEnvironment<'a> = &'a (dyn Fn(&EnvironmentSource) -> Result<Environment> + Sync);

pub struct Assembly<'a> {
    /// Hidden instances too, since an animation may show them.
    pub scene: Scene,
    pub environment: Option<Environment>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    pub rigs: Vec<Rigged>,
    pub origin: Origin,
    pub context: &'a ReadContext,
    /// In the order of `origin.models`.
    models: Vec<Arc<Model>>,
    named: HashMap<String, MaterialId>,
    /// From a model and one of its materials, or from none, to the scene's material.
    adopted: HashMap<Option<(usize, MaterialId)>, MaterialId>,
    meshes: MeshHandles,
    /// The mesh of all boxes.
    cube: Option<Shape>,
    /// A shape that is repeated is made once. The key is its address in the file's tree.
    made: HashMap<usize, (Arc<schema::Shape>, Made)>,
    /// Likewise, the parts that a model shows. The key is the address of what `made` keeps.
    shown_parts: HashMap<usize, Arc<[usize]>>,
}

#[derive(Clone)]
enum Made {
    /// With the transform that gives it its size.
    Shape(Shape, DAffine3),
    Model(usize),
}

impl<'a> Assembly<'a> {
    pub fn new(
        path: Option<&Path>,
        offset: DVec3,
        context: &'a ReadContext,
        cache: Arc<ReadCache>,
    ) -> Self {
        let mut scene = Scene::new();
        scene.offset = offset;
        Self {
            scene,
            environment: None,
            variants: Vec::new(),
            animations: Vec::new(),
            rigs: Vec::new(),
            origin: Origin {
                path: path.map(Path::to_owned),
                cache,
                ..Origin::default()
            },
            context,
            models: Vec::new(),
            named: HashMap::new(),
            adopted: HashMap::new(),
            meshes: MeshHandles::default(),
            cube: None,
            made: HashMap::new(),
            shown_parts: HashMap::new(),
        }
    }

    /// An empty one with another offset, which need not read the same models again.
    pub fn with_offset(self, offset: DVec3) -> Self {
        let mut next = Self::new(
            self.origin.path.as_deref(),
            offset,
            self.context,
            self.origin.cache,
        );
        next.origin.models = self.origin.models;
        Self {
            models: self.models,
            variants: self.variants,
            animations: self.animations,
            ..next
        }
    }

    /// From a transform to the file's coordinates, one to the scene's.
    fn placed(&self, transform: DAffine3) -> Affine3A {
        (DAffine3::from_translation(-self.scene.offset) * transform).as_affine3a()
    }

    /// `environment` reads or bakes one, while the models are read.
    pub fn add_file(
        &mut self,
        file: schema::Scene,
        source: &SourceText,
        environment: MakeEnvironment,
    ) -> Result<()> {
        let objects = file.objects.as_deref().unwrap_or_default();
        limits::INSTANCES.check(schema::count(objects, &|_| 1))?;
        let mut materials: Vec<_> = file
            .materials
            .iter()
            .flat_map(|all| &all.0)
            .map(|(_, it)| it.clone())
            .collect();
        let named = materials.iter_mut().flat_map(|material| material.files());
        images::check_together(named.map(|name| source.resolve(name)))?;

        let light = |written| environment::read(written, source, environment);
        let (environment, models) = rayon::join(
            || file.environment.as_ref().map(light).transpose(),
            || self.read_models(objects, source),
        );
        self.environment = environment?;
        models?;
        for (name, material) in file.materials.iter().flat_map(|all| &all.0) {
            let material = ron::material(name, material, source, self)?;
            let id = self
                .scene
                .add_inline(&material)
                .map_err(|e| source.at(name, e))?;
            self.named.insert(name.text.clone(), id);
        }
        if let Some(name) = &file.fog {
            let fog = self.material(name, source)?;
            self.scene
                .set_fog(Some(fog))
                .map_err(|e| source.at(name, e))?;
        }
        for lamp in file.lamps.iter().flatten() {
            self.scene
                .add(lamp.read(self.scene.offset, source, self.context)?)?;
        }
        for (top, object) in objects.iter().enumerate() {
            let inherited = Inherited {
                top: Some(top),
                ..Inherited::default()
            };
            self.add_object(object, &inherited, source)?;
        }
        self.origin.model_cameras = self.scene.cameras().len();
        self.scene.unit = file.unit.map(f32::from);
        for (name, view) in file.views.iter().flat_map(|all| &all.0) {
            let camera = view.settings(&self.scene).over(Camera::default());
            validate::camera(&camera).map_err(|e| source.at(name, e))?;
            self.scene.add(NamedCamera::new(&name.text, camera))?;
        }
        self.scene.make_camera_names_unique();
        if let Some(name) = file.camera.as_ref().and_then(|camera| camera.name.as_ref()) {
            self.camera_named(&name.text)
                .map_err(|e| source.at(name, e))?;
        }
        self.scene.render_defaults = file.render_defaults();
        self.scene.look = file
            .look
            .as_ref()
            .map(schema::Look::read)
            .unwrap_or_default();
        let background = file.background.as_ref().map(|it| it.read(source, self));
        self.scene.set_background(background.transpose()?)?;
        self.origin.file = Some(file);
        Ok(())
    }

    /// The index of the camera with this name or number.
    pub fn camera_named(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self
            .scene
            .cameras()
            .iter()
            .map(|it| it.name.as_str())
            .collect();
        pick("camera", name, &names)
    }

    /// A shadow catcher: the unit square about the origin, with this transform.
    pub fn add_floor(&mut self, transform: Affine3A) -> Result<()> {
        let material = Material {
            name: "floor".into(),
            shadow_catcher: true,
            ..Material::default()
        };
        let inherited = Inherited {
            transform: DAffine3::from_translation(self.scene.offset) * transform.as_daffine3(),
            material: Some(self.scene.add(material)?),
            name: Some("floor".into()),
            ..Inherited::default()
        };
        let written = schema::Shape::Quad(Default::default());
        let (shape, size) = self.make_shape(&written)?;
        self.add_shape(Arc::new(written), shape, size, inherited)
    }

    fn material(&self, name: &Text, source: &SourceText) -> Result<MaterialId> {
        let known = self.scene.materials()[..self.named.len()].iter();
        let known = known.map(|material| material.name.as_str());
        let missing = || source.at(name, unknown("material", &name.text, known));
        self.named.get(&name.text).copied().ok_or_else(missing)
    }

    /// A model's material joins the scene only if it is used.
    fn adopt(&mut self, which: Option<(usize, MaterialId)>) -> Result<MaterialId> {
        if !self.adopted.contains_key(&which) {
            let material = match which {
                Some((model, material)) => self.models[model].scene.inline(material),
                None => Material {
                    name: "default".into(),
                    ..Material::default()
                },
            };
            self.adopted
                .insert(which, self.scene.add_inline(&material)?);
        }
        Ok(self.adopted[&which])
    }

    fn add_object(
        &mut self,
        object: &schema::Object,
        around: &Inherited,
        source: &SourceText,
    ) -> Result<()> {
        let material = object
            .material
            .as_ref()
            .map(|name| self.material(name, source));
        let mut inherited = Inherited {
            material: material.transpose()?.or(around.material),
            name: object
                .name
                .as_deref()
                .map(Arc::from)
                .or(around.name.clone()),
            smooth_angle: object.smooth_angle.map(f32::from).or(around.smooth_angle),
            hidden: around.hidden || object.hidden == Some(true),
            locked: around.locked || object.locked == Some(true),
            ..around.clone()
        };
        let repeat = object.repeat.as_ref();
        let (count, step) = repeat.map_or((1, DAffine3::IDENTITY), |r| (r.count, r.transform()));
        let mut transform = object.transform();
        for _ in 0..count {
            inherited.transform = around.transform * transform;
            let own = object.motion.as_ref().and_then(|it| it.read(transform));
            inherited.motion = Motion::of_part(around.motion.as_ref(), transform, own.as_ref());
            transform = step * transform;
            if let schema::Shape::Group(members) = &object.shape {
                members
                    .iter()
                    .try_for_each(|member| self.add_object(member, &inherited, source))?;
                continue;
            }
            match self.make(&object.shape, source)? {
                (written, Made::Shape(shape, size)) => {
                    self.add_shape(written, shape, size, inherited.clone())?
                }
                (written, Made::Model(index)) => {
                    self.add_model(written, index, inherited.clone(), source)?
                }
            }
        }
        Ok(())
    }

    fn make(
        &mut self,
        written: &schema::Shape,
        source: &SourceText,
    ) -> Result<(Arc<schema::Shape>, Made)> {
        let key = std::ptr::from_ref(written).addr();
        if !self.made.contains_key(&key) {
            let made = match written {
                schema::Shape::Model(wanted) => Made::Model(self.checked_model(wanted, source)?),
                _ => self
                    .make_shape(written)
                    .map(|(shape, size)| Made::Shape(shape, size))?,
            };
            self.made.insert(key, (Arc::new(written.clone()), made));
        }
        Ok(self.made[&key].clone())
    }

    fn make_shape(&mut self, written: &schema::Shape) -> Result<(Shape, DAffine3)> {
        let is_box = matches!(written, schema::Shape::Box(_));
        let (mesh, size) = shapes::make(written, self.context)?;
        let shape = match (mesh, self.cube.filter(|_| is_box)) {
            (None, _) => Shape::Sphere,
            (_, Some(cube)) => cube,
            (Some(mesh), None) => Shape::Mesh(self.scene.add(mesh)?),
        };
        self.cube = self.cube.or(is_box.then_some(shape));
        Ok((shape, size))
    }

    fn add_shape(
        &mut self,
        written: Arc<schema::Shape>,
        shape: Shape,
        size: DAffine3,
        inherited: Inherited,
    ) -> Result<()> {
        if !inherited.hidden {
            let material = inherited.material.map_or_else(|| self.adopt(None), Ok)?;
            let mut instance = Instance {
                name: inherited
                    .name
                    .as_deref()
                    .unwrap_or(written.kind())
                    .to_owned(),
                shape,
                material,
                transform: self.placed(inherited.transform * size),
                motion: Motion::of_part(inherited.motion.as_ref(), size, None),
            };
            if let Some(mesh) = self
                .scene
                .mesh_of(&instance)
                .filter(|_| inherited.smooth_angle.is_some())
            {
                let mesh = self.origin.cache.smoothed(mesh, inherited.smooth_angle);
                instance.shape = self.meshes.shape(&mut self.scene, &mesh);
            }
            self.scene.add(instance)?;
            self.origin.instances.push(InstanceOrigin {
                placement: self.origin.placements.len(),
                part: 0,
                moved: DAffine3::IDENTITY,
            });
        }
        self.origin.placements.push(Placement {
            shape: written,
            inherited,
            model: None,
            lights: 0..0,
        });
        Ok(())
    }
}
