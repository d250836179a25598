//! Files of voxels: OpenVDB, NanoVDB and Mitsuba's `.vol`. As a model, one is a volume in a box.

mod blosc;
mod cursor;
mod nanovdb;
mod openvdb;
mod tree;
pub mod vol;

use super::common::context::ReadContext;
use super::common::input::Input;
use super::common::locate::extension;
use super::common::model::{Choices, Model, stem};
use crate::scene::color::{black_body_tint, luminance};
use crate::scene::error::{Error, Result, bail, fault, unknown};
use crate::scene::grid::GridSource;
use crate::scene::{Bounds, Grid, Grids, InlineMaterial, Mesh, SharedMesh};
use glam::{Affine3A, DVec3, Vec3};
use std::path::Path;

/// The hottest voxel of a lone file's flame, in kelvin, and its radiance for each 32nd of the volume's size.
const FLAME: (f32, f32) = (2200.0, 2.0);
/// Smoke is bright only after many collisions.
const BOUNCES: u32 = 64;

/// Reads one grid from the whole file's bytes.
type Decoder = dyn Fn(&[u8], &ReadContext) -> Result<Grid>;

/// A grid that a file lists, before its voxels are read.
struct Entry {
    name: String,
    /// 1 or 3; or else the kind of its values, which is not read.
    channels: std::result::Result<usize, String>,
    is_level_set: bool,
    decode: Box<Decoder>,
}

pub struct GridFile<'a> {
    path: &'a Path,
    context: &'a ReadContext,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl<'a> GridFile<'a> {
    pub fn open(path: &'a Path, context: &'a ReadContext) -> Result<Self> {
        let read = context
            .open(path)
            .and_then(|it| Self::list(it, path, context));
        read.map_err(|e| e.in_file(path))
    }

    /// A header that is past a limit refuses the file before the rest is read.
    fn list(mut input: Input, path: &'a Path, context: &'a ReadContext) -> Result<Self> {
        let entries = match extension(path).as_str() {
            "vdb" => openvdb::list(&mut input)?,
            "nvdb" => nanovdb::list(&mut input)?,
            "vol" => vol::list(&input)?,
            _ => bail!("unknown kind of grid; expected .vdb, .nvdb or .vol"),
        };
        Ok(Self {
            path,
            context,
            bytes: input.whole()?,
            entries,
        })
    }

    fn find(&self, names: &[&str]) -> Option<&Entry> {
        let named = |name: &&str| {
            self.entries
                .iter()
                .find(|it| it.name.eq_ignore_ascii_case(name))
        };
        names
            .iter()
            .filter_map(named)
            .find(|it| it.channels.is_ok())
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(&[name]).is_some()
    }

    /// The one named `density`, or else the first of single numbers, or else the first of colours.
    fn usual(&self) -> Result<&Entry> {
        let with = |channels| self.entries.iter().find(|it| it.channels == Ok(channels));
        let any = self.find(&["density"]).or(with(1)).or(with(3));
        any.or(self.entries.first())
            .ok_or_else(|| fault!("it holds no grid"))
    }

    /// In the file's own space. With `kelvin`, its values times that are temperatures, and it gives their glow.
    pub fn grid(&self, name: Option<&str>, kelvin: Option<f32>) -> Result<Grid> {
        let known = self.entries.iter().map(|it| it.name.as_str());
        let entry = name.map_or_else(
            || self.usual(),
            |name| {
                let named = self.entries.iter().find(|it| it.name == name);
                named
                    .or(self.find(&[name]))
                    .ok_or_else(|| unknown("grid", name, known))
            },
        );
        let read = |entry| {
            let grid = self.decode(entry)?;
            kelvin.map_or(Ok(grid.clone()), |it| glow(&grid, it))
        };
        Ok(Grid {
            source: Some(GridSource {
                file: self.path.into(),
                name: name.map(Into::into),
                kelvin,
            }),
            ..entry.and_then(read).map_err(|e| e.in_file(self.path))?
        })
    }

    fn decode(&self, entry: &Entry) -> Result<Grid> {
        let decoded = match &entry.channels {
            Ok(_) => (entry.decode)(&self.bytes, self.context),
            Err(kind) => Err(fault!(
                "its values are {kind}; expected floats, or three of them"
            )),
        };
        let sound = decoded.and_then(|it| match it.transform.inverse().is_finite() {
            true => Ok(it),
            false => bail!("its transform is not finite, or flattens it"),
        });
        sound.map_err(|e: Error| e.about(format!("the grid {:?}", entry.name)))
    }

    /// Smoke of the file's usual grid, with its colour and its flame, in the file's space.
    pub fn material(&self) -> Result<InlineMaterial> {
        let (usual, mut material) = (self.usual()?, InlineMaterial::volume(1.0, Vec3::splat(0.8)));
        let mut density = self.decode(usual)?;
        let colors = self.find(&["Cd", "color", "albedo"]);
        if let Some(colors) = colors.filter(|it| it.channels == Ok(3)) {
            (material.grids.albedo, material.albedo) = (Some(self.decode(colors)?), Vec3::ONE);
        }
        if colors.is_some_and(|it| std::ptr::eq(it, usual)) {
            let filled = |_, color: Vec3| Vec3::splat(f32::from(u8::from(color != Vec3::ZERO)));
            density = Grid::new(density.voxels.map(filled)?, density.transform);
            self.context.warn(
                self.path,
                "it has no density, which is taken to be 1 wherever it has a colour",
            );
        } else if usual.is_level_set {
            material.density /= density.transform.matrix3.determinant().abs().cbrt();
            self.context
                .warn(self.path, "its level set is shown as a dense fog");
        }
        if let Some(flame) = self.find(&["flame", "flames", "temperature"]) {
            let heat = self.decode(flame)?;
            let size = density.box_transform().matrix3.determinant().abs().cbrt();
            let hottest = heat.voxels.largest().max(f32::MIN_POSITIVE);
            material.grids.emission = Some(glow(&heat, FLAME.0 / hottest)?);
            material.medium_emission = Vec3::splat(FLAME.1 * 32.0 / size / brightness(FLAME.0));
            let what = format!(
                "its grid {:?} is taken as a flame of up to {} K",
                flame.name, FLAME.0
            );
            self.context.warn(self.path, what);
        }
        material.grids.density = Some(density);
        material.name = stem(self.path);
        Ok(material)
    }
}

/// Stefan and Boltzmann's law, with 1 at 1,000 K.
fn brightness(kelvin: f32) -> f32 {
    (1e-3 * kelvin.min(1e5)).powi(4)
}

fn glow(temperatures: &Grid, kelvin: f32) -> Result<Grid> {
    let color = |_, value: Vec3| {
        let kelvin = kelvin * luminance(value);
        // Nothing is seen to glow below the Draper point, about 800 K.
        black_body_tint(kelvin) * brightness(kelvin) * (kelvin / 200.0 - 3.5).clamp(0.0, 1.0)
    };
    Ok(Grid::new(
        temperatures.voxels.map(color)?,
        temperatures.transform,
    ))
}

/// From the cube of side 1 about the origin to a box around the grids that show.
pub fn box_around(grids: &Grids) -> Option<Affine3A> {
    let shown = || [&grids.density, &grids.emission].into_iter().flatten();
    let first = shown().chain(&grids.albedo).next()?.box_transform();
    let unit = Bounds::around([Vec3::splat(-0.5), Vec3::splat(0.5)]);
    let corners = shown().flat_map(|it| {
        let to_first = first.inverse() * it.box_transform();
        unit.corners()
            .map(|corner| to_first.transform_point3(corner))
    });
    let all = Bounds::around(corners).union(unit);
    Some(first * Affine3A::from_translation(all.center()) * Affine3A::from_scale(all.size()))
}

/// A material whose grids fill the cube of side 1 about the origin, and that cube's transform.
pub fn boxed(mut material: InlineMaterial) -> (InlineMaterial, Affine3A) {
    let transform = box_around(&material.grids).unwrap_or_default();
    material.grids = material.grids.transformed(transform.inverse());
    (material, transform)
}

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    let (material, transform) = boxed(GridFile::list(input, path, context)?.material()?);
    let part = (stem(path), SharedMesh::new(Mesh::cube())?, 0, transform);
    let mut model = Model::of_parts([part], &[material], DVec3::ZERO)?;
    model.scene.render_defaults.max_bounces = Some(BOUNCES);
    Ok(model)
}
