//! pbrt's scenes, of versions 3 and 4. Their directives are carried out in order, on a stack of attributes.

mod camera;
mod curve;
mod light;
mod medium;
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
use super::description::material::is_invisible;
use super::description::medium::fill;
use super::description::texture::{self as inputs, grey};
use super::description::world::{Finish, Shape, World};
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Alpha, Bsdf, InlineMaterial, Mesh, Motion};
use glam::{DAffine3, DMat4, DVec3, Vec3};
use material::MaterialReader;
use parameters::Parameters;
use parse::{Directive, Parser};
use shape::Geometry;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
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
        interiors: directives.iter().filter(|it| it.name == "MediumInterface" && it.arguments.strings[0] != it.arguments.strings[1]).map(|it| parameters(it).kind()).collect(),
        camera_medium: "",
        strands: None,
        times: [[0.0, 1.0]; 2],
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
    reader.end_strands()?;
    if reader.has_media && !reader.interiors.contains(reader.camera_medium) {
        reader.world.fog = reader.medium(reader.camera_medium)?.cloned();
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
    /// At the start of any motion, and at its end.
    transforms: [DAffine3; 2],
    /// Which of those the directives that transform leave alone.
    are_frozen: [bool; 2],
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
type MaterialKey<'a> = (usize, usize, [&'a str; 2]);

/// Curves that follow each other with the same material and transform, which become one mesh.
struct Strands<'a> {
    mesh: Mesh,
    shape: Shape,
    object: Option<&'a str>,
    first: &'a Directive,
}

struct Reader<'a> {
    world: World<'a>,
    now: Attributes<'a>,
    /// Each with the directive that saved it.
    stack: Vec<(Attributes<'a>, &'a Directive)>,
    textures: Textures,
    materials: RefCell<HashMap<String, Rc<InlineMaterial>>>,
    /// Version 4 may use a material or an object before it defines it.
    undefined: RefCell<HashMap<&'a str, &'a Directive>>,
    early_instances: Vec<(&'a Directive, [DAffine3; 2])>,
    media: HashMap<&'a str, InlineMaterial>,
    /// The media that are inside some surface. The camera is found to be in one of those by where it is.
    interiors: HashSet<&'a str>,
    camera_medium: &'a str,
    strands: Option<Strands<'a>>,
    /// When motions start and end, and when the shutter opens and closes.
    times: [[f64; 2]; 2],
    objects: HashMap<&'a str, Vec<Shape>>,
    spaces: HashMap<&'a str, [DAffine3; 2]>,
    open_object: Option<&'a str>,
    used: HashMap<MaterialKey<'a>, (usize, Attributes<'a>)>,
    /// Whether the integrator sees media.
    has_media: bool,
}

impl<'a> Reader<'a> {
    fn carry_out(&mut self, directive: &'a Directive, it: Parameters<'_, 'a>) -> Result<()> {
        let (name, transform, world) = (it.kind(), self.now.transforms[0], &mut self.world);
        let to_camera = || {
            Some(transform.inverse())
                .filter(DAffine3::is_finite)
                .ok_or_else(|| fault!("the camera's transform has no inverse"))
        };
        match directive.name {
            "Identity" | "Translate" | "Scale" | "Rotate" | "LookAt" | "Transform" | "ConcatTransform" => {
                let (step, replaces) = (step(directive)?, ["Identity", "Transform"].contains(&directive.name));
                let active = self.now.transforms.iter_mut().zip(self.now.are_frozen).filter(|it| !it.1);
                active.for_each(|(it, _)| *it = if replaces { step } else { *it * step });
            }
            "ActiveTransform" => self.now.are_frozen = [name == "EndTime", name == "StartTime"],
            "TransformTimes" => self.times[0] = [0, 1].map(|it| directive.arguments.numbers[it]),
            "CoordinateSystem" => _ = self.spaces.insert(name, self.now.transforms),
            "CoordSysTransform" => {
                self.now.transforms = *self
                    .spaces
                    .get(name)
                    .ok_or_else(|| fault!("there is no coordinate system {name:?}"))?
            }
            "ReverseOrientation" => self.now.is_reversed ^= true,
            "Camera" => {
                self.spaces.insert("camera", [to_camera()?; 2]);
                self.times[1] = [it.float("shutteropen", 0.0)?, it.float("shutterclose", 1.0)?].map(f64::from);
                self.camera_medium = self.now.media[1];
                if transform != self.now.transforms[1] {
                    it.file.warn("a camera that moves stays where it starts");
                }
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
                (self.now.transforms, self.now.are_frozen) = Default::default();
                self.spaces.insert("world", self.now.transforms);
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
            "MakeNamedMedium" => _ = self.media.insert(name, medium::read(it, transform)?),
            "MediumInterface" => self.now.media = [name, &directive.arguments.strings[1]],
            "LightSource" => light::add(it, transform, world)?,
            "AreaLightSource" => self.now.area_light = Some(Rc::new(light::area(it)?)),
            "Shape" => self.add_shape(it)?,
            "ObjectInstance" if self.open_object.is_some() => {
                bail!("an object cannot hold an instance")
            }
            "ObjectInstance" if self.objects.contains_key(name) => {
                self.add_instance(directive, self.now.transforms)?
            }
            "ObjectInstance" => self.early_instances.push((directive, self.now.transforms)),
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
                (self.now.transforms, self.now.are_frozen) = (saved.transforms, saved.are_frozen)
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

    fn add_instance(&mut self, directive: &Directive, transforms: [DAffine3; 2]) -> Result<()> {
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
        let Some(whole) = Some(&transforms).filter(|it| it[0] != it[1]).and_then(|it| Motion::through(it)) else {
            return (transforms[0], None);
        };
        let [[start, end], [open, close]] = self.times;
        let at = |time: f64| {
            let share = (open + time * (close - open) - start) / (end - start).max(f64::MIN_POSITIVE);
            transforms[0] * whole.at(share.clamp(0.0, 1.0))
        };
        let is_whole = (start, end) == (open, close);
        (at(0.0), Motion::sampled(whole.steps().max(if is_whole { 1 } else { 16 }), at))
    }

    /// `None` for the empty name.
    fn medium(&self, name: &str) -> Result<Option<&InlineMaterial>> {
        let named = || self.media.get(name).ok_or_else(|| fault!("there is no medium {name:?}"));
        (!name.is_empty()).then(named).transpose()
    }

    /// Whether the medium in front of a surface is placed by nothing else. The surface then holds it, turned inside out.
    fn has_lone_exterior(&self) -> bool {
        let [inside, outside] = self.now.media;
        inside.is_empty() && outside != self.camera_medium && !outside.is_empty() && !self.interiors.contains(outside)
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
            [*inside, *outside],
        );
        let alpha = self.textures.number(it, "alpha", 1.0)?;
        let is_opaque = alpha == grey(1.0);
        if let Some((known, _)) = self
            .used
            .get(&key)
            .filter(|_| is_opaque)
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
        if self.has_media && inside != outside {
            let is_turned = self.has_lone_exterior() && is_invisible(&material);
            if self.has_lone_exterior() && !is_turned {
                it.file.warn(format!("the medium {outside:?} is left out where it is only in front of a surface"));
            }
            fill(&mut material, self.medium(if is_turned { outside } else { inside })?);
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

    fn add_shape(&mut self, it: Parameters<'_, 'a>) -> Result<()> {
        let Some(material) = self.material_of_shape(it)? else {
            it.ignore_rest();
            return Ok(());
        };
        let (mut transform, mut motion) = self.during_shutter(self.now.transforms);
        if it.kind() == "curve" {
            let shape = Shape { name: "curves".into(), mesh: None, material, transform, motion };
            return self.add_strand(it, shape);
        }
        let made = &self.world.materials[material];
        let is_reversed = self.now.is_reversed != (made.bsdf == Bsdf::Null && self.has_lone_exterior());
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
        let shape = Shape { name: name.into(), mesh, material, transform, motion };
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
            (open.shape.material, open.shape.transform, &open.shape.motion) == (shape.material, shape.transform, &shape.motion)
                && (open.object, open.mesh.curves.flat) == (object, flat)
        };
        if !self.strands.as_ref().is_some_and(joins) {
            self.end_strands()?;
        }
        let Strands { mesh, .. } = self.strands.get_or_insert_with(|| Strands { mesh: Mesh::default(), shape, object, first: it.directive });
        mesh.curves.flat = flat;
        mesh.add_strand(curve::strand(it)?);
        limits::SEGMENTS.check(mesh.primitives())
    }

    fn end_strands(&mut self) -> Result<()> {
        let Some(Strands { mesh, mut shape, object, first }) = self.strands.take() else {
            return Ok(());
        };
        let loader = Box::new(|| Ok((mesh, DVec3::ZERO)));
        shape.mesh = Some(self.world.add_mesh(format!("{first:p}"), Finish::default(), &first.place, loader));
        self.keep(shape, object)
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
