//! Edits of materials that bring textures: presets, maps and decals.

use super::Editor;
use crate::app::library::PresetId;
use crate::app::names::unused_name;
use crate::formats::ron::fields::Fields;
use crate::formats::ron::map::Map;
use crate::formats::ron::material::Material as Written;
use crate::scene::error::fault;
use crate::scene::parameter::Value;
use crate::scene::{
    Alpha, Bounds, InlineMaterial, InstanceId, Material, MaterialId, Result, Scene, Wrap,
};
use glam::Vec3;
use std::path::Path;

/// Takes the decals off the end of a material's chain.
pub fn split_decals<T>(material: &mut Material<T>) -> Vec<Material<T>> {
    match material.second.take_if(|it| it.is_decal()) {
        Some(mut first) => {
            let rest = split_decals(&mut first);
            [*first].into_iter().chain(rest).collect()
        }
        None => material
            .second
            .as_deref_mut()
            .map(split_decals)
            .unwrap_or_default(),
    }
}

pub fn join_decals<T>(material: &mut Material<T>, decals: Vec<Material<T>>) {
    let mut end = &mut material.second;
    for decal in decals {
        while let Some(next) = end {
            end = &mut next.second;
        }
        *end = Some(Box::new(decal));
    }
}

/// Adds a material under a name that no other has, and gives it to these instances.
fn assign(scene: &mut Scene, ids: &[InstanceId], mut material: InlineMaterial) -> Result<()> {
    material.name = unused_name(&material.name, |name| {
        scene.materials().iter().any(|it| it.name == name)
    });
    let id = scene.add_inline(&material)?;
    ids.iter()
        .try_for_each(|instance| scene.edit(*instance, |it| it.material = id))
}

fn radius_of(scene: &Scene, ids: impl Iterator<Item = InstanceId>) -> f32 {
    let each = ids
        .filter_map(|id| scene.get(id).ok())
        .map(|it| scene.extent_of(it));
    let half = 0.5 * each.fold(Bounds::EMPTY, Bounds::union).size().max_element();
    if half.is_normal() && half > 0.0 {
        half
    } else {
        1.0
    }
}

impl Editor {
    fn read_material(&self, name: &str, written: &Written) -> Result<InlineMaterial> {
        self.document
            .loaded()
            .ok_or_else(|| fault!("no scene is open"))?
            .read_material(name, written)
    }

    /// A material with one file for each of these maps.
    fn read_maps(&self, keys: &[&'static str], file: &Path) -> Result<InlineMaterial> {
        let text = file
            .to_str()
            .ok_or_else(|| fault!("the name {file:?} is not Unicode; rename it"))?;
        let maps = keys
            .iter()
            .map(|key| (*key, Map::named(text.into())))
            .collect();
        self.read_material(
            "",
            &Written::Plastic(Fields {
                maps,
                ..Fields::default()
            }),
        )
    }

    pub fn paint_selection(&mut self, preset: PresetId) {
        self.paint(&self.selection.ids().collect::<Vec<_>>(), preset);
    }

    /// The preset's lengths follow their size. A single part keeps its decals, and all keep the first one's rounded edges.
    pub(super) fn paint(&mut self, ids: &[InstanceId], preset: PresetId) {
        let (read, largest) = (
            self.read_material(&preset.get().name, &preset.get().material),
            self.subject_radius(),
        );
        self.step(|scene| {
            let (mut material, radius) =
                (read?, radius_of(scene, ids.iter().copied()).min(largest));
            let mut old = scene.inline(
                scene
                    .get(*ids.first().ok_or_else(|| fault!("nothing is selected"))?)?
                    .material,
            );
            material.triplanar *= radius;
            material.attenuation_distance *= radius;
            material.bevel = old.bevel;
            join_decals(
                &mut material,
                if ids.len() == 1 {
                    split_decals(&mut old)
                } else {
                    Vec::new()
                },
            );
            assign(scene, ids, material)?;
            // A preset that was only tried leaves nothing in the file.
            let tried = scene
                .materials()
                .ids()
                .iter()
                .copied()
                .find(|id| scene[*id].name == old.name);
            if let Some(id) = tried.filter(|_| is_preset(&old.name)) {
                _ = scene.remove(id);
            }
            Ok(())
        });
    }

    /// Gives the selection a copy of the active instance's material.
    pub fn separate_material(&mut self) {
        let ids: Vec<_> = self.selection.ids().collect();
        if let Some(active) = self.selection.active {
            self.step(|scene| assign(scene, &ids, scene.inline(scene.get(active)?.material)));
        }
    }

    /// Sets the factor too where that would hide the map, and projects it where there are no UVs.
    pub(super) fn set_map(&mut self, id: MaterialId, key: &'static str, file: &Path) {
        let read = self.read_maps(&[key], file);
        self.step(|scene| {
            scene.get(id)?;
            let (read, mut material) = (read?, scene.inline(id));
            let users: Vec<_> = scene
                .instances()
                .ids()
                .iter()
                .copied()
                .filter(|it| scene[*it].material == id)
                .collect();
            let radius = radius_of(scene, users.iter().copied().take(1));
            let fields = material
                .fields_mut()
                .zip(read.fields())
                .filter(|it| it.0.0.keys[1] == key);
            for ((_, field), (_, new)) in fields {
                if field.texture().is_some_and(Option::is_none) {
                    field.set_value(Value::Float(if key == "height_map" {
                        0.01 * radius
                    } else {
                        1.0
                    }));
                    field.set_value(Value::Rgb(Vec3::ONE));
                }
                field.set_texture(new.texture().cloned().flatten());
            }
            if key == "opacity_map" && material.alpha == Alpha::Opaque {
                material.alpha = Alpha::Blend;
            }
            let lacks_uvs = |it: &InstanceId| {
                scene
                    .mesh_of(&scene[*it])
                    .is_some_and(|mesh| mesh.uvs[0].is_empty())
            };
            if material.triplanar == 0.0 && users.iter().any(lacks_uvs) {
                material.triplanar = radius;
            }
            scene.set_inline(id, &material)
        });
        self.document.watch_images();
    }

    /// Upright for the camera, on this instance alone.
    pub(super) fn add_decal(&mut self, id: InstanceId, [point, normal, _]: [Vec3; 3], file: &Path) {
        let (read, [_, camera_up, ahead]) = (
            self.read_maps(&["color_map", "opacity_map"], file),
            self.camera.axes(),
        );
        let (shown, largest) = (self.shown_scene(), self.subject_radius());
        self.step(|scene| {
            let (mut decal, instance) = (read?, shown.get(id)?);
            let textures = [&mut decal.base_color.texture, &mut decal.opacity.texture];
            textures
                .into_iter()
                .flatten()
                .for_each(|it| it.wrap = [Wrap::Clamp; 2]);
            let image = decal
                .opacity
                .texture
                .as_ref()
                .map(|it| it.image.clone())
                .ok_or_else(|| fault!("no file was named"))?;
            decal.opacity.texture.take_if(|_| !image.has_alpha());
            let upwards = [Vec3::Y, camera_up, ahead].map(|it| it.reject_from_normalized(normal));
            let up = upwards
                .into_iter()
                .find(|it| it.length() > 0.3)
                .unwrap_or(Vec3::Y)
                .normalize();
            let side = 0.6 * radius_of(scene, [id].into_iter()).min(largest)
                / image.width.max(image.height) as f32;
            // A mirror turns the cross product of the two sides over.
            let (to_object, hand) = (
                instance.transform.inverse(),
                instance.transform.matrix3.determinant().signum(),
            );
            decal.decal_center = to_object.transform_point3(point);
            decal.decal_right =
                to_object.transform_vector3(hand * side * image.width as f32 * up.cross(normal));
            decal.decal_up = to_object.transform_vector3(side * image.height as f32 * up);
            let own = scene.get(id)?.material;
            let mut material = scene.inline(own);
            join_decals(&mut material, vec![decal]);
            match scene
                .instances()
                .iter()
                .filter(|it| it.material == own)
                .count()
            {
                1 => scene.set_inline(own, &material),
                _ => assign(scene, &[id], material),
            }
        });
        self.document.watch_images();
        self.select(&[id], false);
        self.preferences
            .bring_to_front(crate::app::preferences::Tab::Material);
    }
}

fn is_preset(name: &str) -> bool {
    let stem = name
        .trim_end_matches(|it: char| it.is_ascii_digit())
        .trim_end();
    crate::app::library::LIBRARY
        .iter()
        .flat_map(|it| &it.1)
        .any(|it| it.name == stem)
}
