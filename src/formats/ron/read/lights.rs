//! A scene file's lights and environment.

use super::MakeEnvironment;
use crate::formats::ron::SourceText;
use crate::formats::ron::schema::{self, Spot};
use crate::formats::ron::values::{Amount, Direction, Radiance, Rules};
use crate::scene::{Environment, Light, LightKind};
use crate::scene::{EnvironmentSource, Result, Sky};
use glam::{DVec3, EulerRot, Quat, Vec3};

pub fn environment(
    written: &schema::Environment,
    source: &SourceText,
    make: MakeEnvironment,
) -> Result<Environment> {
    use schema::Environment as Written;
    let (plain, strength, rotation) = match written {
        Written::Dark => (make(&EnvironmentSource::None)?, None, None),
        Written::Color(color) => (make(&EnvironmentSource::Color(color.0))?, None, None),
        Written::Studio(studio) => (
            make(&EnvironmentSource::Studio)?,
            studio.strength,
            studio.rotation,
        ),
        Written::Sky(sky) => {
            let usual = Sky::default();
            let day = Sky {
                elevation: sky.elevation.map_or(usual.elevation, f32::from),
                azimuth: sky.azimuth.map_or(usual.azimuth, f32::from),
                turbidity: sky.turbidity.map_or(usual.turbidity, f32::from),
            };
            (
                make(&EnvironmentSource::Sky(day))?,
                sky.strength,
                sky.rotation,
            )
        }
        Written::Map(map) => {
            let read = make(&EnvironmentSource::File(source.resolve(&map.file)));
            (
                read.map_err(|e| source.at(&map.file, e))?,
                map.strength,
                map.rotation,
            )
        }
    };
    let color = plain.color * strength.map_or(Vec3::ONE, Vec3::from);
    let tilt = match written {
        Written::Map(map) => map.tilt.map(|it| it.0.map(f32::to_radians)),
        _ => None,
    };
    Ok(Environment {
        color,
        tilt: tilt.map_or(Quat::IDENTITY, |it| {
            Quat::from_euler(EulerRot::ZYX, it.z, it.y, it.x)
        }),
        rotation: rotation.map_or(0.0, f32::from),
        ..plain
    })
}

pub fn light(written: &schema::Light, offset: DVec3) -> Light {
    let light =
        |name: &Option<String>, color: Option<Radiance>, intensity: Option<Amount>, kind| Light {
            name: name.clone().unwrap_or("lamp".into()),
            intensity: color.map_or(Vec3::ONE, Vec3::from) * intensity.map_or(1.0, f32::from),
            kind,
            falloff: Default::default(),
        };
    let or_down = |direction: Option<Direction>| direction.map_or(Vec3::NEG_Y, Vec3::from);
    match written {
        schema::Light::Point(l) => light(
            &l.name,
            l.color,
            l.intensity,
            LightKind::Point {
                position: l.position.less(offset),
            },
        ),
        schema::Light::Spot(l) => {
            let [inner, outer] = cone(l);
            let kind = LightKind::Spot {
                position: l.position.less(offset),
                direction: or_down(l.direction),
                inner,
                outer,
            };
            Light {
                falloff: l.falloff.unwrap_or_default(),
                ..light(&l.name, l.color, l.intensity, kind)
            }
        }
        schema::Light::Directional(l) => light(
            &l.name,
            l.color,
            l.intensity,
            LightKind::Directional {
                direction: or_down(l.direction),
            },
        ),
    }
}

fn cone(spot: &Spot) -> [f32; 2] {
    [
        spot.inner.map_or(0.0, f32::from),
        spot.outer.map_or(45.0, f32::from),
    ]
}

impl Rules for Spot {
    fn broken(&self) -> Option<String> {
        let [inner, outer] = cone(self);
        let cause = || {
            format!(
                "expected `outer` above 0 and no less than `inner`, but found {outer} and {inner}"
            )
        };
        (outer == 0.0 || inner > outer).then(cause)
    }
}
