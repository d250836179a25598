//! The directives that come before the world: the camera, the film, the sampler, the filter and the integrator.

use super::parameters::Parameters;
use crate::formats::description::world::World;
use crate::scene::error::Result;
use crate::scene::{Camera, Filter, FovAxis, Projection, RenderDefaults};
use glam::{DAffine3, DVec3};

/// What a file without those directives gets.
pub fn defaults(is_v3: bool) -> RenderDefaults {
    let filter = if is_v3 { Filter::Box } else { Filter::Gaussian };
    RenderDefaults {
        size: Some([1280, 720]),
        samples: Some(16),
        max_bounces: Some(5),
        filter: Some(filter),
        ..RenderDefaults::default()
    }
}

pub fn add(it: Parameters, mut to_world: DAffine3, world: &mut World) -> Result<()> {
    let mut lens = Camera {
        aperture: it.float("lensradius", 0.0)?.max(0.0),
        ..Camera::default()
    };
    lens.focus = (lens.aperture > 0.0).then_some(it.float("focaldistance", 1e6)?.max(1e-12));
    // The screen reaches from -1 to 1 along its shorter side, unless the file says how far it does.
    let (mut axis, mut reach) = (FovAxis::Smaller, 1.0);
    if let &[left, right, bottom, top, ..] = it.numbers("screenwindow", 4)? {
        (axis, reach) = (FovAxis::Vertical, (0.5 * (top - bottom).abs()) as f32);
        if (left + right).abs().max((bottom + top).abs()) > 1e-4 {
            it.file.warn("a screen window is moved to the middle");
        }
    }
    let fov = it.float("fov", 2.0 * it.float("halffov", 45.0)?)?;
    lens.projection = match it.kind() {
        "orthographic" => Projection::Orthographic {
            height: 2.0 * reach,
        },
        "spherical" | "environment" => Projection::Panorama,
        _ if reach == 1.0 => Projection::Perspective { fov },
        _ => Projection::Perspective {
            fov: 2.0 * (reach * (0.5 * fov.to_radians()).tan()).atan().to_degrees(),
        },
    };
    if lens.projection == Projection::Panorama {
        if !it.is_v3 && it.string("mapping") != Some("equirectangular") {
            it.file
                .warn("a spherical camera's picture is equirectangular, and not of equal areas");
        }
        // Its picture runs from +X through +Z, so its middle faces -X, with -Z to the right.
        to_world *= DAffine3::from_cols(DVec3::NEG_Z, DVec3::Y, DVec3::NEG_X, DVec3::ZERO);
    } else if !["orthographic", "perspective"].contains(&it.kind()) {
        it.approximate(format!(
            "the camera {:?} becomes a perspective one",
            it.kind()
        ));
    }
    crate::scene::validate::camera(&lens)?;
    world.add_camera("camera", lens, axis, to_world, true);
    Ok(())
}

pub fn film(it: Parameters, world: &mut World) -> Result<()> {
    world.defaults.size = Some([
        it.integer("xresolution", 1..=0xffff, 1280)?,
        it.integer("yresolution", 1..=0xffff, 720)?,
    ]);
    let gain = it.float("scale", 1.0)? * it.float("iso", 100.0)? / 100.0;
    if gain != 1.0 {
        it.file
            .warn("the film's ISO or scale becomes the exposure, which an EXR does not have");
    }
    world.exposure = gain.max(1e-12).log2();
    Ok(())
}

pub fn samples(it: Parameters) -> Result<u32> {
    let count = |name, default| it.integer(name, 1..=u32::MAX, default);
    let samples = match it.kind() {
        "stratified" => count("xsamples", 4)?.saturating_mul(count("ysamples", 4)?),
        _ => count("pixelsamples", 16)?,
    };
    it.ignore_rest();
    Ok(samples)
}

pub fn filter(it: Parameters) -> Result<Filter> {
    let (filter, radius) = match it.kind() {
        "box" => (Filter::Box, 0.5),
        "triangle" => (Filter::Tent, 1.0),
        "gaussian" => (Filter::Gaussian, 1.5),
        _ => (Filter::BlackmanHarris, 0.0),
    };
    let names = if it.is_v3 {
        ["xwidth", "ywidth"]
    } else {
        ["xradius", "yradius"]
    };
    let default = if filter == Filter::Tent { 2.0 } else { radius };
    if radius == 0.0 || [it.float(names[0], default)?, it.float(names[1], default)?] != [radius; 2]
    {
        it.approximate(format!(
            "the pixel filter {:?} becomes the nearest of claro's own",
            it.kind()
        ));
    }
    Ok(filter)
}

/// Its bounces, and whether it sees media.
pub fn integrator(it: Parameters) -> Result<(u32, bool)> {
    let depth = it
        .integer("maxdepth", 0..=u32::MAX, 5)?
        .min(RenderDefaults::MOST_BOUNCES);
    if ["ambientocclusion", "directlighting", "whitted"].contains(&it.kind()) {
        it.file.warn(format!(
            "the integrator {:?} becomes a path tracer",
            it.kind()
        ));
    }
    it.ignore_rest();
    Ok((
        depth,
        ["volpath", "simplevolpath", "bdpt", "mlt"].contains(&it.kind()),
    ))
}
