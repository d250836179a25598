//! Puts shapes and instances in the world, with the materials, media and motion that are in force.

use super::material::MaterialReader;
use super::parameters::Parameters;
use super::parse::Directive;
use super::shape::{self, Geometry};
use super::{Attributes, Reader, curve};
use crate::formats::common::limits;
use crate::formats::common::model::stem;
use crate::formats::description::material::is_invisible;
use crate::formats::description::medium::fill;
use crate::formats::description::texture::grey;
use crate::formats::description::world::{Finish, Shape};
use crate::scene::error::{Result, fault};
use crate::scene::{Alpha, Bsdf, InlineMaterial, Mesh, Motion};
use glam::{DAffine3, DVec3, Vec3};
use std::path::Path;
use std::rc::Rc;

/// Curves that follow each other with the same material and transform, which become one mesh.
pub struct Strands<'a> {
    mesh: Mesh,
    shape: Shape,
    object: Option<&'a str>,
    first: &'a Directive,
}

impl<'a> Reader<'a> {
    pub(super) fn add_instance(
        &mut self,
        directive: &Directive,
        transforms: [DAffine3; 2],
    ) -> Result<()> {
        self.end_strands()?;
        let (transform, motion) = self.during_shutter(transforms);
        let name = directive.arguments.strings[0].as_str();
        let object = self
            .objects
            .get(name)
            .ok_or_else(|| fault!("there is no object {name:?}"))?;
        self.world.add_instance(object, transform, motion.as_ref())
    }

    /// The transform as the shutter opens, and the motion until it closes.
    fn during_shutter(&self, transforms: [DAffine3; 2]) -> (DAffine3, Option<Motion>) {
        let Some(whole) = Some(&transforms)
            .filter(|it| it[0] != it[1])
            .and_then(|it| Motion::through(it))
        else {
            return (transforms[0], None);
        };
        let [[start, end], [open, close]] = self.times;
        let at = |time: f64| {
            let share =
                (open + time * (close - open) - start) / (end - start).max(f64::MIN_POSITIVE);
            transforms[0] * whole.at(share.clamp(0.0, 1.0))
        };
        let is_whole = (start, end) == (open, close);
        (
            at(0.0),
            Motion::sampled(whole.steps().max(if is_whole { 1 } else { 16 }), at),
        )
    }

    /// `None` for the empty name.
    pub(super) fn medium(&self, name: &str) -> Result<Option<&InlineMaterial>> {
        let named = || {
            self.media
                .get(name)
                .ok_or_else(|| fault!("there is no medium {name:?}"))
        };
        (!name.is_empty()).then(named).transpose()
    }

    /// Whether the medium in front of a surface is placed by nothing else. The surface then holds it, turned inside out.
    fn has_lone_exterior(&self) -> bool {
        let [inside, outside] = self.now.media;
        inside.is_empty()
            && outside != self.camera_medium
            && !outside.is_empty()
            && !self.interiors.contains(outside)
    }

    pub(super) fn material(
        &self,
        it: Parameters,
        kind: &str,
        name: &str,
    ) -> Result<Rc<InlineMaterial>> {
        let named = |name: &str| self.named_material(it, name).map(Rc::unwrap_or_clone);
        let material = MaterialReader {
            it,
            textures: &self.textures,
            named: &named,
        }
        .read(kind)?;
        Ok(Rc::new(InlineMaterial {
            name: name.into(),
            ..material
        }))
    }

    /// The world's material for a shape; `None` if that is invisible.
    fn material_of_shape(&mut self, it: Parameters) -> Result<Option<usize>> {
        let Attributes {
            material,
            area_light,
            media: [inside, outside],
            ..
        } = &self.now;
        let address = |it: Option<*const ()>| it.map_or(0, <*const ()>::addr);
        let key = (
            address(material.as_ref().map(|it| Rc::as_ptr(it).cast())),
            address(area_light.as_ref().map(|it| Rc::as_ptr(it).cast())),
            [*inside, *outside],
        );
        let alpha = self.textures.number(it, "alpha", 1.0)?;
        let is_opaque = alpha == grey(1.0);
        if let Some((known, _)) = self.used.get(&key).filter(|_| is_opaque) {
            return Ok(Some(*known));
        }
        let plain = || InlineMaterial {
            name: "default".into(),
            ..InlineMaterial::diffuse(Vec3::splat(0.5))
        };
        let mut material = it.file.masked(
            material.as_deref().cloned().unwrap_or_else(plain),
            alpha.clone(),
        )?;
        if it.is_v3 && alpha.texture.is_some() {
            // Only an alpha of 0 is a hole.
            material.alpha = Alpha::Mask { cutoff: 1e-6 };
        }
        if self.has_media && inside != outside {
            let is_turned = self.has_lone_exterior() && is_invisible(&material);
            if self.has_lone_exterior() && !is_turned {
                it.file.warn(format!(
                    "the medium {outside:?} is left out where it is only in front of a surface"
                ));
            }
            fill(
                &mut material,
                self.medium(if is_turned { outside } else { inside })?,
            );
        }
        if let Some(light) = area_light {
            if is_invisible(&material) {
                material = InlineMaterial {
                    name: material.name,
                    ..InlineMaterial::of_kind(Bsdf::Null)
                };
            }
            (material.emission, material.double_sided) = (**light).clone();
        }
        let index = (!is_invisible(&material)).then(|| self.world.add_material(material));
        self.used.extend(
            index
                .filter(|_| is_opaque)
                .map(|it| (key, (it, self.now.clone()))),
        );
        Ok(index)
    }

    pub(super) fn add_shape(&mut self, it: Parameters<'_, 'a>) -> Result<()> {
        let Some(material) = self.material_of_shape(it)? else {
            it.ignore_rest();
            return Ok(());
        };
        let (mut transform, mut motion) = self.during_shutter(self.now.transforms);
        if it.kind() == "curve" {
            let shape = Shape {
                name: "curves".into(),
                mesh: None,
                material,
                transform,
                motion,
            };
            return self.add_strand(it, shape);
        }
        let made = &self.world.materials[material];
        let is_reversed =
            self.now.is_reversed != (made.bsdf == Bsdf::Null && self.has_lone_exterior());
        let finish = Finish {
            turns_over: is_reversed,
            ..Finish::new(made, &transform)
        };
        let is_textured = made.textures().next().is_some();
        let mesh = match shape::read(it, is_reversed, is_textured)? {
            Geometry::LeftOut => return Ok(()),
            Geometry::Mesh(key, loader) => {
                Some(
                    self.world
                        .add_mesh(key, finish, &it.directive.place, loader),
                )
            }
            Geometry::Sphere(size) => {
                transform *= size;
                motion = Motion::of_part(motion.as_ref(), size, None);
                None
            }
        };
        let name = it
            .string("filename")
            .map_or(it.kind().into(), |name| stem(Path::new(name)));
        let shape = Shape {
            name: name.into(),
            mesh,
            material,
            transform,
            motion,
        };
        self.keep(shape, self.open_object)
    }

    fn keep(&mut self, shape: Shape, object: Option<&'a str>) -> Result<()> {
        let shapes = match object {
            Some(object) => self.objects.entry(object).or_default(),
            None => &mut self.world.shapes,
        };
        shapes.push(shape);
        limits::INSTANCES.check(shapes.len())
    }

    fn add_strand(&mut self, it: Parameters<'_, 'a>, shape: Shape) -> Result<()> {
        let (flat, object) = (curve::is_flat(it), self.open_object);
        let joins = |open: &Strands| {
            (
                open.shape.material,
                open.shape.transform,
                &open.shape.motion,
            ) == (shape.material, shape.transform, &shape.motion)
                && (open.object, open.mesh.curves.flat) == (object, flat)
        };
        if !self.strands.as_ref().is_some_and(joins) {
            self.end_strands()?;
        }
        let Strands { mesh, .. } = self.strands.get_or_insert_with(|| Strands {
            mesh: Mesh::default(),
            shape,
            object,
            first: it.directive,
        });
        mesh.curves.flat = flat;
        mesh.add_strand(curve::strand(it)?);
        limits::SEGMENTS.check(mesh.primitives())
    }

    pub(super) fn end_strands(&mut self) -> Result<()> {
        let Some(Strands {
            mesh,
            mut shape,
            object,
            first,
        }) = self.strands.take()
        else {
            return Ok(());
        };
        let loader = Box::new(|| Ok((mesh, DVec3::ZERO)));
        shape.mesh = Some(self.world.add_mesh(
            format!("{first:p}"),
            Finish::default(),
            &first.place,
            loader,
        ));
        self.keep(shape, object)
    }
}
