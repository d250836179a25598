//! Building and editing a scene. Every change passes through here, and so through [`validate`].

use super::error::{Result, bail, fault};
use super::*;
use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};

/// What a [`Scene`] holds by handle: a [`Mesh`], [`Texture`], [`Material`], [`Instance`], [`Light`]
/// or [`NamedCamera`].
pub trait Item: sealed::Item {}

mod sealed {
    use super::*;

    pub trait Item: Clone + std::fmt::Debug {
        type Stored: Borrow<Self> + Clone + std::fmt::Debug;
        const KIND: &str;
        fn table(scene: &Scene) -> &Table<Self>
        where
            Self: super::Item;
        fn table_mut(scene: &mut Scene) -> &mut Table<Self>
        where
            Self: super::Item;
        /// `id` is that of the thing which it replaces.
        fn validate(self, scene: &Scene, id: Option<Id<Self>>) -> Result<Self::Stored>;
        fn is_used(scene: &Scene, id: Id<Self>) -> bool;
    }
}

macro_rules! items {
    ($($type:ident as $stored:ident in $table:ident, $kind:literal, $validate:expr, $is_used:expr;)*) => {$(
        impl Item for $type {}

        impl sealed::Item for $type {
            type Stored = $stored;
            const KIND: &str = $kind;

            fn table(scene: &Scene) -> &Table<Self> {
                &scene.$table
            }

            fn table_mut(scene: &mut Scene) -> &mut Table<Self> {
                &mut scene.$table
            }

            fn validate(self, scene: &Scene, id: Option<Id<Self>>) -> Result<$stored> {
                let validate: fn(Self, &Scene, Option<Id<Self>>) -> Result<$stored> = $validate;
                validate(self, scene, id)
            }

            fn is_used(scene: &Scene, id: Id<Self>) -> bool {
                let is_used: fn(&Scene, Id<Self>) -> bool = $is_used;
                is_used(scene, id)
            }
        }

        impl Scene {
            #[doc = concat!("Every ", $kind, ", with its handle.")]
            pub fn $table(&self) -> &Table<$type> {
                &self.$table
            }
        }
    )*};
}

// Each kind: how it is stored, how it is validated, and whether anything refers to one of it.
items! {
    Mesh as SharedMesh in meshes, "mesh",
        |it, _, _| SharedMesh::new(it),
        |scene, id| scene.instances.iter().any(|it| it.shape == Shape::Mesh(id));
    Texture as Texture in textures, "texture",
        |it, _, _| validate::texture(&it).map(|()| it),
        |scene, id| scene.materials.iter().flat_map(Material::textures).any(|it| *it == id);
    Material as Material in materials, "material",
        |it, scene, id| match id.is_some() && id == scene.fog {
            true => validate::fog(&it).and_then(|()| validate::material(it, scene)),
            false => validate::material(it, scene),
        },
        |scene, id| scene.fog == Some(id) || scene.instances.iter().any(|it| it.material == id);
    Instance as Instance in instances, "instance",
        |it, scene, _| validate::instance(&it, scene).map(|()| it),
        |_, _| false;
    Light as Light in lights, "light",
        |it, _, _| validate::light(&it).map(|()| it),
        |_, _| false;
    // A file's broken camera does no harm until someone looks through it.
    NamedCamera as NamedCamera in cameras, "camera",
        |it, scene, id| match id.is_some() && id == scene.active_camera {
            true => validate::camera(&it.camera).map(|()| it),
            false => Ok(it),
        },
        |scene, id| scene.active_camera == Some(id);
}

/// A change that is refused leaves the scene as it was.
impl Scene {
    /// An empty, dark scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a thing. Numbers that are not finite, indices out of bounds and handles of nothing are
    /// refused. A material's parameters are clamped to their ranges.
    pub fn add<T: Item>(&mut self, item: T) -> Result<Id<T>> {
        let stored = item.validate(self, None)?;
        Ok(T::table_mut(self).push(stored))
    }

    /// `scene[id]` is the same, but panics where this gives an error.
    pub fn get<T: Item>(&self, id: Id<T>) -> Result<&T> {
        Ok(T::table(self)[self.position(id)?].borrow())
    }

    /// Replaces a thing, for all that refer to it.
    pub fn set<T: Item>(&mut self, id: Id<T>, item: T) -> Result<()> {
        let (position, stored) = (self.position(id)?, item.validate(self, Some(id))?);
        T::table_mut(self).items[position] = stored;
        Ok(())
    }

    /// Changes a thing, for all that refer to it.
    pub fn edit<T: Item>(&mut self, id: Id<T>, change: impl FnOnce(&mut T)) -> Result<()> {
        let mut item = self.get(id)?.clone();
        change(&mut item);
        self.set(id, item)
    }

    /// Removes a thing, unless something still refers to it.
    pub fn remove<T: Item>(&mut self, id: Id<T>) -> Result<()> {
        let position = self.position(id)?;
        if T::is_used(self, id) {
            bail!("the {} {id:?} is still in use", T::KIND);
        }
        T::table_mut(self).remove(position);
        Ok(())
    }

    /// Looks through a camera that has no handle.
    pub fn set_camera(&mut self, camera: Camera) -> Result<()> {
        validate::camera(&camera)?;
        (self.camera, self.active_camera) = (camera, None);
        Ok(())
    }

    /// Looks through one of the scene's cameras, wherever later edits take it.
    pub fn use_camera(&mut self, id: CameraId) -> Result<()> {
        validate::camera(&self.get(id)?.camera)?;
        self.active_camera = Some(id);
        Ok(())
    }

    /// Replaces the light around the scene.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        validate::environment(&environment)?;
        self.environment = environment;
        Ok(())
    }

    /// Fills all space with a material's medium, which no light from the environment gets through.
    pub fn set_fog(&mut self, fog: Option<MaterialId>) -> Result<()> {
        fog.map_or(Ok(()), |id| validate::fog(self.get(id)?))?;
        self.fog = fog;
        Ok(())
    }

    /// In stops. `None` takes the exposure from the picture.
    pub fn set_exposure(&mut self, stops: Option<f32>) -> Result<()> {
        validate::numbers("the exposure", stops.as_slice())?;
        self.exposure = stops;
        Ok(())
    }

    fn position<T: Item>(&self, id: Id<T>) -> Result<usize> {
        let missing = || {
            fault!(
                "the scene has no {} {id:?}: it was removed, or is another scene's",
                T::KIND
            )
        };
        T::table(self).position(id).ok_or_else(missing)
    }
}

impl<T: Item> std::ops::Index<Id<T>> for Scene {
    type Output = T;

    #[track_caller]
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// For readers, and for taking things from one scene to another.
#[doc(hidden)]
impl Scene {
    pub fn set_background(&mut self, background: Option<Background>) -> Result<()> {
        background.iter().try_for_each(validate::background)?;
        self.background = background;
        Ok(())
    }

    pub fn set_render_defaults(&mut self, defaults: RenderDefaults) {
        self.render_defaults = defaults;
    }

    /// Replaces a material, and drops the textures that nothing has any more.
    pub fn set_inline(&mut self, id: MaterialId, material: &InlineMaterial) -> Result<()> {
        let material = material.map_textures(&mut |it| self.add(it.clone()))?;
        self.set(id, material)?;
        let used: HashSet<_> = self.materials.iter().flat_map(Material::textures).collect();
        let kept: Vec<_> = self
            .textures
            .ids()
            .iter()
            .map(|it| used.contains(it))
            .collect();
        self.textures.retain(&kept);
        Ok(())
    }

    /// Adds a mesh that was validated before, perhaps on another thread.
    pub fn add_shared(&mut self, mesh: SharedMesh) -> MeshId {
        self.meshes.push(mesh)
    }

    pub fn set_shared(&mut self, id: MeshId, mesh: SharedMesh) -> Result<()> {
        let position = self.position(id)?;
        self.meshes.items[position] = mesh;
        Ok(())
    }

    /// Adds a material with its textures.
    pub fn add_inline(&mut self, material: &InlineMaterial) -> Result<MaterialId> {
        let about = |error: Error| error.about(format!("material {:?}", material.name));
        let material = material.map_textures(&mut |it| self.add(it.clone()).map_err(about))?;
        self.add(material)
    }

    /// A material with its textures, which means the same in any scene.
    pub fn inline(&self, id: MaterialId) -> InlineMaterial {
        let mut texture = |id: &TextureId| Ok::<_, std::convert::Infallible>(self[*id].clone());
        let Ok(material) = self[id].map_textures(&mut texture);
        material
    }

    /// Keeps the instances whose place in `kept` is true, and the meshes that they use.
    pub fn retain_instances(&mut self, kept: &[bool]) {
        self.instances.retain(kept);
        let used: HashSet<_> = self.instances.iter().map(|it| it.shape).collect();
        let is_used = |id: &MeshId| used.contains(&Shape::Mesh(*id));
        self.meshes
            .retain(&self.meshes.ids().iter().map(is_used).collect::<Vec<_>>());
    }

    /// Gives each camera a name of its own. `auto` stands for none of them.
    pub fn make_camera_names_unique(&mut self) {
        let names = self.cameras.items.iter_mut().map(|it| &mut it.name);
        make_unique([&mut "auto".into()].into_iter().chain(names), "camera");
    }

    /// Gives each instance and each material a name of its own.
    pub fn make_names_unique(&mut self, unnamed_instance: &str) {
        make_unique(
            self.instances.items.iter_mut().map(|it| &mut it.name),
            unnamed_instance,
        );
        make_unique(
            self.materials.items.iter_mut().map(|it| &mut it.name),
            "material",
        );
    }
}

/// The handles of the meshes that one scene was given, so that one which comes twice is added once.
#[derive(Default)]
pub struct MeshHandles(HashMap<SharedMesh, MeshId>);

impl MeshHandles {
    pub fn shape(&mut self, scene: &mut Scene, mesh: &SharedMesh) -> Shape {
        let entry = self.0.entry(mesh.clone());
        Shape::Mesh(*entry.or_insert_with(|| scene.add_shared(mesh.clone())))
    }
}

/// Numbers the later bearers of a name, so that a scene file can tell them apart.
pub fn make_unique<'a>(names: impl Iterator<Item = &'a mut String>, unnamed: &str) {
    let mut taken = HashSet::new();
    let mut last_number = HashMap::new();
    for name in names {
        if name.is_empty() {
            unnamed.clone_into(name);
        }
        if !taken.insert(name.clone()) {
            let stem = name.clone();
            let number = last_number.entry(stem.clone()).or_insert(1);
            while !taken.insert(name.clone()) {
                *number += 1;
                *name = format!("{stem} #{number}");
            }
        }
    }
}
