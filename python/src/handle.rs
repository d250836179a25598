//! The handles of a scene's things. A thing's settings are its handle's attributes.

use crate::errors::{detached, scene_error, type_error, value_error};
use crate::fields::{Any, Convert, Field, Fields, Keywords, fields};
use crate::owner::Owner;
use crate::{light, material, mesh, texture};
use claro::scene::SharedMesh;
use claro::{Id, Item, Shape};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};

/// Names one thing in a scene. Read and set its settings as attributes, or several at once with `edit`.
#[pyclass(frozen, subclass, module = "claro")]
pub struct Handle {
    owner: Owner,
    key: Key,
}

/// A kind of thing that has handles.
pub trait Thing: Item + Send {
    fn key(id: Id<Self>) -> Key;
    fn id(key: Key) -> Option<Id<Self>>;
    fn handle<'py>(py: Python<'py>, owner: &Owner, id: Id<Self>) -> PyResult<Any<'py>>;
}

macro_rules! things {
    ($($(#[$doc:meta])* $kind:ident),*) => {
        #[derive(Clone, Copy, PartialEq, Hash)]
        pub enum Key {
            $($kind(Id<claro::$kind>),)*
        }

        /// Evaluates an expression with a handle's id, whatever its kind.
        macro_rules! with_id {
            ($key:expr, $id:ident => $then:expr) => {
                match $key {
                    $(Key::$kind($id) => $then,)*
                }
            };
        }

        $(
            $(#[$doc])*
            #[pyclass(frozen, extends = Handle, module = "claro")]
            pub struct $kind;

            impl Thing for claro::$kind {
                fn key(id: Id<Self>) -> Key {
                    Key::$kind(id)
                }

                fn id(key: Key) -> Option<Id<Self>> {
                    if let Key::$kind(id) = key { Some(id) } else { None }
                }

                fn handle<'py>(py: Python<'py>, owner: &Owner, id: Id<Self>) -> PyResult<Any<'py>> {
                    let base = Handle { owner: owner.clone(), key: Self::key(id) };
                    Bound::new(py, PyClassInitializer::from(base).add_subclass($kind)).map(Bound::into_any)
                }
            }
        )*
    };
}

things! {
    /// Triangles or curves, which instances share. `Scene.add_mesh` lists its settings.
    Mesh,
    /// One use of an image. `Scene.add_texture` lists its settings.
    Texture,
    /// How a surface or a volume scatters. `Scene.add_material` lists its settings.
    Material,
    /// A shape, placed in the world with one material. `Scene.add_instance` lists its settings.
    Instance,
    /// A lamp. `Scene.add_light` lists its settings.
    Light
}

pub fn id_of<T: Thing>(owner: &Owner, value: &Any) -> PyResult<Id<T>> {
    let handle = value.cast::<Handle>().ok().map(Bound::get);
    match handle.and_then(|it| Some((it, T::id(it.key)?))) {
        Some((handle, id)) if handle.owner == *owner => Ok(id),
        Some(_) => Err(value_error("the handle is of another scene")),
        None => {
            let wanted = std::any::type_name::<T>()
                .rsplit("::")
                .next()
                .unwrap_or_default();
            Err(type_error(format!(
                "expected a claro.{wanted}, but got {}",
                value.get_type().name()?
            )))
        }
    }
}

/// A field that names another thing of the scene, or `None`.
struct Reference<'a, T>(&'a Owner, Option<Id<T>>);

impl<T: Thing> Field for Reference<'_, T> {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.1
            .map_or_else(|| None::<bool>.write(py), |id| T::handle(py, self.0, id))
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        self.1 = (!value.is_none())
            .then(|| id_of(self.0, value))
            .transpose()?;
        Ok(())
    }
}

impl<T> From<Reference<'_, T>> for Option<Id<T>> {
    fn from(reference: Reference<T>) -> Self {
        reference.1
    }
}

/// A mesh, or "sphere".
struct ShapeField<'a>(&'a Owner, &'a mut Shape);

impl Field for ShapeField<'_> {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match *self.1 {
            Shape::Mesh(id) => Thing::handle(py, self.0, id),
            _ => "sphere".to_owned().write(py),
        }
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        shape_of(self.0, value).map(|it| *self.1 = it)
    }
}

pub fn shape_of(owner: &Owner, value: &Any) -> PyResult<Shape> {
    match value.is_instance_of::<PyString>() {
        true => crate::fields::by_name("shape", value.extract()?, &[("sphere", Shape::Sphere)]),
        false => id_of(owner, value).map(Shape::Mesh),
    }
}

/// A thing whose settings are fields.
pub trait Settings: Thing {
    fn with_fields<T>(
        &mut self,
        owner: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T>;

    /// Adds it, or replaces the thing of this id.
    fn store(self, _: Python, owner: &Owner, id: Option<Id<Self>>) -> PyResult<Id<Self>> {
        owner.edit(|scene| match id {
            Some(id) => scene.set(id, self).map(|()| id),
            None => scene.add(self),
        })
    }

    /// Adds it with these settings, and gives its handle.
    fn add<'py>(
        mut self,
        py: Python<'py>,
        owner: &Owner,
        settings: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        self.with_fields(owner, |mut it| it.set(settings))?;
        Self::handle(py, owner, self.store(py, owner, None)?)
    }
}

impl Settings for claro::Mesh {
    fn with_fields<T>(
        &mut self,
        _: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T> {
        work(mesh::fields(self))
    }

    fn store(self, py: Python, owner: &Owner, id: Option<Id<Self>>) -> PyResult<Id<Self>> {
        let (tangents, normals) = (self.tangents.len(), self.normals.len());
        if tangents > 0 && tangents != normals {
            return Err(scene_error(format!(
                "it has {tangents} tangents for {normals} normals"
            )));
        }
        let mesh = detached(py, || SharedMesh::new(self).map_err(scene_error))?;
        owner.edit(|scene| match id {
            Some(id) => scene.set_shared(id, mesh).map(|()| id),
            None => Ok(scene.add_shared(mesh)),
        })
    }
}

impl Settings for claro::Texture {
    fn with_fields<T>(
        &mut self,
        _: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T> {
        work(texture::fields(self))
    }
}

impl Settings for claro::Light {
    fn with_fields<T>(
        &mut self,
        _: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T> {
        work(light::fields(self))
    }
}

/// A copy of a material, which cannot be read back as a handle.
struct Second<'a>(&'a Owner, Option<Box<claro::Material>>);

impl Field for Second<'_> {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.1.as_ref().map(|it| it.name.clone()).write(py)
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        let copy = |id| {
            self.0
                .scene()
                .get(id)
                .cloned()
                .map(Box::new)
                .map_err(scene_error)
        };
        self.1 = (!value.is_none())
            .then(|| copy(id_of(self.0, value)?))
            .transpose()?;
        Ok(())
    }
}

impl Settings for claro::Material {
    fn with_fields<T>(
        &mut self,
        owner: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut second = Second(owner, self.second.take());
        let done = material::with_fields(
            self,
            |id| Reference(owner, id),
            |own| {
                let mut all = Fields(vec![("second", &mut second)]);
                all.0
                    .extend(own.0.into_iter().map(|(name, field)| (name, field as _)));
                work(all)
            },
        );
        self.second = second.1;
        done
    }
}

impl Settings for claro::Instance {
    fn with_fields<T>(
        &mut self,
        owner: &Owner,
        work: impl FnOnce(Fields) -> PyResult<T>,
    ) -> PyResult<T> {
        let (mut shape, mut material) = (
            ShapeField(owner, &mut self.shape),
            Reference(owner, Some(self.material)),
        );
        let done = work(
            fields!(self; name, transform; ("shape", &mut shape), ("material", &mut material)),
        )?;
        self.material = material
            .1
            .ok_or_else(|| type_error("material: an instance needs one"))?;
        Ok(done)
    }
}

impl Handle {
    fn thing<T: Item>(&self, id: Id<T>) -> PyResult<T> {
        self.owner.scene().get(id).cloned().map_err(scene_error)
    }
}

#[pymethods]
impl Handle {
    /// Changes settings: all of them, or none if one is refused.
    #[pyo3(signature = (**settings))]
    fn edit(&self, py: Python, settings: Option<&Keywords>) -> PyResult<()> {
        with_id!(self.key, id => {
            let mut thing = self.thing(id)?;
            thing.with_fields(&self.owner, |mut it| it.set(settings))?;
            thing.store(py, &self.owner, Some(id)).map(drop)
        })
    }

    /// Takes it out of its scene, unless something there still uses it.
    fn remove(&self) -> PyResult<()> {
        with_id!(self.key, id => self.owner.edit(|it| it.remove(id)))
    }

    /// The names of its settings.
    #[getter]
    fn settings(&self) -> PyResult<Vec<&'static str>> {
        with_id!(self.key, id => self.thing(id)?.with_fields(&self.owner, |it| Ok(it.names())))
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        if name.starts_with('_') {
            return Err(pyo3::exceptions::PyAttributeError::new_err(name.to_owned()));
        }
        with_id!(self.key, id => self.thing(id)?.with_fields(&self.owner, |it| it.get(py, name)))
    }

    fn __setattr__(&self, py: Python, name: &str, value: Any) -> PyResult<()> {
        self.edit(py, Some(&[(name, value)].into_py_dict(py)?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.owner == other.owner && self.key == other.key
    }

    fn __hash__(&self) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.key)
    }

    fn __repr__(own: &Bound<Self>) -> PyResult<String> {
        let id = with_id!(own.get().key, id => format!("{id:?}"));
        Ok(format!("<claro.{} {id}>", own.get_type().name()?))
    }
}
