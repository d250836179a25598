//! A scene file's lamps and environment.

use super::Source;
use super::schema::{self, Spot};
use super::values::{Amount, Direction, Radiance, Rules};
use crate::import::error::Result;
use crate::import::lighting::{self, Lighting, Sky};
use crate::import::session::Session;
use crate::scene::{Environment, Lamp, LampKind};
use glam::Vec3;

pub fn environment(
    written: &schema::Environment,
    source: &Source,
    session: &Session,
) -> Result<Environment> {
    use schema::Environment as Written;
    let make = |lighting| lighting::make(&lighting, session);
    let (plain, strength, rotation) = match written {
        Written::Dark => (make(Lighting::None)?, None, None),
        Written::Color(color) => (make(Lighting::Color(color.0))?, None, None),
        Written::Studio(studio) => (make(Lighting::Studio)?, studio.strength, studio.rotation),
        Written::Sky(sky) => {
            let usual = Sky::default();
            let day = Sky {
                elevation: sky.elevation.map_or(usual.elevation, f32::from),
                azimuth: sky.azimuth.map_or(usual.azimuth, f32::from),
                turbidity: sky.turbidity.map_or(usual.turbidity, f32::from),
            };
            (make(Lighting::Sky(day))?, sky.strength, sky.rotation)
        }
        Written::Map(map) => {
            let read = make(Lighting::File(source.resolve(&map.file)));
            (
                read.map_err(|e| source.at(&map.file, e))?,
                map.strength,
                map.rotation,
            )
        }
    };
    let color = plain.color * strength.map_or(Vec3::ONE, Vec3::from);
    Ok(Environment {
        color,
        rotation: rotation.map_or(0.0, f32::from),
        ..plain
    })
}

pub fn lamp(written: &schema::Lamp) -> Lamp {
    let lamp =
        |name: &Option<String>, color: Option<Radiance>, intensity: Option<Amount>, kind| Lamp {
            name: name.clone().unwrap_or("lamp".into()),
            intensity: color.map_or(Vec3::ONE, Vec3::from) * intensity.map_or(1.0, f32::from),
            kind,
        };
    let or_down = |direction: Option<Direction>| direction.map_or(Vec3::NEG_Y, Vec3::from);
    match written {
        schema::Lamp::Point(l) => lamp(
            &l.name,
            l.color,
            l.intensity,
            LampKind::Point {
                position: l.position.0,
            },
        ),
        schema::Lamp::Spot(l) => {
            let [inner, outer] = cone(l);
            let kind = LampKind::Spot {
                position: l.position.0,
                direction: or_down(l.direction),
                inner,
                outer,
            };
            lamp(&l.name, l.color, l.intensity, kind)
        }
        schema::Lamp::Directional(l) => lamp(
            &l.name,
            l.color,
            l.intensity,
            LampKind::Directional {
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
