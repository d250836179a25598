//! The keywords of a render: those that a scene can hold too, and the rest.

use crate::errors::{about, value_error};
use crate::fields::{Any, Convert, Fields, Keywords, fields, named};
use claro::render::{Filter, Region, Settings};
use claro::{RenderDefaults, Scene};
use pyo3::prelude::*;
use std::ops::RangeInclusive;

named!(Filter, Filter::NAMES);

/// Left, top, width and height.
impl Convert for Region {
    fn read(value: &Any) -> PyResult<Self> {
        let [x, y, width, height] = Convert::read(value)?;
        Ok(Self {
            origin: [x, y],
            size: [width, height],
        })
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        [self.origin[0], self.origin[1], self.size[0], self.size[1]].write(py)
    }
}

pub fn within<T: PartialOrd + std::fmt::Debug>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> PyResult<()> {
    match value.filter(|it| !range.contains(it)) {
        Some(it) => Err(value_error(format!(
            "{name}: expected a number from {:?} to {:?}, but got {it:?}",
            range.start(),
            range.end()
        ))),
        None => Ok(()),
    }
}

/// The scene's defaults under these keywords, which may also name `more`.
pub fn defaults(
    py: Python,
    scene: &Scene,
    keywords: Option<&Keywords>,
    more: Fields,
) -> PyResult<RenderDefaults> {
    let mut own = scene.render_defaults();
    let mut all = fields!(own; size, max_bounces, filter, clamp, noise, cull, caustics, transparent; ("spp", &mut own.samples));
    all.0
        .extend(more.0.into_iter().map(|(name, field)| (name, field as _)));
    all.set(keywords)?;
    let size = own
        .size
        .map(|it| claro::output::check_size(it.map(u64::from)));
    size.transpose()
        .map_err(|cause| about(py, "size", value_error(cause)))?;
    within("spp", own.samples, 1..=u32::MAX)?;
    within(
        "max_bounces",
        own.max_bounces,
        0..=RenderDefaults::MOST_BOUNCES,
    )?;
    within("clamp", own.clamp, 1e-6..=1e12)?;
    within("noise", own.noise, 1e-5..=1.0).map(|()| own)
}

/// The settings, and the samples of a pixel.
pub fn of_render(
    py: Python,
    scene: &Scene,
    keywords: Option<&Keywords>,
) -> PyResult<(Settings, u32)> {
    let mut it = Settings::default();
    let more = fields!(it; seed, region, passes, light_groups, guiding; ("layers", &mut it.aovs));
    let given = defaults(py, scene, keywords, more)?;
    let usual = given
        .noise
        .map_or(Settings::USUAL_SAMPLES, |_| Settings::MOST_ADAPTIVE_SAMPLES);
    let settings = Settings {
        size: given.size.unwrap_or(it.size),
        max_bounces: given.max_bounces.unwrap_or(it.max_bounces),
        filter: given.filter.unwrap_or(it.filter),
        clamp: given.clamp,
        noise: given.noise,
        cull: given.cull,
        caustics: given.caustics,
        transparent: given.transparent,
        aovs: it.aovs || it.passes || it.light_groups,
        ..it
    };
    Ok((settings, given.samples.unwrap_or(usual)))
}
