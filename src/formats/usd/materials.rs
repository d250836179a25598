//! The materials of a stage, each read once, and their copies in the colours of primvars.

use super::assets::Assets;
use super::mesh::{Primvars, interpolation};
use super::preview_surface::Reader;
use super::values::{Values, vectors};
use crate::formats::common::context::ReadContext;
use crate::scene::{InlineMaterial, Result};
use glam::Vec3;
use openusd::sdf;
use std::collections::HashMap;
use std::path::Path;

/// A material, a colour that replaces its own, and whether it is double-sided.
type Key = (Option<sdf::Path>, Option<[u32; 3]>, bool);

pub struct Materials<'a> {
    assets: &'a Assets,
    path: &'a Path,
    context: &'a ReadContext,
    /// `None` is for prims without one.
    read: HashMap<Option<sdf::Path>, (InlineMaterial, Primvars)>,
    indices: HashMap<Key, usize>,
    pub all: Vec<InlineMaterial>,
}

/// A primvar's colour, if it has one for the whole prim.
pub fn constant_color(prim: &Values, name: &str) -> Result<Option<Vec3>> {
    let attribute = &format!("primvars:{name}");
    let numbers = prim.numbers(attribute)?;
    if numbers.is_empty() || interpolation(prim, attribute)? != "constant" {
        return Ok(None);
    }
    let index = prim
        .indices(&format!("{attribute}:indices"))?
        .first()
        .copied();
    Ok(vectors(&numbers)
        .nth(index.unwrap_or(0) as usize)
        .map(|it| it.as_vec3()))
}

impl<'a> Materials<'a> {
    pub fn new(assets: &'a Assets, path: &'a Path, context: &'a ReadContext) -> Self {
        let (read, indices, all) = Default::default();
        Self {
            assets,
            path,
            context,
            read,
            indices,
            all,
        }
    }

    pub fn add(&mut self, material: InlineMaterial) -> usize {
        self.all.push(material);
        self.all.len() - 1
    }

    /// The material of a prim, and the primvars that its mesh must have. `inherited` is the display colour from above.
    pub fn of(
        &mut self,
        prim: &Values,
        bound: Option<&sdf::Path>,
        inherited: Option<Vec3>,
    ) -> Result<(usize, Primvars)> {
        let key = bound.cloned();
        if !self.read.contains_key(&key) {
            let read = self.read(bound.map(|it| prim.at(it)))?;
            self.read.insert(key.clone(), read);
        }
        let (material, primvars) = &self.read[&key];
        let (mut primvars, mut color) = (primvars.clone(), None);
        if let Some(name) = primvars.color.take() {
            color = constant_color(prim, &name)?;
            if color.is_none() && prim.has(&format!("primvars:{name}"))? {
                (color, primvars.color) = (Some(Vec3::ONE), Some(name));
            } else if name == "displayColor" {
                color = color.or(inherited);
            }
        }
        let double_sided = prim.number("doubleSided", 0.0)? != 0.0;
        let bits = color.map(|it| it.to_array().map(f32::to_bits));
        let index = self
            .indices
            .entry((key, bits, double_sided))
            .or_insert_with(|| {
                let base_color = color.map_or(material.base_color.clone(), Into::into);
                self.all.push(InlineMaterial {
                    base_color,
                    double_sided,
                    ..material.clone()
                });
                self.all.len() - 1
            });
        Ok((*index, primvars))
    }

    fn read(&self, material: Option<Values>) -> Result<(InlineMaterial, Primvars)> {
        let Self {
            assets,
            path,
            context,
            ..
        } = *self;
        let mut reader = Reader {
            assets,
            path,
            context,
            primvars: Primvars::default(),
        };
        if let Some(prim) = material {
            let name = prim.prim.path();
            if prim.kind()?.is_empty() {
                context.warn(
                    path,
                    format!("the material {name} is missing; the display colour stands in"),
                );
            } else if let Some(material) = reader.material(&prim).map_err(|e| e.about(name))? {
                return Ok((material, reader.primvars));
            }
        }
        let plain = InlineMaterial {
            name: "default".into(),
            ..InlineMaterial::default()
        };
        Ok((
            plain,
            Primvars {
                color: Some("displayColor".into()),
                ..Primvars::default()
            },
        ))
    }
}
