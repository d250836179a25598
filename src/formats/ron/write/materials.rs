//! Saving materials: each as the fewest changes to a preset or to a model's material.

use super::Original;
use super::paths::Paths;
use crate::formats::ron::Text;
use crate::formats::ron::fields::{Describe, Fields};
use crate::formats::ron::grid::GridReference;
use crate::formats::ron::map::Map;
use crate::formats::ron::material::{Material as Written, from_preset};
use crate::scene::error::{Result, fault};
use crate::scene::parameter::Usage;
use crate::scene::{Grid, MaterialId, Scene, Texture, make_unique};
use std::collections::HashMap;

/// Its lists are in the order of the edited scene's materials.
pub struct Materials<'a> {
    loaded: &'a Original<'a>,
    edited: &'a Scene,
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
        let mut names: Vec<_> = edited.materials().iter().map(|m| m.name.clone()).collect();
        make_unique(names.iter_mut(), "material");
        let old = loaded.scene.materials();
        let places: HashMap<_, _> = old.iter().enumerate().map(|(i, m)| (&m.name, i)).collect();
        let compare = |(name, new): (&String, &MaterialId)| {
            let is_same = |i: usize| loaded.scene.inline(old.ids()[i]) == edited.inline(*new);
            places.get(name).map(|&i| (i, is_same(i)))
        };
        let before: Vec<_> = names
            .iter()
            .zip(edited.materials().ids())
            .map(compare)
            .collect();
        let written = loaded
            .origin
            .file
            .as_ref()
            .and_then(|file| file.materials.as_ref());
        let written = written.map_or(&[][..], |all| &all.0);
        Self {
            loaded,
            edited,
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
    pub fn name(&mut self, id: MaterialId) -> Text {
        let index = position(self.edited, id);
        self.is_listed[index] = true;
        self.names[index].as_str().into()
    }

    /// Whether an object that had the loaded material `old` still has it.
    pub fn is_same(&self, id: MaterialId, old: MaterialId) -> bool {
        let before = self.before[position(self.edited, id)];
        before.is_some_and(|(before, _)| before == position(self.loaded.scene, old))
    }

    /// Whether what gave an object the material `old` gives it this one in the new file too.
    pub fn follows(&self, id: MaterialId, old: MaterialId) -> bool {
        let (index, before) = (position(self.edited, id), position(self.loaded.scene, old));
        match before < self.written.len() {
            true => self.is_same(id, old),
            false => self.before[index] == Some((before, true)) && !self.is_listed[index],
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
        let wanted = &self.edited.inline(self.edited.materials().ids()[index]);
        let (name, origin) = (&self.names[index], &self.loaded.origin);
        let texture = |texture: &Texture, usage: Usage| {
            let picture = &origin.cache.source_of(&texture.image)?;
            let file = picture
                .file
                .as_ref()
                .map(|file| paths.to(file))
                .transpose()
                .ok()?;
            Some(Map::write(texture, usage, picture, file))
        };
        let grid =
            |grid: &Grid| GridReference::of(grid, paths.to(&grid.source.as_ref()?.file).ok()?);
        let describe = Describe {
            texture: &texture,
            grid: &grid,
        };
        let presets = from_preset(wanted, describe);
        let imported = origin.models.iter().flat_map(|model| {
            model.materials.iter().filter_map(|start| {
                let (mut fields, count) = Fields::between(start, wanted, describe)?;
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
        let unnamed = || fault!("material {name:?} has a texture or a grid that came from no file");
        best.map(|(_, written)| written).ok_or_else(unnamed)
    }
}

fn position(scene: &Scene, id: MaterialId) -> usize {
    scene
        .materials()
        .position(id)
        .expect("an instance's material is in its scene")
}
