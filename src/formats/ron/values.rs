//! The small values of a scene file. Each is checked as it is parsed, so an error has its place.

use crate::formats::common::limits::MAGNITUDE;
use crate::scene::color::linear;
use glam::{DVec3, Vec3};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;

/// Declares a type that holds a `$inner` which passes a test, and is read and written as `$form`.
macro_rules! checked {
    ($inner:ty, $form:ty: $($name:ident, $expected:literal, $test:expr;)*) => {$(
        #[derive(Clone, Copy, Default, PartialEq)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value: $inner = <$form>::deserialize(deserializer)?.into();
                let test: fn($inner) -> bool = $test;
                let wrong = || de::Error::custom(format!("expected {}, but found {value}", $expected));
                test(value).then_some(Self(value)).ok_or_else(wrong)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$form>::from(self.0).serialize(serializer)
            }
        }

        impl From<$inner> for $name {
            fn from(value: $inner) -> Self {
                Self(value)
            }
        }

        impl From<$name> for $inner {
            fn from(value: $name) -> Self {
                value.0
            }
        }
    )*};
}

checked! { f32, f32:
    Number, "a finite number within ±1e12", |x| x.abs() <= MAGNITUDE;
    Amount, "a number from 0 to 1e12", |x| (0.0..=MAGNITUDE).contains(&x);
    Length, "a number above 0, up to 1e12", |x| x > 0.0 && x <= MAGNITUDE;
    Fov, "degrees above 0 and below 180", |x| x > 0.0 && x < 180.0;
    Acute, "degrees from 0 to 90", |x| (0.0..=90.0).contains(&x);
    Cone, "degrees from 0 to 180", |x| (0.0..=180.0).contains(&x);
    Spread, "degrees from 1 to 180", |x| (1.0..=180.0).contains(&x);
    Fisheye, "degrees above 0, up to 360", |x| x > 0.0 && x <= 360.0;
    Kelvin, "1,000 to 15,000 kelvin", |x| (1000.0..=15000.0).contains(&x);
    Stops, "stops from -64 to 64", |x| x.abs() <= 64.0;
    Share, "a number from 0 to 1", |x| (0.0..=1.0).contains(&x);
    Noise, "a relative error from 0.00001 to 1", |x| (0.00001..=1.0).contains(&x);
    Turbidity, "a turbidity from 1 to 10", |x| (1.0..=10.0).contains(&x);
}

checked! { u32, u32:
    Version, "version 1, the only one that this release of claro reads", |x| x == 1;
    Segments, "3 to 4096 segments", |x| (3..=4096).contains(&x);
    Rounds, "0 to 6 rounds of smoothing", |x| x <= 6;
    Pixels, "1 to 65535 pixels", |x| (1..=0xffff).contains(&x);
    Samples, "at least 1 sample", |x| x > 0;
    Bounces, "0 to 1024 bounces", |x| x <= crate::scene::RenderDefaults::MOST_BOUNCES;
    Blades, "3 to 64 blades, or 0 for a round aperture", |x| x == 0 || (3..=64).contains(&x);
    UvSet, "UV set 0 or 1", |x| x <= 1;
}

fn within(v: Vec3, least: f32, most: f32) -> bool {
    v.cmpge(Vec3::splat(least)).all() && v.cmple(Vec3::splat(most)).all()
}

checked! { Vec3, Triple<XYZ>:
    Vector, "finite numbers within ±1e12", |v| within(v, -MAGNITUDE, MAGNITUDE);
    Direction, "a finite direction that is not zero", |v| within(v, -MAGNITUDE, MAGNITUDE) && v.try_normalize().is_some();
}

checked! { DVec3, Triple<XYZ>:
    Position, "finite numbers within ±1e12", |v| within(v.as_vec3(), -MAGNITUDE, MAGNITUDE);
}

impl Position {
    /// A point of a scene with this offset, with no more digits than it has.
    pub fn of(point: Vec3, offset: DVec3) -> Self {
        Self(offset + shortest(point))
    }

    /// The reverse.
    pub fn less(self, offset: DVec3) -> Vec3 {
        (self.0 - offset).as_vec3()
    }
}

/// The doubles that print as these floats do.
pub fn shortest(floats: Vec3) -> DVec3 {
    floats
        .to_array()
        .map(|x| x.to_string().parse().unwrap_or(f64::NAN))
        .into()
}

checked! { Vec3, Triple<SIZE>:
    Size, "finite numbers within ±1e12", |v| within(v, -MAGNITUDE, MAGNITUDE);
}

checked! { Vec3, Triple<RGB>:
    Reflectance, "a colour with each number from 0 to 1", |v| within(v, 0.0, 1.0);
    Radiance, "a colour with each number from 0 to 1e12", |v| within(v, 0.0, MAGNITUDE);
}

const XYZ: usize = 0;
const SIZE: usize = 1;
const RGB: usize = 2;
const FORMS: [&str; 3] = [
    "(x, y, z)",
    "a number or (x, y, z)",
    "a number, (r, g, b) or \"#rrggbb\"",
];

/// Three numbers, in the ways that `FORMS[FORM]` lists.
struct Triple<const FORM: usize>(DVec3);

impl From<DVec3> for Triple<XYZ> {
    fn from(value: DVec3) -> Self {
        Self(value)
    }
}

impl From<Triple<XYZ>> for DVec3 {
    fn from(value: Triple<XYZ>) -> Self {
        value.0
    }
}

impl<const FORM: usize> From<Vec3> for Triple<FORM> {
    fn from(value: Vec3) -> Self {
        Self(shortest(value))
    }
}

impl<const FORM: usize> From<Triple<FORM>> for Vec3 {
    fn from(value: Triple<FORM>) -> Self {
        value.0.as_vec3()
    }
}

impl<const FORM: usize> Serialize for Triple<FORM> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match FORM != XYZ && self.0 == DVec3::splat(self.0.x) {
            true => self.0.x.serialize(serializer),
            false => self.0.to_array().serialize(serializer),
        }
    }
}

impl<'de, const FORM: usize> Deserialize<'de> for Triple<FORM> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(DVec3::ZERO))
    }
}

impl<'de, const FORM: usize> Visitor<'de> for Triple<FORM> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(FORMS[FORM])
    }

    fn visit_f64<E: de::Error>(self, x: f64) -> Result<Self, E> {
        match FORM {
            XYZ => Err(E::invalid_type(de::Unexpected::Other("one number"), &self)),
            _ => Ok(Self(DVec3::splat(x))),
        }
    }

    fn visit_i64<E: de::Error>(self, x: i64) -> Result<Self, E> {
        self.visit_f64(x as f64)
    }

    fn visit_u64<E: de::Error>(self, x: u64) -> Result<Self, E> {
        self.visit_f64(x as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let digits = text
            .strip_prefix('#')
            .filter(|digits| FORM == RGB && digits.len() == 6);
        let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = code
            .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?
            .to_be_bytes();
        Ok(Self(
            rgb.map(|byte| linear(f32::from(byte) / 255.0).into())
                .into(),
        ))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Self, A::Error> {
        match Vec::<f64>::deserialize(de::value::SeqAccessDeserializer::new(seq))?[..] {
            [x, y, z] => Ok(Self(DVec3::new(x, y, z))),
            ref other => Err(de::Error::invalid_length(other.len(), &self)),
        }
    }
}

/// A name or a path, which remembers where it was written, for errors that are found later.
#[derive(Clone, Default)]
pub struct Text {
    pub text: String,
    /// The address of its first letter in the file's text, unless it held an escape.
    pub address: Option<usize>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            address: None,
        }
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(text.into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self, E> {
        Ok(Self {
            text: text.into(),
            address: Some(text.as_ptr().addr()),
        })
    }
}

/// A map from names, in the order of the file. A name that comes twice is a mistake.
#[derive(Clone, PartialEq)]
pub struct Named<T>(pub Vec<(Text, T)>);

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Named<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("{ \"name\": ..., ... }")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
                let (mut entries, mut seen) = (Vec::new(), HashSet::new());
                while let Some(name) = map.next_key::<Text>()? {
                    if !seen.insert(name.text.clone()) {
                        return Err(de::Error::custom(format!(
                            "{:?} is given twice; expected a new name",
                            name.text
                        )));
                    }
                    entries.push((name, map.next_value()?));
                }
                Ok(Named(entries))
            }
        }
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// A record whose fields must agree with each other.
pub trait Rules {
    /// What was expected, if they do not.
    fn broken(&self) -> Option<String>;
}

/// A record that keeps its [`Rules`].
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Valid<T>(pub T);

impl<T> std::ops::Deref for Valid<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Deserialize<'de> + Rules> Deserialize<'de> for Valid<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = T::deserialize(deserializer)?;
        record
            .broken()
            .map_or(Ok(Self(record)), |cause| Err(de::Error::custom(cause)))
    }
}
