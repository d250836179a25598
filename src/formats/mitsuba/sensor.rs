//! Sensors, with their film and sampler; and the integrator.

use super::plugin::Plugin;
use crate::formats::description::world::World;
use crate::scene::error::Result;
use crate::scene::{Camera, Filter, FovAxis, Projection, RenderDefaults};

const AXES: &[(&str, FovAxis)] = &[
    ("x", FovAxis::Horizontal),
    ("y", FovAxis::Vertical),
    ("diagonal", FovAxis::Diagonal),
    ("smaller", FovAxis::Smaller),
    ("larger", FovAxis::Larger),
];

/// The first one gives the defaults.
pub fn add(it: Plugin, world: &mut World) -> Result<()> {
    let (mut axis, mut lens) = (it.choice("fov_axis", AXES)?, Camera::default());
    lens.projection = match (it.kind(), it.optional_float("fov")?) {
        ("orthographic" | "telecentric", _) => {
            axis = FovAxis::Horizontal;
            Projection::Orthographic { height: 2.0 }
        }
        ("spherical", _) => Projection::Panorama,
        (_, Some(fov)) => Projection::Perspective { fov },
        (_, None) => {
            let length = it.string("focal_length")?.unwrap_or("50mm");
            let wrong = |_| {
                it.fault(format!(
                    "expected a focal length such as \"50mm\", and found {length:?}"
                ))
            };
            let millimetres: f32 = length
                .trim_end_matches("mm")
                .trim()
                .parse()
                .map_err(wrong)?;
            // Across a frame of 35 mm film.
            axis = FovAxis::Diagonal;
            Projection::Perspective {
                fov: 2.0 * (0.5 * 36f32.hypot(24.0) / millimetres).atan().to_degrees(),
            }
        }
    };
    (lens.near_clip, lens.far_clip) = (it.float("near_clip", 0.01)?, it.float("far_clip", 1e4)?);
    match it.kind() {
        "thinlens" | "telecentric" => {
            (lens.aperture, lens.focus) = (
                it.float("aperture_radius", 0.0)?.max(0.0),
                Some(it.float("focus_distance", lens.far_clip)?.max(1e-12)),
            );
        }
        "perspective" | "orthographic" | "spherical" => {}
        kind => it
            .file
            .warn(format!("the sensor {kind:?} becomes a perspective camera")),
    }
    for name in ["principal_point_offset_x", "principal_point_offset_y"] {
        if it.float(name, 0.0)? != 0.0 {
            it.file
                .warn("a sensor's principal point stays in the middle");
        }
    }
    crate::scene::validate::camera(&lens).map_err(|e| it.place().blame(e))?;
    world.add_camera(
        it.attribute("id").unwrap_or("sensor"),
        lens,
        axis,
        it.transform("to_world")?,
        false,
    );

    let mut defaults = RenderDefaults {
        size: Some([768, 576]),
        samples: Some(4),
        filter: Some(Filter::Gaussian),
        max_bounces: None,
        ..RenderDefaults::default()
    };
    if let Some(sampler) = it.first("sampler")? {
        defaults.samples = Some(sampler.integer("sample_count", 1..=u32::MAX.into(), 4)? as u32);
        sampler.ignore_rest();
    }
    if let Some(film) = it.first("film")? {
        let side = |name, default| film.integer(name, 1..=0xffff, default).map(|it| it as u32);
        defaults.size = Some([side("width", 768)?, side("height", 576)?]);
        defaults.filter = film.first("rfilter")?.map(filter).or(defaults.filter);
        // These make 8-bit pictures, as claro's own look does.
        ["gamma", "tonemap_method"]
            .iter()
            .try_for_each(|name| film.get(name).map(drop))?;
        let exposure = film.float("exposure", 0.0)?;
        world.exposure = if world.defaults.size.is_none() {
            exposure
        } else {
            world.exposure
        };
    }
    world.defaults = world.defaults.or(defaults);
    Ok(())
}

fn filter(it: Plugin) -> Filter {
    match it.kind() {
        "box" => Filter::Box,
        "tent" => Filter::Tent,
        "gaussian" => Filter::Gaussian,
        _ => {
            it.approximate("becomes Blackman and Harris's");
            Filter::BlackmanHarris
        }
    }
}

/// Its bounces, and whether it sees media.
pub fn integrator(outermost: Option<Plugin>) -> Result<(u32, bool)> {
    let (Some(mut it), most) = (outermost, RenderDefaults::MOST_BOUNCES) else {
        return Ok((RenderDefaults::MOST_BOUNCES, false));
    };
    // Some only add to the one that they hold.
    while let Some(inner) = it.children().find(|it| it.tag() == "integrator") {
        it = inner;
    }
    let depth = it.integer(
        "max_depth",
        -1..=i64::MAX,
        if it.kind() == "direct" { 2 } else { -1 },
    )?;
    if it.boolean("hide_emitters", false)? {
        it.file.warn("the camera sees the emitters that the integrator hides; --transparent hides the environment");
    }
    if ["ao", "depth", "field", "aov", "vpl"].contains(&it.kind()) {
        it.approximate("becomes a path tracer");
    }
    outermost.into_iter().for_each(Plugin::ignore_rest);
    let bounces = if depth < 0 {
        most
    } else {
        (depth - 1).clamp(0, most.into()) as u32
    };
    Ok((bounces, !["path", "direct", "prb"].contains(&it.kind())))
}
