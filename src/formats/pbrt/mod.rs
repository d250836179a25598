//! pbrt's scenes, of versions 3 and 4. Their directives are carried out in order, on a stack of attributes.

mod camera;
mod light;
mod material;
mod parameters;
mod parse;
mod shape;
mod texture;

use super::common::context::ReadContext;
use super::common::input::Input;
use super::common::limits;
use super::common::model::{Choices, Model, stem};
use super::description::MainFile;
use super::description::material::{absorb, is_invisible};
use super::description::texture::{self as inputs, grey};
use super::description::world::{Finish, Shape, World};
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Alpha, InlineMaterial};
use glam::{DAffine3, DMat4, DVec3, Vec3};
use material::MaterialReader;
use parameters::{Meaning, Parameters};
use parse::{Directive, Parser};
use shape::Geometry;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use texture::Textures;

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    let file = MainFile { path, context };
    let directives = Parser::parse(input.whole()?, file)?;
    let is_v3 = directives
        .iter()
        .any(|it| it.name == "WorldEnd" || it.name == "Film" && it.arguments.strings[0] == "image");
    let parameters = |directive| Parameters {
        directive,
        inherited: &[],
        file,
        is_v3,
    };
    let with_images = directives
        .iter()
        .filter(|it| ["Texture", "LightSource"].contains(&it.name));
    file.prefetch(with_images.filter_map(|it| {
        parameters(it)
            .string("filename")
            .or(parameters(it).string("mapname"))
    }))?;

    let mut reader = Reader {
        world: World::new(file),
        now: Attributes::default(),
        stack: Vec::new(),
        textures: Textures::default(),
        materials: RefCell::default(),
        undefined: RefCell::new(
            directives
                .iter()
                .filter(|it| it.name == "MakeNamedMaterial")
                .map(|it| (parameters(it).kind(), &**it))
                .collect(),
        ),
        early_instances: Vec::new(),
        media: HashMap::new(),
        objects: HashMap::new(),
        spaces: HashMap::new(),
        open_object: None,
        used: HashMap::new(),
        has_media: !is_v3,
    };
    reader.world.defaults = camera::defaults(is_v3);
    for directive in directives.iter() {
        let defaults = reader.now.defaults_for(directive);
        let it = Parameters {
            inherited: &defaults,
            ..parameters(directive)
        };
        reader
            .carry_out(directive, it)
            .map_err(|e| directive.place.blame(e))?;
        it.warn_of_unread();
    }
    if let Some((_, begun)) = reader.stack.last() {
        return Err(begun.place.fault(format!(
            "{} has no end; the file may be cut short",
            begun.name
        )));
    } else if !reader.spaces.contains_key("world") {
        bail!("it has no WorldBegin: it is not a whole scene, or is cut short");
    }
    for (directive, transform) in std::mem::take(&mut reader.early_instances) {
        reader
            .add_instance(directive, transform)
            .map_err(|e| directive.place.blame(e))?;
    }
    reader.world.into_model()
}

#[derive(Clone, Default)]
struct Attributes<'a> {
    /// At the start of any motion.
    transform: DAffine3,
    /// Whether transforms act only on the motion's end.
    moves_end_only: bool,
    is_reversed: bool,
    material: Option<Rc<InlineMaterial>>,
    /// The radiance, and whether the back emits.
    area_light: Option<Rc<(inputs::Input, bool)>>,
    /// The names of those inside and outside.
    media: [&'a str; 2],
    /// `Attribute` directives.
    defaults: Vec<&'a Directive>,
}

impl<'a> Attributes<'a> {
    fn defaults_for(&self, directive: &Directive) -> Vec<&'a Directive> {
        let is_for = |it: &&Directive| {
            directive
                .name
                .to_lowercase()
                .contains(&it.arguments.strings[0])
        };
        self.defaults.iter().copied().filter(is_for).collect()
    }
}

/// What makes two shapes' materials the same one. Each is kept beside its address, so that no other takes that.
type MaterialKey<'a> = (usize, usize, &'a str);

struct Reader<'a> {
    world: World<'a>,
    now: Attributes<'a>,
    /// Each with the directive that saved it.
    stack: Vec<(Attributes<'a>, &'a Directive)>,
    textures: Textures,
    materials: RefCell<HashMap<String, Rc<InlineMaterial>>>,
    /// Version 4 may use a material or an object before it defines it.
    undefined: RefCell<HashMap<&'a str, &'a Directive>>,
    early_instances: Vec<(&'a Directive, DAffine3)>,
    /// What each absorbs, if that is all that it does.
    media: HashMap<&'a str, Option<Vec3>>,
    objects: HashMap<&'a str, Vec<Shape>>,
    spaces: HashMap<&'a str, DAffine3>,
    open_object: Option<&'a str>,
    used: HashMap<MaterialKey<'a>, (usize, Attributes<'a>)>,
    /// Whether the integrator sees media.
    has_media: bool,
}

impl<'a> Reader<'a> {
    fn carry_out(&mut self, directive: &'a Directive, it: Parameters<'_, 'a>) -> Result<()> {
        let (name, transform, world) = (it.kind(), self.now.transform, &mut self.world);
        let to_camera = || {
            Some(transform.inverse())
                .filter(DAffine3::is_finite)
                .ok_or_else(|| fault!("the camera's transform has no inverse"))
        };
        match directive.name {
            "Identity" | "Translate" | "Scale" | "Rotate" | "LookAt" | "Transform"
            | "ConcatTransform"
                if self.now.moves_end_only => {}
            "Identity" | "Transform" => self.now.transform = step(directive)?,
            "Translate" | "Scale" | "Rotate" | "LookAt" | "ConcatTransform" => {
                self.now.transform *= step(directive)?
            }
            "ActiveTransform" => {
                self.now.moves_end_only = name == "EndTime";
                it.file
                    .warn("motion blur is left out; what moves stays where it starts");
            }
            "CoordinateSystem" => _ = self.spaces.insert(name, transform),
            "CoordSysTransform" => {
                self.now.transform = *self
                    .spaces
                    .get(name)
                    .ok_or_else(|| fault!("there is no coordinate system {name:?}"))?
            }
            "ReverseOrientation" => self.now.is_reversed ^= true,
            "Camera" => {
                self.spaces.insert("camera", to_camera()?);
                camera::add(it, to_camera()?, world)?;
            }
            "Film" => camera::film(it, world)?,
            "Sampler" => world.defaults.samples = Some(camera::samples(it)?),
            "PixelFilter" => world.defaults.filter = Some(camera::filter(it)?),
            "Integrator" => {
                (world.defaults.max_bounces, self.has_media) =
                    camera::integrator(it).map(|(a, b)| (Some(a), b))?
            }
            "ColorSpace" if name != "srgb" => it
                .file
                .warn(format!("colours in {name:?} are taken as sRGB")),
            "WorldBegin" => {
                (self.now.transform, self.now.moves_end_only) = Default::default();
                self.spaces.insert("world", DAffine3::IDENTITY);
            }
            "AttributeBegin" | "TransformBegin" | "ObjectBegin" => self.begin(directive, name)?,
            "AttributeEnd" | "TransformEnd" if it.is_v3 && self.stack.is_empty() => {}
            "AttributeEnd" | "TransformEnd" | "ObjectEnd" => self.end(directive)?,
            "Attribute" => {
                limits::COMPOSITION.check(self.now.defaults.len())?;
                self.now.defaults.push(directive);
                it.ignore_rest();
            }
            "Texture" => self.textures.add(it)?,
            "Material" => self.now.material = Some(self.material(it, name, name)?),
            "MakeNamedMaterial" => self.define_material(it)?,
            "NamedMaterial" => self.now.material = Some(self.named_material(it, name)?),
            "MakeNamedMedium" => _ = self.media.insert(name, absorption(it)?),
            "MediumInterface" => self.now.media = [name, &directive.arguments.strings[1]],
            "LightSource" => light::add(it, transform, world)?,
            "AreaLightSource" => self.now.area_light = Some(Rc::new(light::area(it)?)),
            "Shape" => self.add_shape(it)?,
            "ObjectInstance" if self.open_object.is_some() => {
                bail!("an object cannot hold an instance")
            }
            "ObjectInstance" if self.objects.contains_key(name) => {
                self.add_instance(directive, transform)?
            }
            "ObjectInstance" => self.early_instances.push((directive, transform)),
            "WorldEnd" => self.stack.clear(),
            _ => it.ignore_rest(),
        }
        Ok(())
    }

    fn begin(&mut self, directive: &'a Directive, name: &'a str) -> Result<()> {
        self.stack.push((self.now.clone(), directive));
        if directive.name == "ObjectBegin" {
            if self.open_object.replace(name).is_some() {
                bail!("an object begins inside another");
            }
            self.objects.insert(name, Vec::new());
        }
        limits::NESTING.check(self.stack.len())
    }

    fn end(&mut self, directive: &Directive) -> Result<()> {
        let begin = directive.name.replace("End", "Begin");
        let saved = self
            .stack
            .pop()
            .filter(|it| (it.1.name == "ObjectBegin") == (begin == "ObjectBegin"));
        let (saved, _) =
            saved.ok_or_else(|| fault!("{} has no {begin} before it", directive.name))?;
        match directive.name {
            "TransformEnd" => {
                (self.now.transform, self.now.moves_end_only) =
                    (saved.transform, saved.moves_end_only)
            }
            "ObjectEnd" => (self.now, self.open_object) = (saved, None),
            _ => self.now = saved,
        }
        Ok(())
    }

    fn define_material(&self, it: Parameters) -> Result<()> {
        let name = it.kind();
        self.undefined.borrow_mut().remove(name);
        let kind = it
            .string("type")
            .ok_or_else(|| fault!("the material {name:?} has no type"))?;
        let material = self.material(it, kind, name)?;
        self.materials.borrow_mut().insert(name.into(), material);
        Ok(())
    }

    fn named_material(&self, it: Parameters, name: &str) -> Result<Rc<InlineMaterial>> {
        let later = self.undefined.borrow().get(name).copied();
        if let Some(directive) = later {
            let define = || {
                self.define_material(Parameters {
                    directive,
                    inherited: &[],
                    ..it
                })
            };
            stacker::maybe_grow(1 << 19, 1 << 22, define).map_err(|e| {
                if e.line.is_some() {
                    e
                } else {
                    directive.place.blame(e)
                }
            })?;
        }
        self.materials
            .borrow()
            .get(name)
            .cloned()
            .ok_or_else(|| fault!("there is no material {name:?}"))
    }

    fn add_instance(&mut self, directive: &Directive, transform: DAffine3) -> Result<()> {
        let name = directive.arguments.strings[0].as_str();
        let object = self
            .objects
            .get(name)
            .ok_or_else(|| fault!("there is no object {name:?}"))?;
        self.world.add_instance(object, transform)
    }

    fn material(&self, it: Parameters, kind: &str, name: &str) -> Result<Rc<InlineMaterial>> {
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
            *inside,
        );
        let alpha = self.textures.number(it, "alpha", 1.0)?;
        let is_opaque = alpha == grey(1.0);
        if let Some((known, _)) = self
            .used
            .get(&key)
            .filter(|_| is_opaque && outside.is_empty())
        {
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
        match self.media.get(inside).copied().flatten() {
            _ if !self.has_media || inside.is_empty() && outside.is_empty() => {}
            Some(sigma) if material.bounds_medium() && outside.is_empty() => absorb(&mut material, sigma),
            _ => it.file.warn("participating media are left out, but for one that only absorbs inside a dielectric"),
        }
        if let Some(light) = area_light {
            if is_invisible(&material) {
                it.file
                    .warn("a light that is invisible shows in the picture, and casts shadows");
                material = InlineMaterial {
                    name: material.name,
                    ..InlineMaterial::diffuse(Vec3::ZERO)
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

    fn add_shape(&mut self, it: Parameters<'_, 'a>) -> Result<()> {
        let Some(material) = self.material_of_shape(it)? else {
            it.ignore_rest();
            return Ok(());
        };
        let (made, mut transform) = (&self.world.materials[material], self.now.transform);
        let finish = Finish {
            turns_over: self.now.is_reversed,
            ..Finish::new(made, &transform)
        };
        let is_textured = made.textures().next().is_some();
        let mesh = match shape::read(it, self.now.is_reversed, is_textured)? {
            Geometry::LeftOut => return Ok(()),
            Geometry::Mesh(key, loader) => {
                Some(
                    self.world
                        .add_mesh(key, finish, &it.directive.place, loader),
                )
            }
            Geometry::Sphere(size) => {
                transform *= size;
                None
            }
        };
        let name = it
            .string("filename")
            .map_or(it.kind().into(), |name| stem(Path::new(name)));
        let shapes = match self.open_object {
            Some(object) => self.objects.entry(object).or_default(),
            None => &mut self.world.shapes,
        };
        shapes.push(Shape {
            name: name.into(),
            mesh,
            material,
            transform,
        });
        limits::INSTANCES.check(shapes.len())
    }
}

/// Of a directive that transforms.
fn step(directive: &Directive) -> Result<DAffine3> {
    let numbers = &directive.arguments.numbers;
    let triple = |first: usize| DVec3::from_slice(&numbers[first..]);
    let direction = |it: DVec3| {
        it.try_normalize()
            .ok_or_else(|| fault!("{} has no direction", directive.name))
    };
    Ok(match directive.name {
        "Identity" => DAffine3::IDENTITY,
        "Translate" => DAffine3::from_translation(triple(0)),
        "Scale" => DAffine3::from_scale(triple(0)),
        "Rotate" if numbers[0] == 0.0 => DAffine3::IDENTITY,
        "Rotate" => DAffine3::from_axis_angle(direction(triple(1))?, numbers[0].to_radians()),
        "LookAt" => {
            let ahead = direction(triple(3) - triple(0))?;
            let right = direction(triple(6).cross(ahead))?;
            DAffine3::from_cols(right, ahead.cross(right), ahead, triple(0)).inverse()
        }
        _ => DAffine3::from_mat4(DMat4::from_cols_slice(numbers)),
    })
}

/// Of a medium that is even, and does not scatter.
fn absorption(it: Parameters) -> Result<Option<Vec3>> {
    let is_clear = it.string("type") == Some("homogeneous")
        && it.color("sigma_s", Meaning::Quantity, 1.0)? == Vec3::ZERO;
    let sigma = it
        .color("sigma_a", Meaning::Quantity, 1.0)
        .ok()
        .filter(|_| is_clear);
    let scale = it.float("scale", 1.0)?;
    it.ignore_rest();
    Ok(sigma.map(|it| it * scale))
}
