//! The settings of a material in a scene file. Their keys and ranges are the table's in `scene/material.rs`.

use super::SourceText;
use super::grid::{self, GridReference};
use super::map::Map;
use super::material::{Material, from_preset};
use super::read::Assembly;
use super::values::{Amount, Number, Radiance, Reflectance, Size, Text};
use crate::scene::parameter::{Field, Parameter, Range, Usage, Value};
use crate::scene::{self, Grid, InlineMaterial, Texture};
use serde::de::{self, MapAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Clone, Default, PartialEq)]
pub struct Fields {
    pub file: Option<Text>,
    pub name: Option<Text>,
    pub variant: Option<String>,
    pub strength: Option<Amount>,
    /// By their keys. Angles are in degrees.
    pub values: BTreeMap<&'static str, Value>,
    pub maps: BTreeMap<&'static str, Map>,
    pub grids: [Option<GridReference>; 3],
    /// `Some(None)` takes an imported material's away.
    pub second: Option<Option<Box<Material>>>,
}

/// Names a texture or a grid in a scene file, if it can.
#[derive(Clone, Copy)]
pub struct Describe<'a> {
    pub texture: &'a dyn Fn(&Texture, Usage) -> Option<Map>,
    pub grid: &'a dyn Fn(&Grid) -> Option<GridReference>,
}

/// Every key, in the order of writing. A normal map's factor is its own `strength`.
static KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let any = InlineMaterial::default();
    let values = any.fields().filter(|(it, _)| it.usage != Usage::Normal);
    let maps = any.fields().filter(|(_, field)| field.texture().is_some());
    let keys = values
        .map(|(it, _)| it.keys[0])
        .chain(maps.map(|(it, _)| it.keys[1]));
    ["file", "name", "variant", "strength"]
        .into_iter()
        .chain(keys)
        .chain(grid::KEYS)
        .chain(["second"])
        .collect()
});

#[derive(Serialize, Deserialize)]
enum Alpha {
    Opaque,
    Mask(Amount),
    Blend,
}

fn with_angle(parameter: &Parameter, value: Value, convert: fn(f32) -> f32) -> Value {
    match (parameter.range, value) {
        (Range::Angle, Value::Float(angle)) => Value::Float(convert(angle)),
        _ => value,
    }
}

impl Fields {
    pub fn apply(
        &self,
        material: &mut InlineMaterial,
        source: &SourceText,
        assembly: &mut Assembly,
    ) -> scene::Result<()> {
        for (parameter, field) in material.fields_mut() {
            if let Some(&value) = self.values.get(parameter.keys[0]) {
                field.set_value(with_angle(parameter, value, f32::to_radians));
            }
            if let Some(map) = self.maps.get(parameter.keys[1]) {
                field.set_texture(map.read(parameter.usage, source, assembly)?);
                if parameter.usage == Usage::Normal {
                    field.set_value(Value::Float(map.0.strength.map_or(1.0, f32::from)));
                }
            }
        }
        grid::apply(&self.grids, &mut material.grids, source, assembly)
    }

    pub fn files(&mut self) -> std::vec::IntoIter<&mut Text> {
        let maps = self.maps.values_mut().flat_map(|map| &mut map.0.file);
        let second = self.second.iter_mut().flatten().flat_map(|it| it.files());
        maps.chain(&mut self.file)
            .chain(self.grids.iter_mut().flatten().map(|it| &mut it.file))
            .chain(second)
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// The settings that turn `start` into `wanted`, and how many they are. `None` if `describe`
    /// cannot name one of the textures.
    pub fn between(
        start: &InlineMaterial,
        wanted: &InlineMaterial,
        describe: Describe,
    ) -> Option<(Self, usize)> {
        let mut fields = Self::default();
        for ((parameter, old), (_, new)) in start.fields().zip(wanted.fields()) {
            let (is_normal, is_changed) =
                (parameter.usage == Usage::Normal, old.value() != new.value());
            if is_changed && !is_normal {
                fields.values.insert(
                    parameter.keys[0],
                    with_angle(parameter, new.value(), f32::to_degrees),
                );
            }
            if old.texture() != new.texture() || (is_changed && is_normal) {
                let texture = new.texture().and_then(Option::as_ref);
                let mut map = texture.map_or(Some(Map::none()), |it| {
                    (describe.texture)(it, parameter.usage)
                })?;
                if let (true, Value::Float(scale)) = (is_normal, new.value()) {
                    map.0.strength = (scale != 1.0).then_some(Number(scale));
                }
                fields.maps.insert(parameter.keys[1], map);
            }
        }
        let pairs = start.grids.each().into_iter().zip(wanted.grids.each());
        for (written, (_, new)) in fields
            .grids
            .iter_mut()
            .zip(pairs)
            .filter(|(_, (old, new))| old != new)
        {
            *written = Some(
                new.as_ref()
                    .map_or(Some(GridReference::default()), describe.grid)?,
            );
        }
        if start.second != wanted.second {
            fields.second = Some(match &wanted.second {
                Some(second) => Some(Box::new(from_preset(second, describe)?.1)),
                None => None,
            });
        }
        let count = fields.values.len() + fields.maps.len() + fields.second.iter().count();
        if wanted.opacity != 1.0.into() && wanted.alpha == scene::Alpha::Opaque {
            fields.values.insert("alpha", Value::Alpha(wanted.alpha));
        }
        Some((fields, count))
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Fields", KEYS.len())?;
        let variant = self.variant.clone().map(Text::from);
        for (key, text) in [
            ("file", &self.file),
            ("name", &self.name),
            ("variant", &variant),
        ] {
            text.iter()
                .try_for_each(|it| out.serialize_field(key, it))?;
        }
        self.strength
            .iter()
            .try_for_each(|it| out.serialize_field("strength", it))?;
        for key in KEYS.iter() {
            match self.values.get(key) {
                Some(Value::Float(x)) => out.serialize_field(key, x),
                Some(Value::Rgb(rgb)) => out.serialize_field(key, &Radiance(*rgb)),
                Some(Value::Bool(on)) => out.serialize_field(key, on),
                Some(Value::Alpha(alpha)) => out.serialize_field(
                    key,
                    &match *alpha {
                        scene::Alpha::Opaque => Alpha::Opaque,
                        scene::Alpha::Mask { cutoff } => Alpha::Mask(Amount(cutoff)),
                        scene::Alpha::Blend => Alpha::Blend,
                    },
                ),
                Some(Value::Bsdf(bsdf)) => out.serialize_field(key, bsdf),
                None => self
                    .maps
                    .get(key)
                    .map_or(Ok(()), |map| out.serialize_field(key, map)),
            }?;
        }
        for (key, grid) in grid::KEYS.into_iter().zip(&self.grids) {
            grid.iter()
                .try_for_each(|it| out.serialize_field(key, it))?;
        }
        match &self.second {
            Some(Some(second)) => out.serialize_field("second", second)?,
            Some(none) => out.serialize_field("second", none)?,
            None => {}
        }
        out.end()
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Fields", &KEYS, Self::default())
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a material's settings")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier)]
        enum Key {
            Any(String),
        }
        let (any, mut seen) = (InlineMaterial::default(), Vec::new());
        while let Some(Key::Any(key)) = map.next_key()? {
            let known = KEYS.iter().find(|it| **it == key);
            let key = *known.ok_or_else(|| de::Error::unknown_field(&key, &KEYS))?;
            if seen.contains(&key) {
                return Err(de::Error::duplicate_field(key));
            }
            seen.push(key);
            match (key, any.fields().find(|(it, _)| it.keys[0] == key)) {
                ("file", _) => self.file = map.next_value()?,
                ("name", _) => self.name = map.next_value()?,
                ("variant", _) => self.variant = map.next_value()?,
                ("strength", _) => self.strength = map.next_value()?,
                ("second", _) => self.second = Some(map.next_value()?),
                _ if let Some(index) = grid::KEYS.iter().position(|it| *it == key) => {
                    self.grids[index] = map.next_value()?
                }
                (_, Some((it, field))) => self
                    .values
                    .extend(next_value(&mut map, it.range, field)?.map(|it| (key, it))),
                (_, None) => self
                    .maps
                    .extend(map.next_value::<Option<Map>>()?.map(|it| (key, it))),
            }
        }
        Ok(self)
    }
}

/// Reads a value of the same kind as this field's.
fn next_value<'de, A: MapAccess<'de>>(
    map: &mut A,
    range: Range,
    like: &dyn Field<Texture>,
) -> Result<Option<Value>, A::Error> {
    Ok(match like.value() {
        Value::Float(_) => {
            let number: Option<f32> = map.next_value()?;
            if let Some((x, expected)) = number.and_then(|x| Some((x, range.refusal(x)?))) {
                return Err(de::Error::custom(format!(
                    "expected {expected}, but found {x}"
                )));
            }
            number.map(Value::Float)
        }
        Value::Rgb(_) if range == Range::Unit => map
            .next_value::<Option<Reflectance>>()?
            .map(|it| Value::Rgb(it.0)),
        Value::Rgb(_) if range == Range::Any => {
            map.next_value::<Option<Size>>()?.map(|it| Value::Rgb(it.0))
        }
        Value::Rgb(_) => map
            .next_value::<Option<Radiance>>()?
            .map(|it| Value::Rgb(it.0)),
        Value::Bool(_) => map.next_value::<Option<bool>>()?.map(Value::Bool),
        Value::Bsdf(_) => map.next_value::<Option<_>>()?.map(Value::Bsdf),
        Value::Alpha(_) => map.next_value::<Option<Alpha>>()?.map(|it| {
            Value::Alpha(match it {
                Alpha::Opaque => scene::Alpha::Opaque,
                Alpha::Mask(Amount(cutoff)) => scene::Alpha::Mask { cutoff },
                Alpha::Blend => scene::Alpha::Blend,
            })
        }),
    })
}
