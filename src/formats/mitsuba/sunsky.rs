//! The sun and the sky, baked to a map in Mitsuba's units.

use super::plugin::Plugin;
use super::texture::{Meaning, Textures};
use crate::formats::Up;
use crate::formats::common::daylight::{SkyModel, air_mass, angle_between, sunlight};
use crate::formats::common::equirectangular::{direction, paint, ramp, texels};
use crate::formats::description::world::World;
use crate::scene::error::Result;
use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use std::f32::consts::PI;
use std::sync::Arc;

const HEIGHT: u32 = 1024;
/// The integral of the CIE's Y over nanometres, which Mitsuba divides by.
const CIE_Y_INTEGRAL: f32 = 106.857;
/// The sun's width, in degrees.
const APERTURE: f32 = 0.5358;

pub fn add(it: Plugin, to_world: DAffine3, textures: &Textures, world: &mut World) -> Result<()> {
    let is_old = it.document.is_old;
    // The zenith is +Y in Mitsuba 0.6, and +Z since.
    let to_world = if is_old {
        to_world
    } else {
        to_world * Up::Z.upright().as_daffine3().inverse()
    };
    let sun = match it.vector("sun_direction")? {
        Some(given) => to_world
            .inverse()
            .transform_vector3(given)
            .as_vec3()
            .normalize_or(Vec3::Y),
        None => {
            let (elevation, from_north) = sun_by_the_clock(it)?;
            direction(
                elevation,
                if is_old {
                    180.0 - from_north
                } else {
                    from_north - 90.0
                },
            )
        }
    };
    let (elevation, turbidity) = (
        sun.y.clamp(0.0, 1.0).asin().to_degrees(),
        it.float("turbidity", 3.0)?,
    );
    let albedo = textures.constant(
        it,
        "albedo",
        Meaning::Reflectance,
        if is_old { 0.2 } else { 0.3 },
    )?;
    let sky = SkyModel::new(elevation, turbidity, albedo).map_err(|e| it.place().blame(e))?;
    let scale = |name, lacking| {
        Ok::<_, crate::scene::Error>(
            it.float(name, it.float("scale", 1.0)?)?
                * f32::from(it.kind() != lacking && sun.y >= 0.0),
        )
    };
    let (sky_scale, sun_scale) = (
        scale("sky_scale", "sun")? / CIE_Y_INTEGRAL,
        scale("sun_scale", "sky")?,
    );
    let irradiance = sun_scale
        * if is_old {
            sunlight(elevation, turbidity) / CIE_Y_INTEGRAL
        } else {
            newer_sunlight(elevation, turbidity)
        };
    let texel = PI / HEIGHT as f32;
    let radius = 0.5
        * (it.float("sun_aperture", APERTURE)? * it.float("sun_radius_scale", 1.0)?).to_radians();
    let sample = |(d, solid_angle): (Vec3, f32)| {
        let from_sun = angle_between(d, sun);
        let cover = 1.0 - ramp(-texel, texel, from_sun - radius.max(texel));
        (
            if d.y > 0.0 {
                sky_scale * sky.radiance(d.y.acos(), from_sun)
            } else {
                Vec3::ZERO
            },
            cover,
            solid_angle,
        )
    };
    let samples: Vec<_> = texels(HEIGHT).map(sample).collect();
    let disc: f32 = samples
        .iter()
        .map(|(_, cover, solid_angle)| cover * solid_angle)
        .sum();
    let radiance =
        |(sky, cover, _): (Vec3, f32, f32)| (sky + irradiance * cover / disc).max(Vec3::ZERO);
    it.file
        .warn("the sun and the sky become a map, whose sun is within some percent of Mitsuba's");
    world.add_environment_map(
        Arc::new(paint(HEIGHT, samples.into_par_iter().map(radiance))),
        Vec3::ONE,
        to_world,
    )
}

/// Hošek and Wilkie's sun (2013) as Mitsuba 3 gives it, fitted by Beer's law from 5 to 60 degrees and turbidities 2 to 6.
fn newer_sunlight(elevation: f32, turbidity: f32) -> Vec3 {
    let depth =
        Vec3::new(0.053, 0.123, 0.301) + (turbidity - 1.0) * Vec3::new(0.0225, 0.0245, 0.0235);
    Vec3::new(1.667, 1.52, 1.436) * (-air_mass(elevation) * depth).exp()
}

/// Degrees above the horizon, and east of north (Blanco-Muriel et al. 2001, "Computing the solar vector").
fn sun_by_the_clock(it: Plugin) -> Result<(f32, f32)> {
    let float = |name, default| it.float(name, default).map(f64::from);
    let (year, month) = (
        it.integer("year", 1..=9999, 2010)?,
        it.integer("month", 1..=12, 7)?,
    );
    let hours =
        float("hour", 15.0)? + float("minute", 0.0)? / 60.0 + float("second", 0.0)? / 3600.0
            - float("timezone", 9.0)?;
    let early = (month - 14) / 12;
    let julian = 1461 * (year + 4800 + early) / 4 + 367 * (month - 2 - 12 * early) / 12
        - 3 * ((year + 4900 + early) / 100) / 4;
    let days =
        (julian + it.integer("day", 1..=31, 10)? - 32_075 - 2_451_545) as f64 - 0.5 + hours / 24.0;
    let (node, anomaly) = (
        2.1429 - 0.001_039_459_4 * days,
        6.240_06 + 0.017_201_969_9 * days,
    );
    let longitude = 4.894_860_4
        + 0.017_202_791_698 * days
        + 0.033_416_07 * anomaly.sin()
        + 0.000_348_94 * (2.0 * anomaly).sin();
    let obliquity = 0.409_092_8 - 6.214e-9 * days + 0.000_039_6 * node.cos();
    let ascension = (obliquity.cos() * longitude.sin()).atan2(longitude.cos());
    let declination = (obliquity.sin() * longitude.sin()).asin();
    let sidereal =
        15.0 * (6.697_424_324_2 + 0.065_709_828_3 * days + hours) + float("longitude", 139.6917)?;
    let (hour_angle, latitude) = (
        sidereal.to_radians() - ascension,
        float("latitude", 35.6894)?.to_radians(),
    );
    let height =
        latitude.cos() * hour_angle.cos() * declination.cos() + latitude.sin() * declination.sin();
    let azimuth = (-hour_angle.sin())
        .atan2(declination.tan() * latitude.cos() - latitude.sin() * hour_angle.cos());
    Ok((
        height.asin().to_degrees() as f32,
        azimuth.to_degrees() as f32,
    ))
}
