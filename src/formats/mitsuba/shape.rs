//! Shapes, with their materials and their light.

use super::bsdf::{Bsdfs, one_sided};
use super::plugin::Plugin;
use super::texture::{Meaning, uses_vertex_colors};
use super::{curves, medium, serialized};
use crate::formats::common::limits;
use crate::formats::common::model::stem;
use crate::formats::description::material::{invisible, is_invisible};
use crate::formats::description::medium::fill;
use crate::formats::description::quadric::{FACETED, RINGS, SPHERE_TO_Z_UP, meridian, revolve};
use crate::formats::description::world::{Finish, Loader, Shape, World, mirrors};
use crate::formats::{obj, ply};
use crate::geometry::splines::Basis;
use crate::scene::error::Result;
use crate::scene::{Alpha, Bsdf, InlineMaterial, Mesh};
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use std::collections::{HashMap, HashSet};
use std::f32::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Shapes {
    pub bsdfs: Bsdfs,
    /// Whether the integrator sees media.
    has_media: bool,
    /// The media that are inside some shape, and the one around everything.
    pub interiors: HashSet<usize>,
    fog: Option<usize>,
    media: HashMap<usize, InlineMaterial>,
    /// The world's material for each BSDF, or for none, that is used as it is.
    materials: HashMap<Option<usize>, usize>,
    groups: HashMap<usize, Vec<Shape>>,
    serialized: HashMap<PathBuf, Arc<Vec<u8>>>,
}

impl Shapes {
    pub fn new(has_media: bool) -> Self {
        Self {
            has_media,
            ..Self::default()
        }
    }

    pub fn add<'a>(&mut self, it: Plugin<'_, 'a>, world: &mut World<'a>) -> Result<()> {
        let shapes = match it.kind() {
            "shapegroup" => return self.group(it, world).map(drop),
            "instance" => {
                let group = it
                    .first("shape")?
                    .ok_or_else(|| it.fault("an instance has no shapegroup"))?;
                let group = self.group(group, world)?;
                return world
                    .add_instance(group, it.transform("to_world")?, None)
                    .map_err(|e| it.place().blame(e));
            }
            "merge" => self.group(it, world)?.to_vec(),
            _ => self.shape(it, world)?.into_iter().collect(),
        };
        world.shapes.extend(shapes);
        limits::INSTANCES.check(world.shapes.len())
    }

    fn group<'a>(&mut self, it: Plugin<'_, 'a>, world: &mut World<'a>) -> Result<&[Shape]> {
        if !self.groups.contains_key(&it.index) {
            let members = it
                .all("shape")?
                .into_iter()
                .filter_map(|it| self.shape(it, world).transpose());
            let members = members.collect::<Result<_>>()?;
            self.groups.insert(it.index, members);
        }
        Ok(&self.groups[&it.index])
    }

    /// `None` where the integrator sees no media.
    fn medium(&mut self, it: Plugin) -> Result<Option<&InlineMaterial>> {
        if !self.has_media {
            it.ignore_rest();
        } else if !self.media.contains_key(&it.index) {
            self.media
                .insert(it.index, medium::read(it, &self.bsdfs.textures)?);
        }
        Ok(self.media.get(&it.index))
    }

    /// Takes the camera's medium. One that a shape holds is found from where the camera is.
    pub fn surround(&mut self, medium: Option<Plugin>, world: &mut World) -> Result<()> {
        if let Some(medium) = medium.filter(|it| !self.interiors.contains(&it.index)) {
            (self.fog, world.fog) = (Some(medium.index), self.medium(medium)?.cloned());
        }
        Ok(())
    }

    /// A shape's exterior, if nothing else places that medium. The shape then holds it, turned inside out.
    fn lone_exterior<'p, 'f>(&self, it: Plugin<'p, 'f>) -> Result<Option<Plugin<'p, 'f>>> {
        let is_placed =
            |it: &Plugin| self.interiors.contains(&it.index) || self.fog == Some(it.index);
        Ok(it
            .get("exterior")?
            .filter(|it| self.has_media && !is_placed(it)))
    }

    /// `None` for one that is invisible.
    fn material(&mut self, it: Plugin, world: &mut World) -> Result<Option<usize>> {
        let (bsdfs, emitter) = (it.all("bsdf")?, it.first("emitter")?);
        if bsdfs.len() > 1 {
            it.file
                .warn("a shape with several BSDFs has the first one all over");
        }
        let (bsdf, interior) = (bsdfs.first().copied(), it.get("interior")?);
        let key = bsdf.map(|it| it.index);
        let exterior = it.get("exterior")?;
        let is_plain = emitter.is_none() && interior.is_none() && exterior.is_none();
        if let Some(&known) = self.materials.get(&key).filter(|_| is_plain) {
            return Ok(Some(known));
        }
        let mut material = match bsdf {
            Some(bsdf) => InlineMaterial {
                name: bsdf.attribute("id").unwrap_or(bsdf.kind()).into(),
                ..self.bsdfs.read(bsdf)?
            },
            None if emitter.is_some() => InlineMaterial {
                name: "emitter".into(),
                ..InlineMaterial::diffuse(Vec3::ZERO)
            },
            None if interior.is_some() && it.document.is_old => invisible(),
            None => one_sided(InlineMaterial {
                name: "default".into(),
                ..InlineMaterial::diffuse(Vec3::splat(0.5))
            }),
        };
        let held = match self.lone_exterior(it)? {
            Some(exterior) if interior.is_none() && is_invisible(&material) => Some(exterior),
            Some(exterior) => {
                exterior.approximate("is left out where it is only the exterior of a surface");
                interior
            }
            None => interior,
        };
        let held = held
            .map(|it| self.medium(it).map(|it| it.cloned()))
            .transpose()?
            .flatten();
        if self.has_media && interior.or(exterior).is_some() {
            fill(&mut material, held.as_ref());
        } else {
            exterior.into_iter().for_each(Plugin::ignore_rest);
        }
        if let Some(emitter) = emitter {
            if emitter.kind() != "area" {
                emitter.approximate("becomes an area light");
            }
            material.emission =
                self.bsdfs
                    .textures
                    .input(emitter, "radiance", Meaning::Radiance, 1.0)?;
            if material.opacity != 1.0.into() {
                it.file.warn("an emitter is opaque, whatever its BSDF");
                (material.opacity, material.alpha) = (1.0.into(), Alpha::Opaque);
            }
        }
        let index = (!is_invisible(&material)).then(|| world.add_material(material));
        self.materials
            .extend(index.filter(|_| is_plain).map(|it| (key, it)));
        Ok(index)
    }

    fn shape<'a>(&mut self, it: Plugin<'_, 'a>, world: &mut World<'a>) -> Result<Option<Shape>> {
        const READ: [&str; 11] = [
            "linearcurve",
            "bsplinecurve",
            "hair",
            "obj",
            "ply",
            "serialized",
            "rectangle",
            "cube",
            "sphere",
            "disk",
            "cylinder",
        ];
        let kind = it.kind();
        if !READ.contains(&kind) {
            it.approximate("is left out");
            return Ok(None);
        }
        let Some(material) = self.material(it, world)? else {
            it.ignore_rest();
            return Ok(None);
        };
        let mut transform = it.transform("to_world")? * placement(it)?;
        let mut finish = Finish::new(&world.materials[material], &transform);
        finish.turns_over = it.boolean("flip_normals", false)?;
        let is_null = world.materials[material].bsdf == Bsdf::Null;
        finish.turns_over ^=
            is_null && it.get("interior")?.is_none() && self.lone_exterior(it)?.is_some();
        let mut name = kind.to_owned();
        let mesh = match kind {
            "sphere" if !finish.turns_over => {
                transform *= SPHERE_TO_Z_UP;
                None
            }
            "linearcurve" | "bsplinecurve" | "hair" => {
                let (path, context) = (it.path()?, it.file.context);
                let basis = if kind == "bsplinecurve" {
                    Basis::BSpline
                } else {
                    Basis::Linear
                };
                // Mitsuba 3 transforms the points, and leaves their radii as they are.
                let scale = transform.matrix3.determinant().abs().cbrt() as f32;
                let radius = (kind == "hair")
                    .then(|| it.float("radius", 0.025))
                    .transpose()?;
                name = stem(&path);
                let key = format!("{kind} {radius:?} {scale} {path:?}");
                let read = move || {
                    let mut mesh = curves::read(&path, basis, radius, context)
                        .map_err(|e| e.in_file(&path))?;
                    if radius.is_none() && scale > 0.0 {
                        mesh.curves.radii.iter_mut().for_each(|it| *it /= scale);
                    }
                    Ok((mesh, DVec3::ZERO))
                };
                Some(world.add_mesh(key, finish, it.place(), Box::new(read)))
            }
            "obj" | "ply" | "serialized" => {
                let path = it.path()?;
                finish.drops_normals = it.boolean("face_normals", false)?;
                finish.keeps_colors = it.first("bsdf")?.is_some_and(uses_vertex_colors);
                finish.smooths = !finish.drops_normals;
                // Mitsuba transforms the vertices, and takes the front from their new order.
                finish.turns_over_without_normals = mirrors(&transform);
                // claro's readers count V downwards, as Mitsuba's does by default for OBJ alone.
                finish.flips_v =
                    kind != "serialized" && !it.boolean("flip_tex_coords", kind == "obj")?;
                name = stem(&path);
                let index = if kind == "serialized" {
                    it.integer("shape_index", 0..=u32::MAX.into(), 0)?
                } else {
                    0
                };
                let key = format!("{kind} {index} {path:?}");
                Some(world.add_mesh(
                    key,
                    finish,
                    it.place(),
                    self.file_loader(it, path, index as usize)?,
                ))
            }
            _ => {
                let is_textured = world.materials[material].textures().next().is_some();
                let (key, kind) = (format!("{kind} {is_textured}"), name.clone());
                if kind != "rectangle" && kind != "cube" {
                    it.file.warn(FACETED);
                }
                Some(world.add_mesh(
                    key,
                    finish,
                    it.place(),
                    Box::new(move || Ok((built_in(&kind, is_textured), DVec3::ZERO))),
                ))
            }
        };
        Ok(Some(Shape {
            name: it.attribute("id").unwrap_or(&name).into(),
            mesh,
            material,
            transform,
            motion: None,
        }))
    }

    fn file_loader<'a>(
        &mut self,
        it: Plugin<'_, 'a>,
        path: PathBuf,
        index: usize,
    ) -> Result<Loader<'a>> {
        let (file, context) = (it.file, it.file.context);
        Ok(match it.kind() {
            "obj" => {
                let wants_materials = it.document.is_old
                    && it.boolean("load_materials", true)?
                    && it.all("bsdf")?.is_empty();
                Box::new(move || {
                    let (mesh, offset, has_materials) =
                        obj::read_mesh(&path, context).map_err(|e| e.in_file(&path))?;
                    if has_materials && wants_materials {
                        file.warn("an OBJ's own materials are left out, as in Mitsuba 3");
                    }
                    Ok((mesh, offset))
                })
            }
            "ply" => Box::new(move || ply::read_mesh(&path, context).map_err(|e| e.in_file(&path))),
            _ => {
                if !self.serialized.contains_key(&path) {
                    let bytes = context.read(&path).map_err(|e| it.place().blame(e))?;
                    self.serialized.insert(path.clone(), Arc::new(bytes));
                }
                let bytes = self.serialized[&path].clone();
                Box::new(move || {
                    serialized::read(&bytes, index, &path, context).map_err(|e| e.in_file(&path))
                })
            }
        })
    }
}

/// What a sphere's or a cylinder's own properties say of its place and size.
fn placement(it: Plugin) -> Result<DAffine3> {
    let radius = || it.float("radius", 1.0).map(f64::from);
    Ok(match it.kind() {
        "sphere" => {
            DAffine3::from_translation(it.vector("center")?.unwrap_or_default())
                * DAffine3::from_scale(DVec3::splat(radius()?))
        }
        "cylinder" => {
            let start = it.vector("p0")?.unwrap_or_default();
            let axis = it.vector("p1")?.unwrap_or(DVec3::Z) - start;
            let turn = DQuat::from_rotation_arc(DVec3::Z, axis.normalize_or(DVec3::Z));
            DAffine3::from_scale_rotation_translation(
                DVec3::new(radius()?, radius()?, axis.length()),
                turn,
                start,
            )
        }
        _ => DAffine3::IDENTITY,
    })
}

fn built_in(kind: &str, is_textured: bool) -> Mesh {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    match kind {
        "disk" => revolve(
            1.0,
            if is_textured { RINGS } else { 1 },
            |t| Vec2::new(1.0 - t, 0.0),
            |around, t| Vec2::new(1.0 - t, around),
        ),
        "cylinder" => revolve(1.0, 1, |t| Vec2::new(1.0, t), Vec2::new),
        "sphere" => revolve(
            1.0,
            RINGS,
            |t| meridian(0.0, PI, t),
            |around, t| Vec2::new(around, 1.0 - t),
        ),
        "rectangle" => {
            let mut mesh = Mesh::quad(-x - y, 2.0 * x, 2.0 * y);
            mesh.uvs[0].iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
            mesh
        }
        _ => Mesh::of_cube_faces([(z, -x), (-x, z), (y, z), (y, -x), (y, -z), (-y, -x)], 1.0),
    }
}
