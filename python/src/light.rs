//! The kinds of light, and their settings.

use crate::errors::{detached, scene_error};
use crate::fields::{Any, Convert, Fields, by_name, fields, named};
use claro::formats::common::context::{ReadContext, guarded};
use claro::glam::{Vec2, Vec3};
use claro::{Falloff, Light, LightKind, Profile};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

named!(
    Falloff,
    &[
        ("quadratic", Falloff::Quadratic),
        ("quartic", Falloff::Quartic),
        ("smoothstep", Falloff::Smoothstep),
        ("linear", Falloff::Linear)
    ]
);

/// The path of an IES file.
impl Convert for Arc<Profile> {
    fn read(value: &Any) -> PyResult<Self> {
        let path: PathBuf = value.extract()?;
        let read = || guarded(|| claro::formats::ies::read(&path, &ReadContext::default()));
        detached(value.py(), || read().map(Self::new).map_err(scene_error))
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.file.clone().into_bound_py_any(py)
    }
}

/// With the defaults of a scene file.
pub fn of_kind(kind: &str) -> PyResult<Light> {
    let (position, direction, across, radius) = (Vec3::ZERO, Vec3::NEG_Y, Vec3::X, 0.5);
    let (inner, outer, size) = (0.0, 45.0, Vec2::ONE);
    let kinds = [
        ("point", LightKind::Point { position }),
        (
            "spot",
            LightKind::Spot {
                position,
                direction,
                inner,
                outer,
            },
        ),
        ("directional", LightKind::Directional { direction }),
        (
            "ies",
            LightKind::Photometric {
                position,
                direction,
                across,
            },
        ),
        (
            "rectangle",
            LightKind::Rectangle {
                position,
                direction,
                across,
                size,
            },
        ),
        (
            "disc",
            LightKind::Disc {
                position,
                direction,
                radius,
            },
        ),
        ("sphere", LightKind::Sphere { position, radius }),
    ];
    Ok(Light::new(
        by_name("kind of light", kind, &kinds)?,
        Vec3::ONE,
    ))
}

pub fn fields(light: &mut Light) -> Fields<'_> {
    let mut all = fields!(light; name, group, intensity);
    macro_rules! kinds {
        ($($kind:ident { $($own:ident),* } $($more:ident),*;)*) => {
            match &mut light.kind {
                $(LightKind::$kind { $($own),* } => all.0.extend(fields!(light; $($more),*; $((stringify!($own), $own)),*).0),)*
                _ => {}
            }
        };
    }
    kinds! {
        Point { position };
        Spot { position, direction, inner, outer } falloff;
        Directional { direction } angle, visible;
        Photometric { position, direction, across } profile;
        Rectangle { position, direction, across, size } spread, visible;
        Disc { position, direction, radius } spread, visible;
        Sphere { position, radius } spread, visible;
    }
    all
}
