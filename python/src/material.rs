//! A material's parameters, under the names and in the units of a scene file.

use crate::errors::value_error;
use crate::fields::{Any, Convert, Fields, Keywords, by_name, fields, named};
use claro::formats::ron::{self, material::Material as Preset};
use claro::glam::Vec3;
use claro::scene::parameter::{Parameter, Range, Value};
use claro::{Alpha, Bsdf, Material, TextureId};
use pyo3::prelude::*;

named!(
    Bsdf,
    &[
        ("principled", Bsdf::Principled),
        ("conductor", Bsdf::Conductor),
        ("dielectric", Bsdf::Dielectric),
        ("coated_diffuse", Bsdf::CoatedDiffuse),
        ("hair", Bsdf::Hair),
        ("null", Bsdf::Null),
    ]
);

/// "opaque", "blend", or the cutoff of a mask.
impl Convert for Alpha {
    fn read(value: &Any) -> PyResult<Self> {
        match value.extract::<&str>() {
            Ok(name) => by_name(
                "name",
                name,
                &[("opaque", Self::Opaque), ("blend", Self::Blend)],
            ),
            Err(_) => f32::read(value).map(|cutoff| Self::Mask { cutoff }),
        }
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match self {
            Self::Mask { cutoff } => cutoff.write(py),
            Self::Blend => "blend".to_owned().write(py),
            _ => "opaque".to_owned().write(py),
        }
    }
}

type Start = fn(ron::fields::Fields) -> Preset;

const PRESETS: &[(&str, Start)] = &[
    ("diffuse", Preset::Diffuse),
    ("plastic", Preset::Plastic),
    ("metal", Preset::Metal),
    ("glass", Preset::Glass),
    ("conductor", Preset::Conductor),
    ("dielectric", Preset::Dielectric),
    ("coated_diffuse", Preset::CoatedDiffuse),
    ("light", Preset::Light),
    ("shadow_catcher", Preset::ShadowCatcher),
    ("volume", Preset::Volume),
    ("hair", Preset::Hair),
    ("skin", Preset::Skin),
    ("marble", Preset::Marble),
    ("wax", Preset::Wax),
    ("milk", Preset::Milk),
];

/// One that these keywords give a colour map starts white.
pub fn of_kind(kind: &str, keywords: Option<&Keywords>) -> PyResult<Material> {
    let map = keywords
        .map(|it| it.get_item("color_map"))
        .transpose()?
        .flatten();
    let preset = by_name("kind of material", kind, PRESETS)?(Default::default());
    let (start, _) = preset.start(map.is_some_and(|it| !it.is_none()));
    start.map_textures(&mut |_| Err(value_error("a preset has a texture")))
}

struct Row(&'static Parameter, Value);

impl crate::fields::Field for Row {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match self.1 {
            Value::Float(it) if self.0.range == Range::Angle => it.to_degrees().write(py),
            Value::Float(it) => it.write(py),
            Value::Rgb(it) => it.write(py),
            Value::Bool(it) => it.write(py),
            Value::Alpha(it) => it.write(py),
            Value::Bsdf(it) => it.write(py),
        }
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        let checked = |x: f32| match self.0.range.refusal(x) {
            Some(expected) => Err(value_error(format!("expected {expected}, but got {x}"))),
            None if self.0.range == Range::Angle => Ok(x.to_radians()),
            None => Ok(x),
        };
        self.1 = match self.1 {
            Value::Float(_) => Value::Float(checked(f32::read(value)?)?),
            Value::Rgb(_) => {
                let Vec3 { x, y, z } = Vec3::read(value)?;
                Value::Rgb(Vec3::new(checked(x)?, checked(y)?, checked(z)?))
            }
            Value::Bool(_) => Value::Bool(bool::read(value)?),
            Value::Alpha(_) => Value::Alpha(Alpha::read(value)?),
            Value::Bsdf(_) => Value::Bsdf(Bsdf::read(value)?),
        };
        Ok(())
    }
}

/// `M` stands for a texture in Python.
pub fn with_fields<M: crate::fields::Field + Into<Option<TextureId>>, T>(
    material: &mut Material,
    map: impl Fn(Option<TextureId>) -> M,
    work: impl FnOnce(Fields) -> PyResult<T>,
) -> PyResult<T> {
    let is_clear = |it: &Material| it.opacity.factor < 1.0 || it.opacity.texture.is_some();
    let was_clear = is_clear(material);
    let row = |(parameter, field): (_, &dyn claro::scene::parameter::Field<_>)| {
        (
            Row(parameter, field.value()),
            field.texture().map(|it| map(*it)),
        )
    };
    let mut rows: Vec<_> = material.fields().map(row).collect();
    let mut all = fields!(
        material; name;
        ("density_grid", &mut material.grids.density), ("albedo_grid", &mut material.grids.albedo), ("emission_grid", &mut material.grids.emission)
    );
    for (row, map) in &mut rows {
        let [key, map_key] = row.0.keys;
        all.0.push((key, row));
        all.0.extend(map.as_mut().map(|it| (map_key, it as _)));
    }
    let done = work(all)?;
    for ((_, field), (row, map)) in material.fields_mut().zip(rows) {
        field.set_value(row.1);
        field.set_texture(map.and_then(Into::into));
    }
    if is_clear(material) && !was_clear && material.alpha == Alpha::Opaque {
        material.alpha = Alpha::Blend;
    }
    Ok(done)
}
