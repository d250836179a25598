//! A Mesh prim with its primvars and subsets, at any time.

use super::shapes::Solid;
use super::skin::Skin;
use super::values::{Track, Values, vectors, word};
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::geometry::{Creases, Face, Polygons, subdivide};
use crate::scene::error::{Result, bail};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

/// The primvars that a material reads.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Primvars {
    pub uvs: Vec<String>,
    pub color: Option<String>,
}

struct Primvar {
    values: Track,
    /// For each corner, its place among the values.
    places: Vec<u32>,
}

/// What a primvar has one value for.
pub fn interpolation(prim: &Values, name: &str) -> Result<String> {
    let usual = if name == "normals" {
        "vertex"
    } else {
        "constant"
    };
    Ok(prim
        .metadata(name, "interpolation")?
        .and_then(word)
        .unwrap_or(usual.into()))
}

impl Primvar {
    fn read(prim: &Values, name: &str, polygons: &Polygons) -> Result<Option<Self>> {
        let values = prim.track(name)?;
        if values.held(prim.start).is_empty() {
            return Ok(None);
        }
        let mut places = match &*interpolation(prim, name)? {
            "faceVarying" => (0..polygons.corners.len() as u32).collect(),
            "vertex" | "varying" => polygons.corners.clone(),
            "uniform" => (0..)
                .zip(polygons.spans())
                .flat_map(|(i, (_, span))| span.map(move |_| i))
                .collect(),
            _ => vec![0; polygons.corners.len()],
        };
        let indices = prim.indices(&format!("{name}:indices"))?;
        if !indices.is_empty() {
            places
                .iter_mut()
                .for_each(|it| *it = indices.get(*it as usize).copied().unwrap_or(u32::MAX));
        }
        Ok(Some(Self { values, places }))
    }

    /// The first `N` of each `width` numbers, for each corner. One that is lacking is not finite.
    fn at<const N: usize>(&self, time: f64, width: usize) -> Vec<[f32; N]> {
        let values = self.values.at(time);
        let value = |&place: &u32| values.get(place as usize * width..)?.first_chunk::<N>();
        self.places
            .iter()
            .map(|it| value(it).map_or([f32::NAN; N], |it| it.map(|x| x as f32)))
            .collect()
    }
}

/// How many numbers each value of an attribute has.
fn width(prim: &Values, name: &str) -> Result<usize> {
    let kind = prim
        .prim
        .attribute(name)
        .type_name()
        .map_err(super::values::failed)?;
    let digit = kind.and_then(|it| it.chars().find_map(|it| it.to_digit(10)));
    Ok(digit.map_or(1, |it| it as usize))
}

pub struct MeshSource {
    /// Without points or normals. The holes are one more part.
    polygons: Polygons,
    parts: usize,
    points: Track,
    normals: Option<Primvar>,
    skin: Option<Skin>,
    is_left_handed: bool,
    /// Of a subdivision surface.
    creases: Option<Creases>,
    levels: u32,
}

impl MeshSource {
    /// The first part is what no subset has. `parts` is what each part's material reads.
    pub fn read(
        prim: &Values,
        subsets: &[Values],
        parts: &[Primvars],
        levels: u32,
        warn: &dyn Fn(&str),
    ) -> Result<Self> {
        let faces = prim
            .indices("faceVertexCounts")?
            .into_iter()
            .map(|size| Face { size, part: 0 });
        let corners = prim.track("faceVertexIndices")?;
        let mut polygons = Polygons {
            faces: faces.collect(),
            corners: corners.indices(prim.start),
            ..Polygons::default()
        };
        let promised: u64 = polygons.faces.iter().map(|it| u64::from(it.size)).sum();
        if promised != polygons.corners.len() as u64 {
            bail!(
                "its faces have {promised} corners, and it lists {}",
                polygons.corners.len()
            );
        }
        let lists = subsets
            .iter()
            .map(|it| it.indices("indices"))
            .chain([prim.indices("holeIndices")]);
        for (part, faces) in (1..).zip(lists) {
            for face in faces? {
                if let Some(face) = polygons.faces.get_mut(face as usize) {
                    face.part = part;
                }
            }
        }
        // Blender renames a mesh's first UV map to `st`, but not always in the material.
        let mut parts = parts.to_vec();
        for name in parts.iter_mut().filter_map(|it| it.uvs.first_mut()) {
            if !prim.has(&format!("primvars:{name}"))? && prim.has("primvars:st")? {
                warn(&format!(
                    "where a mesh has no primvar {name:?}, its \"st\" stands in"
                ));
                *name = "st".into();
            }
        }
        let parts = &parts[..];
        for set in 0..2 {
            let uvs = by_part(prim, &polygons, parts, |it| it.uvs.get(set), [0.0, 1.0])?;
            polygons.uvs[set] = uvs
                .into_iter()
                .map(|[u, v]| Vec2::new(u, 1.0 - v))
                .collect();
        }
        let colors = by_part(prim, &polygons, parts, |it| it.color.as_ref(), [1.0; 3])?;
        polygons.colors = colors
            .into_iter()
            .map(|[r, g, b]| Vec4::new(r, g, b, 1.0))
            .collect();

        let scheme = prim
            .word("subdivisionScheme")?
            .unwrap_or("catmullClark".into());
        let is_smooth = ["catmullClark", "loop"].contains(&&*scheme);
        let levels = if is_smooth { levels } else { 0 };
        if levels > 0 && scheme == "loop" {
            warn("Loop's subdivision surfaces are subdivided as Catmull and Clark's");
        }
        let mut points = prim.track("points")?;
        if corners.changes() {
            warn("a mesh whose faces change over time keeps its first shape");
            points = points.frozen(prim.start);
        }
        let normals = match Primvar::read(prim, "primvars:normals", &polygons)? {
            None => Primvar::read(prim, "normals", &polygons)?,
            found => found,
        };
        // Normals that stay while the points move would be wrong.
        let are_stale = normals
            .as_ref()
            .is_some_and(|it| points.changes() && !it.values.changes());
        Ok(Self {
            normals: normals.filter(|_| !are_stale && levels == 0),
            creases: (is_smooth || are_stale)
                .then(|| creases(prim))
                .transpose()?,
            skin: Skin::read(prim, warn)?,
            is_left_handed: prim.word("orientation")?.as_deref() == Some("leftHanded"),
            parts: parts.len(),
            polygons,
            points,
            levels,
        })
    }

    /// How many it makes.
    pub fn triangles(&self) -> u64 {
        let (corners, faces) = (
            self.polygons.corners.len() as u64,
            self.polygons.faces.len() as u64,
        );
        match self.levels {
            0 => corners.saturating_sub(2 * faces),
            levels => corners.saturating_mul(4u64.saturating_pow(levels) / 2),
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        let normals = self.normals.iter().map(|it| &it.values);
        normals
            .chain([&self.points])
            .chain(self.skin.iter().flat_map(Skin::tracks))
    }

    /// One for each part.
    pub fn at(&self, time: f64, flaws: &mut Flaws) -> Result<Vec<Solid>> {
        limits::TRIANGLES.check(self.triangles())?;
        let mut polygons = self.polygons.clone();
        let mut points: Vec<_> = vectors(&self.points.at(time)).collect();
        let normals = self.normals.iter().flat_map(|it| it.at::<3>(time, 3));
        polygons.normals = normals.map(Vec3::from).collect();
        if let Some(skin) = &self.skin {
            let transforms = skin.pose(time, &mut points);
            points
                .iter_mut()
                .zip(&transforms)
                .for_each(|(it, by)| *it = by.transform_point3(*it));
            for (normal, &point) in polygons.normals.iter_mut().zip(&polygons.corners) {
                if let Some(by) = transforms.get(point as usize) {
                    let turned = by.matrix3.inverse().transpose() * DVec3::from(*normal);
                    *normal = turned.normalize_or_zero().as_vec3();
                }
            }
        }
        polygons.points = points.iter().map(|it| it.as_vec3()).collect();
        flaws.keep_sound(&mut polygons)?;
        if self.is_left_handed {
            polygons.reverse();
        }
        if let Some(mut creases) = self.creases.clone().filter(|_| self.normals.is_none()) {
            for _ in 0..self.levels {
                (polygons, creases) = subdivide(&polygons, &creases);
            }
            polygons.smooth();
        }
        let mut meshes = flaws.meshes(polygons, self.parts + 1)?;
        meshes.pop();
        Ok(meshes
            .into_iter()
            .map(|it| (Some(it), DAffine3::IDENTITY))
            .collect())
    }
}

/// For each corner, the value of the primvar that its part names. It is empty if the mesh has none of them.
fn by_part<const N: usize>(
    prim: &Values,
    polygons: &Polygons,
    parts: &[Primvars],
    name_of: impl Fn(&Primvars) -> Option<&String>,
    plain: [f32; N],
) -> Result<Vec<[f32; N]>> {
    let mut all = Vec::new();
    for name in parts
        .iter()
        .filter_map(&name_of)
        .collect::<std::collections::BTreeSet<_>>()
    {
        let attribute = &format!("primvars:{name}");
        let Some(primvar) = Primvar::read(prim, attribute, polygons)? else {
            continue;
        };
        let values = primvar.at::<N>(prim.start, width(prim, attribute)?);
        all.resize(values.len(), plain);
        for (face, span) in polygons.spans() {
            if parts.get(face.part as usize).and_then(&name_of) == Some(name) {
                all[span.clone()].copy_from_slice(&values[span]);
            }
        }
    }
    Ok(all)
}

/// A crease is a chain of points, with one sharpness or one for each edge. From 10 up, it never softens.
fn creases(prim: &Values) -> Result<Creases> {
    let sharp = |it: f64| if it >= 10.0 { f32::INFINITY } else { it as f32 };
    let (points, lengths) = (
        prim.indices("creaseIndices")?,
        prim.indices("creaseLengths")?,
    );
    let (sharpness, mut rest) = (prim.numbers("creaseSharpnesses")?, &points[..]);
    let mut edges = Vec::new();
    for (chain, &length) in lengths.iter().enumerate() {
        for ends in rest
            .split_off(..length as usize)
            .unwrap_or_default()
            .windows(2)
        {
            let place = if sharpness.len() == lengths.len() {
                chain
            } else {
                edges.len()
            };
            edges.push((
                [ends[0], ends[1]],
                sharpness.get(place).copied().map_or(0.0, sharp),
            ));
        }
    }
    let corners = prim.numbers("cornerSharpnesses")?.into_iter().map(sharp);
    Ok(Creases {
        edges,
        points: prim
            .indices("cornerIndices")?
            .into_iter()
            .zip(corners)
            .collect(),
        pins_corners: prim.word("interpolateBoundary")?.as_deref() != Some("edgeOnly"),
    })
}
