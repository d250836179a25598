//! A scene file's lamps: their records, and the way from those to lights and back.

use super::schema::records;
use super::values::*;
use super::{SourceText, Text};
use crate::formats::common::context::ReadContext;
use crate::formats::ies;
use crate::scene::color::{black_body_tint, luminance};
use crate::scene::error::{Result, bail};
use crate::scene::{Falloff, Light, LightKind, Profile};
use glam::{DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The lumens of a watt of the light that the eye sees best.
const PEAK_EFFICACY: f32 = 683.0;

/// What every kind of lamp has.
#[derive(Default)]
struct Output {
    name: Option<String>,
    group: Option<String>,
    color: Option<Radiance>,
    temperature: Option<Kelvin>,
    intensity: Option<Amount>,
    lumens: Option<Amount>,
    watts: Option<Amount>,
    efficacy: Option<Amount>,
}

macro_rules! lamps {
    ($($name:ident [$($needed:tt)*] { $($field:ident: $type:ty),* })*) => {
        records! {$($name [$($needed)*] {
            name: String, group: String, $($field: $type,)* color: Radiance, temperature: Kelvin, intensity: Amount, lumens: Amount, watts: Amount, efficacy: Amount,
        })*}

        #[derive(Clone, PartialEq, Serialize, Deserialize)]
        pub enum Lamp {
            $($name(Valid<$name>),)*
        }

        impl Lamp {
            fn output(&self) -> Output {
                match self {$(
                    Self::$name(Valid($name { name, group, color, temperature, intensity, lumens, watts, efficacy, .. })) => Output {
                        name: name.clone(), group: group.clone(), color: *color, temperature: *temperature, intensity: *intensity, lumens: *lumens, watts: *watts, efficacy: *efficacy,
                    },
                )*}
            }

            fn with_output(mut self, output: Output) -> Self {
                match &mut self {$(
                    Self::$name(Valid(it)) => (it.name, it.group, it.color, it.intensity) = (output.name, output.group, output.color, output.intensity),
                )*}
                self
            }
        }

        $(impl Rules for $name {
            fn broken(&self) -> Option<String> {
                Lamp::$name(Valid(self.clone())).broken()
            }
        })*
    };
}

lamps! {
    Point [position: Position] {}
    Spot [position: Position] { direction: Direction, inner: Cone, outer: Cone, falloff: Falloff }
    Directional [] { direction: Direction, angle: Cone, visible: bool }
    Ies [file: Text, position: Position] { direction: Direction, across: Direction }
    Rectangle [position: Position] { direction: Direction, across: Direction, size: [Length; 2], spread: Spread, visible: bool }
    Disc [position: Position] { direction: Direction, radius: Length, spread: Spread, visible: bool }
    Sphere [position: Position] { radius: Length, spread: Spread, visible: bool }
}

fn cone(spot: &Spot) -> [f32; 2] {
    [
        spot.inner.map_or(0.0, f32::from),
        spot.outer.map_or(45.0, f32::from),
    ]
}

impl Lamp {
    fn broken(&self) -> Option<String> {
        let Output {
            intensity,
            lumens,
            watts,
            efficacy,
            ..
        } = self.output();
        let cause = match self {
            Self::Spot(spot) if cone(spot)[1] == 0.0 || cone(spot)[0] > cone(spot)[1] => {
                let [inner, outer] = cone(spot);
                return Some(format!(
                    "expected `outer` above 0 and no less than `inner`, but found {outer} and {inner}"
                ));
            }
            Self::Directional(_) if lumens.or(watts).is_some() => {
                "expected a directional light's `intensity`, in lux, and no `lumens` or `watts`"
            }
            _ if [intensity, lumens, watts].iter().flatten().count() > 1 => {
                "expected one of `intensity`, `lumens` and `watts`, but found more"
            }
            _ if efficacy.is_some() && watts.is_none() => "expected `efficacy` only beside `watts`",
            _ => return None,
        };
        Some(cause.into())
    }

    pub fn read(&self, offset: DVec3, source: &SourceText, context: &ReadContext) -> Result<Light> {
        let or_down = |direction: Option<Direction>| direction.map_or(Vec3::NEG_Y, Vec3::from);
        let or_right = |across: Option<Direction>| across.map_or(Vec3::X, Vec3::from);
        let plain = |kind| Light::new(kind, Vec3::ONE);
        let area = |kind, spread: Option<Spread>, visible: Option<bool>| Light {
            spread: spread.map_or(180.0, f32::from),
            visible: visible.unwrap_or(true),
            ..plain(kind)
        };
        let light = match self {
            Self::Point(it) => plain(LightKind::Point {
                position: it.position.less(offset),
            }),
            Self::Spot(it) => {
                let ([inner, outer], position) = (cone(it), it.position.less(offset));
                Light {
                    falloff: it.falloff.unwrap_or_default(),
                    ..plain(LightKind::Spot {
                        position,
                        direction: or_down(it.direction),
                        inner,
                        outer,
                    })
                }
            }
            Self::Directional(it) => Light {
                angle: it.angle.map_or(0.0, f32::from),
                ..area(
                    LightKind::Directional {
                        direction: or_down(it.direction),
                    },
                    None,
                    it.visible,
                )
            },
            Self::Ies(it) => {
                let profile = ies::read(&source.resolve(&it.file), context)
                    .map_err(|e| source.at(&it.file, e))?;
                let (position, direction, across) = (
                    it.position.less(offset),
                    or_down(it.direction),
                    or_right(it.across),
                );
                Light {
                    profile: Some(profile.into()),
                    ..plain(LightKind::Photometric {
                        position,
                        direction,
                        across,
                    })
                }
            }
            Self::Rectangle(it) => {
                let (position, direction, across) = (
                    it.position.less(offset),
                    or_down(it.direction),
                    or_right(it.across),
                );
                let size = it.size.map_or(Vec2::ONE, |it| it.map(f32::from).into());
                area(
                    LightKind::Rectangle {
                        position,
                        direction,
                        across,
                        size,
                    },
                    it.spread,
                    it.visible,
                )
            }
            Self::Disc(it) => {
                let (position, radius) =
                    (it.position.less(offset), it.radius.map_or(0.5, f32::from));
                area(
                    LightKind::Disc {
                        position,
                        direction: or_down(it.direction),
                        radius,
                    },
                    it.spread,
                    it.visible,
                )
            }
            Self::Sphere(it) => {
                let (position, radius) =
                    (it.position.less(offset), it.radius.map_or(0.5, f32::from));
                area(
                    LightKind::Sphere { position, radius },
                    it.spread,
                    it.visible,
                )
            }
        };
        let output = self.output();
        let color = output.color.map_or(Vec3::ONE, Vec3::from)
            * output
                .temperature
                .map_or(Vec3::ONE, |it| black_body_tint(it.0));
        let of_watts = |watts: Amount| watts.0 * output.efficacy.map_or(PEAK_EFFICACY, f32::from);
        let intensity = match output
            .lumens
            .map(f32::from)
            .or(output.watts.map(of_watts))
            .zip(light.lumens_per_intensity())
        {
            Some((wanted, each)) if each * luminance(color) > 0.0 => {
                wanted / (each * luminance(color))
            }
            _ => output.intensity.map_or(1.0, f32::from),
        };
        Ok(Light {
            name: output.name.unwrap_or("lamp".into()),
            group: output.group,
            intensity: color * intensity,
            ..light
        })
    }

    /// `name_of` names the file of its profile.
    pub fn write(
        light: &Light,
        offset: DVec3,
        name_of: &mut dyn FnMut(&Profile) -> Result<Text>,
    ) -> Result<Self> {
        let position = Position::of(light.kind.position().unwrap_or_default(), offset);
        let [direction, across] = light.kind.axes().map(|it| Some(Direction(it)));
        let (spread, visible) = (
            (light.spread < 180.0).then_some(Spread(light.spread)),
            (!light.visible).then_some(false),
        );
        let lamp = match (light.kind, &light.profile) {
            (LightKind::Photometric { .. }, Some(profile)) => Self::Ies(Valid(Ies {
                file: name_of(profile)?,
                position,
                direction,
                across,
                ..Ies::default()
            })),
            (LightKind::Point { .. } | LightKind::Photometric { .. }, _) => {
                Self::Point(Valid(Point {
                    position,
                    ..Point::default()
                }))
            }
            (LightKind::Spot { inner, outer, .. }, _) => Self::Spot(Valid(Spot {
                position,
                direction,
                inner: Some(inner.min(outer).into()),
                outer: Some(outer.into()),
                falloff: Some(light.falloff).filter(|it| *it != Default::default()),
                ..Spot::default()
            })),
            (LightKind::Directional { .. }, _) => {
                let angle = (light.angle > 0.0).then_some(Cone(light.angle));
                Self::Directional(Valid(Directional {
                    direction,
                    angle,
                    visible,
                    ..Directional::default()
                }))
            }
            (kind, _) if kind.area() == 0.0 => bail!("the light {:?} has no size", light.name),
            (LightKind::Rectangle { size, .. }, _) => {
                let size = Some(size.to_array().map(Length));
                Self::Rectangle(Valid(Rectangle {
                    position,
                    direction,
                    across,
                    size,
                    spread,
                    visible,
                    ..Rectangle::default()
                }))
            }
            (LightKind::Disc { radius, .. }, _) => Self::Disc(Valid(Disc {
                position,
                direction,
                radius: Some(Length(radius)),
                spread,
                visible,
                ..Disc::default()
            })),
            (LightKind::Sphere { radius, .. }, _) => Self::Sphere(Valid(Sphere {
                position,
                radius: Some(Length(radius)),
                spread,
                visible,
                ..Sphere::default()
            })),
        };
        let is_white = light.intensity == Vec3::splat(light.intensity.x);
        Ok(lamp.with_output(Output {
            group: light.group.clone(),
            name: Some(light.name.clone()),
            color: (!is_white).then(|| light.intensity.into()),
            intensity: is_white.then(|| light.intensity.x.into()),
            ..Output::default()
        }))
    }
}
