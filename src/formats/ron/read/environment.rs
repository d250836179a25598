//! A scene file's environment.

use super::MakeEnvironment;
use crate::formats::ron::SourceText;
use crate::formats::ron::schema;
use crate::scene::{Environment, EnvironmentSource, Result, Sky};
use glam::{EulerRot, Quat, Vec3};

pub fn read(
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
