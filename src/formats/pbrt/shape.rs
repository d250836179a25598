//! The geometry of shapes.

use super::parameters::Parameters;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::common::offset::recentred;
use crate::formats::description::quadric::{FACETED, RINGS, SPHERE_TO_Z_UP, meridian, revolve};
use crate::formats::description::world::Loader;
use crate::formats::ply;
use crate::geometry::subdivide_loop;
use crate::scene::Mesh;
use crate::scene::error::{Result, bail, fault};
use glam::{DAffine3, DVec3, Vec2};

pub enum Geometry<'a> {
    /// From the unit sphere.
    Sphere(DAffine3),
    /// With a key that equal meshes share.
    Mesh(String, Loader<'a>),
    LeftOut,
}

pub fn read<'a>(
    it: Parameters<'_, 'a>,
    is_reversed: bool,
    is_textured: bool,
) -> Result<Geometry<'a>> {
    let (file, kind) = (it.file, it.kind());
    let own_key = format!("{:p} {is_textured}", it.directive);
    let mesh = match kind {
        "plymesh" => {
            let path = it.path(
                it.string("filename")
                    .ok_or_else(|| fault!("a plymesh has no filename"))?,
            )?;
            let key = format!("{path:?}");
            return Ok(Geometry::Mesh(
                key,
                Box::new(move || ply::read_mesh(&path, file.context).map_err(|e| e.in_file(&path))),
            ));
        }
        "trianglemesh" | "bilinearmesh" | "loopsubdiv" => {
            return Ok(Geometry::Mesh(own_key, listed(it)?));
        }
        "sphere" | "disk" | "cylinder" | "cone" | "paraboloid" => {
            match quadric(it, is_reversed, is_textured)? {
                Some(mesh) => mesh,
                None => {
                    return Ok(Geometry::Sphere(
                        DAffine3::from_scale(DVec3::splat(it.float("radius", 1.0)?.into()))
                            * SPHERE_TO_Z_UP,
                    ));
                }
            }
        }
        _ => {
            it.approximate(format!("the shape {kind:?} is left out"));
            return Ok(Geometry::LeftOut);
        }
    };
    file.warn(FACETED);
    Ok(Geometry::Mesh(
        own_key,
        Box::new(move || Ok((mesh(), DVec3::ZERO))),
    ))
}

/// `None` for a whole sphere.
fn quadric(
    it: Parameters,
    is_reversed: bool,
    is_textured: bool,
) -> Result<Option<Box<dyn FnOnce() -> Mesh + Send>>> {
    let (radius, turns) = (
        it.float("radius", 1.0)?,
        it.float("phimax", 360.0)?.clamp(0.0, 360.0) / 360.0,
    );
    let heights = |low, high| {
        let (a, b) = (it.float("zmin", low)?, it.float("zmax", high)?);
        Ok::<_, crate::scene::Error>(Vec2::new(a.min(b), a.max(b)))
    };
    let straight = |from: Vec2, to: Vec2| Box::new(move |t| from.lerp(to, t));
    let rings_if_textured = if is_textured { RINGS } else { 1 };
    let (rings, profile): (_, Box<dyn Fn(f32) -> Vec2 + Send>) = match it.kind() {
        "sphere" => {
            let ends = heights(-radius, radius)? / radius.abs();
            if ends.x <= -1.0 && ends.y >= 1.0 && turns == 1.0 && !is_reversed {
                return Ok(None);
            }
            let [from, to] = ends.to_array().map(|z| (-z).clamp(-1.0, 1.0).acos());
            (RINGS, Box::new(move |t| radius * meridian(from, to, t)))
        }
        "disk" => {
            let height = it.float("height", 0.0)?;
            (
                rings_if_textured,
                straight(
                    Vec2::new(radius, height),
                    Vec2::new(it.float("innerradius", 0.0)?, height),
                ),
            )
        }
        "cylinder" => {
            let ends = heights(-1.0, 1.0)?;
            (
                1,
                straight(Vec2::new(radius, ends.x), Vec2::new(radius, ends.y)),
            )
        }
        "cone" => (
            RINGS,
            straight(radius * Vec2::X, it.float("height", 1.0)? * Vec2::Y),
        ),
        _ => {
            let ends = heights(0.0, 1.0)?;
            let at = move |z: f32| Vec2::new(radius * (z / ends.y).max(0.0).sqrt(), z);
            (RINGS, Box::new(move |t| at(ends.x + t * (ends.y - ends.x))))
        }
    };
    Ok(Some(Box::new(move || {
        revolve(turns, rings, profile, |around, along| {
            Vec2::new(around, 1.0 - along)
        })
    })))
}

/// A mesh whose vertices are parameters.
fn listed<'a>(it: Parameters<'_, 'a>) -> Result<Loader<'a>> {
    let (file, kind, place) = (it.file, it.kind(), &it.directive.place);
    let corners = if kind == "bilinearmesh" { 4 } else { 3 };
    let (points, indices, normals) = (
        it.numbers("P", 3)?,
        it.numbers("indices", corners)?,
        it.numbers("N", 3)?,
    );
    let uvs = it.numbers(if it.get("st").is_some() { "st" } else { "uv" }, 2)?;
    let count = points.len() / 3;
    if indices.is_empty() && count != corners {
        bail!("a mesh of {count} vertices has no indices");
    } else if ![0, count].contains(&(normals.len() / 3)) || (1..count).contains(&(uvs.len() / 2)) {
        bail!("expected a normal and a UV for each of a mesh's {count} vertices, or none");
    }
    let levels = match kind {
        "loopsubdiv" => Some(it.integer("levels", 0..=12, it.integer("nlevels", 0..=12, 3)?)?),
        _ => None,
    };
    levels.map_or(Ok(()), |levels| {
        limits::SUBDIVIDED.check((indices.len().max(3) as u64 / 3) << (2 * levels))
    })?;
    Ok(Box::new(move || {
        let (offset, positions) = recentred(count, |i| DVec3::from_slice(&points[3 * i..]));
        let indices = if indices.is_empty() {
            &[0.0, 1.0, 2.0, 3.0][..corners]
        } else {
            indices
        };
        let index = |it: f64| if it < 0.0 { u32::MAX } else { it as u32 };
        let halves = &[[0, 1, 2], [2, 1, 3]][..corners - 2];
        let triangles = indices
            .chunks(corners)
            .flat_map(|face| halves.iter().map(|half| half.map(|i| index(face[i]))));
        let mut mesh = Mesh::new(positions, triangles.collect());
        mesh.normals = normals
            .chunks(3)
            .map(|it| DVec3::from_slice(it).as_vec3())
            .collect();
        mesh.uvs[0] = uvs
            .chunks(2)
            .take(count)
            .map(|it| Vec2::new(it[0] as f32, 1.0 - it[1] as f32))
            .collect();
        let mut flaws = Flaws::default();
        flaws.keep_within(&mut mesh.triangles, count);
        flaws.mend(&mut mesh);
        flaws.report(&place.file, file.context)?;
        if corners == 4 {
            patches(&mut mesh, |what| file.warn(what));
        }
        Ok((
            if let Some(levels) = levels {
                subdivide_loop(mesh, levels)
            } else {
                mesh
            },
            offset,
        ))
    }))
}

/// Gives a lone patch its default UVs, and warns of those that are not flat.
fn patches(mesh: &mut Mesh, warn: impl Fn(&str)) {
    if mesh.positions.len() == 4 && mesh.uvs[0].is_empty() {
        mesh.uvs[0] = vec![Vec2::Y, Vec2::ONE, Vec2::ZERO, Vec2::X];
    }
    let normal = |triangle| {
        let [a, b, c] = mesh.corners(triangle);
        (b - a).cross(c - a).normalize_or_zero()
    };
    if (0..mesh.triangles.len() / 2).any(|i| normal(2 * i).cross(normal(2 * i + 1)).length() > 1e-2)
    {
        warn("a bilinear patch that is not flat becomes two triangles");
    }
}
