//! Media, and the volumes that give their density and albedo.

use super::plugin::Plugin;
use super::texture::{Meaning, Textures};
use crate::formats::description::medium::{measured, of_coefficients};
use crate::formats::grids::GridFile;
use crate::scene::{Grid, InlineMaterial, Result};
use glam::{Affine3A, Vec3};

/// A factor, and the grid that it multiplies, in the world's space.
type Volume = (Vec3, Option<Grid>);

pub fn read(it: Plugin, textures: &Textures) -> Result<InlineMaterial> {
    let is_bounded = it.kind() == "heterogeneous";
    // Only Mitsuba 0.x has a `density`, and places a grid by its own box.
    let is_old = it.get("density")?.is_some();
    let get = |name, default| volume(it, name, default, is_old, textures);
    let (mut medium, scale) = (
        InlineMaterial::volume(0.0, Vec3::ZERO),
        it.float("scale", 1.0)?,
    );
    if let Some(name) = it.string("material")? {
        let known = measured(name).or_else(|| {
            it.file.warn(format!(
                "the medium {name:?} is unknown, and skin stands in"
            ));
            measured("skin1")
        });
        medium = of_coefficients(known.unwrap_or_default(), 0.0);
    } else if it.get("sigma_a")?.or(it.get("sigma_s")?).is_some() {
        medium = of_coefficients([get("sigma_s", 0.0)?.0, get("sigma_a", 0.0)?.0], 0.0);
    } else {
        let (density, grid) = get(if is_old { "density" } else { "sigma_t" }, 1.0)?;
        (medium.albedo, medium.grids.albedo) = get("albedo", 0.75)?;
        (medium.density, medium.grids.density) = (density, grid.filter(|_| is_bounded));
        let varies = |grid: &mut Grid| grid.source.is_some();
        medium.grids.albedo = medium.grids.albedo.take_if(varies);
    }
    medium.density *= scale;
    medium.phase_anisotropy = it.first("phase")?.map_or(Ok(0.0), mean_cosine)?;
    medium.name = it.attribute("id").unwrap_or("medium").into();
    [
        "has_spectral_extinction",
        "sample_emitters",
        "method",
        "strategy",
    ]
    .into_iter()
    .try_for_each(|name| it.get(name).map(drop))?;
    Ok(medium)
}

/// Even a constant one ends at the walls of the cube from 0 to 1.
fn volume(
    medium: Plugin,
    name: &str,
    default: f32,
    has_own_box: bool,
    textures: &Textures,
) -> Result<Volume> {
    let from_centred = Affine3A::from_translation(Vec3::splat(0.5));
    let placed = |mut grid: Grid, by: Affine3A| {
        grid.transform = by * grid.transform;
        Some(grid)
    };
    let constant = |by| Grid::dense([1; 3], &[1.0]).map(|it| placed(it, by * from_centred));
    let Some(it) = medium.get(name)?.filter(|it| it.tag() == "volume") else {
        let value = textures.constant(medium, name, Meaning::Quantity, default)?;
        return Ok((value, constant(Affine3A::IDENTITY)?));
    };
    let to_world = it.transform("to_world")?.as_affine3a();
    match it.kind() {
        "constvolume" => Ok((
            textures.constant(it, "value", Meaning::Quantity, 1.0)?,
            constant(to_world)?,
        )),
        "gridvolume" => {
            let path = it.path()?;
            let grid = GridFile::open(&path, it.file.context).and_then(|it| it.grid(None, None));
            let grid = grid.map_err(|e| it.place().blame(e))?;
            ["raw", "max_value"]
                .into_iter()
                .try_for_each(|name| it.get(name).map(drop))?;
            let by = match it.boolean("use_grid_bbox", has_own_box)? {
                true => to_world,
                false => to_world * from_centred * grid.box_transform().inverse(),
            };
            Ok((Vec3::ONE, placed(grid, by)))
        }
        _ => {
            it.approximate("becomes a constant one");
            Ok((Vec3::splat(default), None))
        }
    }
}

fn mean_cosine(phase: Plugin) -> Result<f32> {
    match phase.kind() {
        "hg" => return phase.float("g", 0.8),
        "isotropic" => {}
        _ => phase.approximate("becomes an isotropic one"),
    }
    Ok(0.0)
}
