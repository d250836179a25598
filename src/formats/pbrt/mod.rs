//! pbrt's scenes, of versions 3 and 4. Their directives are carried out in order, on a stack of attributes.

mod camera;
mod curve;
mod light;
mod material;
mod medium;
mod parameters;
mod parse;
mod place;
mod shape;
mod texture;

use super::common::context::ReadContext;
use super::common::input::Input;
use super::common::limits;
use super::common::model::{Choices, Model};
use super::description::MainFile;
use super::description::texture as inputs;
use super::description::world::{Shape, World};
use crate::scene::InlineMaterial;
use crate::scene::error::{Result, bail, fault};
use glam::{DAffine3, DMat4, DVec3};
use parameters::Parameters;
use parse::{Directive, Parser};
use place::Strands;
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
        interiors: directives
            .iter()
            .filter(|it| {
                it.name == "MediumInterface" && it.arguments.strings[0] != it.arguments.strings[1]
            })
            .map(|it| parameters(it).kind())
            .collect(),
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
            "Identity" | "Translate" | "Scale" | "Rotate" | "LookAt" | "Transform"
            | "ConcatTransform" => {
                let (step, replaces) = (
                    step(directive)?,
                    ["Identity", "Transform"].contains(&directive.name),
                );
                let active = self
                    .now
                    .transforms
                    .iter_mut()
                    .zip(self.now.are_frozen)
                    .filter(|it| !it.1);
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
                self.times[1] = [
                    it.float("shutteropen", 0.0)?,
                    it.float("shutterclose", 1.0)?,
                ]
                .map(f64::from);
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
