//! Saving materials: each as the fewest changes to a preset or to a model's material.

use super::Original;
use super::paths::Paths;
use crate::formats::common::model::make_unique;
use crate::formats::ron::Text;
use crate::formats::ron::map::{Map, Role};
use crate::formats::ron::material::{Fields, Material as Written, PRESETS};
use crate::scene::error::{Result, fault};
use crate::scene::{Material, Scene, Texture};
use std::collections::HashMap;

/// Indices are those of the edited scene.
pub struct Materials<'a> {
    loaded: &'a Original<'a>,
    edited: &'a [Material],
    names: Vec<String>,
    /// The loaded material of the same name, and whether it is still the same.
    before: Vec<Option<(usize, bool)>>,
    /// Whether the file must define it.
    is_listed: Vec<bool>,
    /// The scene file's own, which come first among the loaded ones.
    written: &'a [(Text, Written)],
}

impl<'a> Materials<'a> {
    pub fn new(loaded: &'a Original, edited: &'a Scene) -> Self {
        let mut names: Vec<_> = edited.materials.iter().map(|m| m.name.clone()).collect();
        make_unique(names.iter_mut(), "material");
        let old = &loaded.scene.materials;
        let places: HashMap<_, _> = old.iter().enumerate().map(|(i, m)| (&m.name, i)).collect();
        let compare =
            |(name, new): (&String, &Material)| places.get(name).map(|&i| (i, old[i] == *new));
        let before: Vec<_> = names.iter().zip(&edited.materials).map(compare).collect();
        let written = loaded
            .origin
            .file
            .as_ref()
            .and_then(|file| file.materials.as_ref());
        let written = written.map_or(&[][..], |all| &all.0);
        Self {
            loaded,
            edited: &edited.materials,
            is_listed: before
                .iter()
                .map(|b| b.is_some_and(|(i, _)| i < written.len()))
                .collect(),
            names,
            before,
            written,
        }
    }

    /// The name of a material, which the file will then define.
    pub fn name(&mut self, index: usize) -> Text {
        self.is_listed[index] = true;
        self.names[index].as_str().into()
    }

    /// Whether an object that had the loaded material `old` still has it.
    pub fn is_same(&self, index: usize, old: usize) -> bool {
        self.before[index].is_some_and(|(before, _)| before == old)
    }

    /// Whether what gave an object the material `old` gives it this one in the new file too.
    pub fn follows(&self, index: usize, old: usize) -> bool {
        match old < self.written.len() {
            true => self.is_same(index, old),
            false => self.before[index] == Some((old, true)) && !self.is_listed[index],
        }
    }

    pub fn describe(&self, paths: &Paths) -> Result<Vec<(Text, Written)>> {
        let entry = |index: usize| {
            let written = match self.before[index] {
                Some((old, true)) if old < self.written.len() => {
                    let mut written = self.written[old].1.clone();
                    written.files().try_for_each(|file| paths.rebase(file))?;
                    written
                }
                _ => self.shortest(index, paths)?,
            };
            Ok((self.names[index].as_str().into(), written))
        };
        (0..self.names.len())
            .filter(|&i| self.is_listed[i])
            .map(entry)
            .collect()
    }

    fn shortest(&self, index: usize, paths: &Paths) -> Result<Written> {
        let (wanted, name, origin) = (&self.edited[index], &self.names[index], &self.loaded.origin);
        let describe = |texture: &Texture, role: Role| {
            let (picture, _) = origin
                .images
                .iter()
                .find(|(_, image)| *image == texture.image)?;
            let file = picture
                .file
                .as_ref()
                .map(|file| paths.to(file))
                .transpose()
                .ok()?;
            Some(Map::write(texture, role, picture, file))
        };
        let presets = PRESETS.iter().filter_map(|preset| {
            let start = preset(Fields::default())
                .start(wanted.base_color.texture.is_some())
                .0;
            let (fields, count) = Fields::between(&start, wanted, &describe)?;
            Some((2 * count, preset(fields)))
        });
        let imported = origin.models.iter().flat_map(|model| {
            model.materials.iter().filter_map(|start| {
                let (mut fields, count) = Fields::between(start, wanted, &describe)?;
                fields.file = Some(paths.to(&model.path).ok()?);
                fields.name = (start.name != *name).then(|| start.name.as_str().into());
                fields.variant = model.choices.variant.clone();
                // Its namesake is preferred, since it then follows later changes to the model.
                let cost = if start.name == *name {
                    0
                } else {
                    2 * count + 3
                };
                Some((cost, Written::Imported(fields)))
            })
        });
        let best = imported.chain(presets).min_by_key(|(cost, _)| *cost);
        let unnamed = || fault!("material {name:?} has a texture that came from no file");
        best.map(|(_, written)| written).ok_or_else(unnamed)
    }
}
