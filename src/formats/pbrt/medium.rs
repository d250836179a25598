//! Named media.

use super::parameters::{Meaning, Parameters};
use crate::formats::common::limits;
use crate::formats::description::medium::{measured, of_coefficients};
use crate::formats::description::spectrum::{self, planck};
use crate::formats::grids::GridFile;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Grid, InlineMaterial};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use std::sync::LazyLock;

/// Version 3's scattering and absorption, where a file gives none. They are whole milk's.
fn usual(it: Parameters) -> [Vec3; 2] {
    measured("wholemilk")
        .filter(|_| it.is_v3)
        .unwrap_or([Vec3::ONE; 2])
}

/// From a preset under the parameter `key`, or from `sigma_s` and `sigma_a`.
pub fn homogeneous(it: Parameters, key: &str, mut usual: [Vec3; 2]) -> Result<InlineMaterial> {
    if let Some(name) = it.string(key) {
        match measured(name) {
            Some(known) => usual = known,
            None => it.file.warn(format!(
                "the measured medium {name:?} is unknown, and is left out"
            )),
        }
    }
    let get = |name, usual| {
        it.get(name)
            .map_or(Ok(usual), |own| it.color_of(own, Meaning::Quantity))
    };
    let coefficients = [get("sigma_s", usual[0])?, get("sigma_a", usual[1])?];
    let scale = it.float("scale", 1.0)?;
    Ok(of_coefficients(
        coefficients.map(|it| it * scale),
        it.float("g", 0.0)?,
    ))
}

/// Its grids are in the world's space.
pub fn read(it: Parameters, to_world: DAffine3) -> Result<InlineMaterial> {
    let kind = it
        .string("type")
        .ok_or_else(|| fault!("the medium {:?} has no type", it.kind()))?;
    let mut medium = match kind {
        "rgbgrid" => colored(it)?,
        _ => homogeneous(it, "preset", usual(it))?,
    };
    // What absorbs is what glows.
    let absorption = medium.density * (1.0 - medium.albedo);
    if kind != "rgbgrid" {
        let glow = it.get("Le").map(|own| it.color_of(own, Meaning::Radiance));
        medium.medium_emission = absorption * glow.transpose()?.unwrap_or_default();
    }
    match kind {
        "homogeneous" => medium.medium_emission *= it.float("Lescale", 1.0)?,
        "uniformgrid" | "heterogeneous" => {
            let density = values(it, "density", 1)?;
            let scale = match it.numbers("Lescale", 1)? {
                [] => vec![1.0; density.len()],
                [one] => vec![*one as f32; density.len()],
                _ => values(it, "Lescale", 1)?,
            };
            let mut glow: Vec<f32> = density.iter().zip(scale).map(|(a, b)| a * b).collect();
            if it.get("temperature").is_some() {
                let (color, heat) = (flame(it)?, values(it, "temperature", 1)?);
                glow = heat
                    .iter()
                    .zip(glow)
                    .flat_map(|(heat, it)| (color(*heat) * it).to_array())
                    .collect();
                medium.medium_emission = absorption;
            }
            medium.grids.density = Some(dense(it, &density)?);
            medium.grids.emission = (medium.medium_emission != Vec3::ZERO)
                .then(|| dense(it, &glow))
                .transpose()?;
        }
        "nanovdb" => {
            let name = it
                .string("filename")
                .ok_or_else(|| fault!("a nanovdb medium has no filename"))?;
            let path = it.path(name)?;
            let file = GridFile::open(&path, it.file.context)?;
            let density = file.grid(Some(it.string("gridname").unwrap_or("density")), None)?;
            let (color, heat_name) = (
                flame(it)?,
                it.string("temperaturename").unwrap_or("temperature"),
            );
            medium.medium_emission =
                absorption * it.float("Lescale", 1.0)? * f32::from(u8::from(file.has(heat_name)));
            if medium.medium_emission != Vec3::ZERO {
                let heat = file.grid(Some(heat_name), None)?;
                let to_density = density.transform.inverse() * heat.transform;
                let glow = |voxel: glam::IVec3, heat: Vec3| {
                    color(heat.x)
                        * density.voxels.at(to_density
                            .transform_point3(voxel.as_vec3())
                            .round()
                            .as_ivec3())
                };
                medium.grids.emission = Some(Grid::new(heat.voxels.map(glow)?, heat.transform));
            }
            medium.grids.density = Some(density);
        }
        "rgbgrid" => {}
        _ => {
            it.approximate(format!("a medium of the type {kind:?} is left out"));
            medium = InlineMaterial::volume(0.0, Vec3::ZERO);
        }
    }
    medium.name = it.kind().into();
    medium.grids = medium.grids.transformed(to_world.as_affine3a());
    Ok(medium)
}

fn size(it: Parameters) -> Result<[u32; 3]> {
    let side = |name| it.integer(name, 1..=u32::MAX, 1);
    Ok([side("nx")?, side("ny")?, side("nz")?])
}

fn values(it: Parameters, name: &str, channels: usize) -> Result<Vec<f32>> {
    let (count, numbers) = (
        limits::check_grid(size(it)?.map(u64::from))?,
        it.numbers(name, channels)?,
    );
    if numbers.len() != count * channels {
        bail!(
            "a medium of {count} voxels has {} values of {name:?}",
            numbers.len() / channels
        );
    }
    Ok(numbers.iter().map(|it| *it as f32).collect())
}

/// From `p0` to `p1`.
fn dense(it: Parameters, values: &[f32]) -> Result<Grid> {
    let (low, high) = (
        it.point("p0", DVec3::ZERO)?.as_vec3(),
        it.point("p1", DVec3::ONE)?.as_vec3(),
    );
    let mut grid = Grid::dense(size(it)?, values)?;
    grid.transform = Affine3A::from_translation(low.midpoint(high))
        * Affine3A::from_scale((high - low).abs())
        * grid.transform;
    Ok(grid)
}

fn colored(it: Parameters) -> Result<InlineMaterial> {
    let count = 3 * limits::check_grid(size(it)?.map(u64::from))?;
    if ["sigma_s", "sigma_a"]
        .iter()
        .all(|name| it.numbers(name, 3).is_ok_and(|it| it.len() != count))
    {
        bail!("expected an rgbgrid to have a sigma_s or a sigma_a for each voxel");
    }
    let get = |name, usual| {
        it.get(name)
            .map_or_else(|| Ok(vec![usual; count]), |_| values(it, name, 3))
    };
    let (scattering, absorption) = (get("sigma_s", 1.0)?, get("sigma_a", 1.0)?);
    let paired = |a: &[f32], join: fn(f32, f32) -> f32| {
        dense(
            it,
            &a.iter()
                .zip(&absorption)
                .map(|(a, b)| join(*a, *b))
                .collect::<Vec<_>>(),
        )
        .map(Some)
    };
    let mut medium = InlineMaterial::volume(it.float("scale", 1.0)?, Vec3::ONE);
    medium.phase_anisotropy = it.float("g", 0.0)?;
    medium.grids.density = paired(&scattering, |a, b| a + b)?;
    medium.grids.albedo = paired(&scattering, |a, b| a / (a + b).max(f32::MIN_POSITIVE))?;
    if it.get("Le").is_some() {
        medium.grids.emission = paired(&get("Le", 0.0)?, |a, b| a * b)?;
        medium.medium_emission = medium.density * it.float("Lescale", 1.0)?;
    }
    Ok(medium)
}

/// From a grid's temperature to the colour of a black body whose spectrum peaks at 1.
fn flame(it: Parameters) -> Result<impl Fn(f32) -> Vec3 + Sync + use<>> {
    const STEP: f32 = 25.0;
    static COLORS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
        let color = |kelvin: f32| {
            spectrum::radiance(|at| planck(at, kelvin) / planck(2.897_772e6 / kelvin, kelvin))
        };
        (0..800)
            .map(|it| {
                if it > 4 {
                    color(STEP * it as f32)
                } else {
                    Vec3::ZERO
                }
            })
            .collect()
    });
    let offset = it.float("temperatureoffset", it.float("temperaturecutoff", 0.0)?)?;
    let scale = it.float("temperaturescale", 1.0)?;
    Ok(move |heat: f32| {
        let at = ((heat - offset) * scale / STEP)
            .max(0.0)
            .min(COLORS.len() as f32 - 2.0);
        COLORS[at as usize].lerp(COLORS[at as usize + 1], at.fract())
    })
}
