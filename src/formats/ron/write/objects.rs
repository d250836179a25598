//! Saving objects. One that was edited is written out of its group or repeat.

use super::Original;
use super::lights::Lights;
use super::materials::Materials;
use super::paths::Paths;
use crate::formats::common::offset::offset_for;
use crate::formats::ron::motion::Movement;
use crate::formats::ron::read::{InstanceOrigin, Placement};
use crate::formats::ron::schema::{self, Named, Object, Shape};
use crate::formats::ron::values::Valid;
use crate::scene::error::{Result, bail};
use crate::scene::{Instance, Scene};
use glam::{DAffine3, DVec3};
use std::collections::{BTreeMap, HashMap};

/// A loaded instance, and what became of it.
struct InstanceEdit<'a> {
    part_origin: &'a InstanceOrigin,
    old: &'a Instance,
    new: Option<&'a Instance>,
    /// The loaded one.
    scene: &'a Scene,
}

impl InstanceEdit<'_> {
    fn has_moved(&self) -> bool {
        self.new
            .is_some_and(|new| new.transform != self.old.transform)
    }

    /// `inner`, changed so that it moves the instance as the user did. `outer` applies after it.
    fn carry(&self, outer: DAffine3, inner: DAffine3) -> DAffine3 {
        let Some(new) = self.new.filter(|_| self.has_moved()) else {
            return inner;
        };
        let [old, new] = [self.old.transform, new.transform].map(|t| t.as_daffine3());
        let outer = DAffine3::from_translation(-self.scene.offset()) * outer;
        let mut carried = outer.inverse() * new * old.inverse() * outer * inner;
        // A turn about the origin would leave a position of rounding errors in the file.
        let place = outer.matrix3.inverse() * new.translation;
        let noise = f64::from(f32::EPSILON) * place.length();
        carried.translation = (carried.translation).map(|x| if x.abs() < noise { 0.0 } else { x });
        carried
    }

    /// Where the loaded instance was before `transform`, if it is far from the origin there or in the file's world.
    fn pivot(&self, transform: DAffine3) -> Option<DVec3> {
        let (offset, bounds) = (self.scene.offset(), self.scene.extent_of(self.old));
        let pivot = transform
            .inverse()
            .transform_point3(offset + bounds.center().as_dvec3());
        let from_origin = transform.transform_vector3(pivot);
        let is_far =
            offset != DVec3::ZERO || offset_for(from_origin, bounds.radius().into()) != DVec3::ZERO;
        Some(pivot).filter(|it| is_far && it.is_finite())
    }
}

pub fn describe(
    loaded: &Original,
    edited: &Scene,
    materials: &mut Materials,
    lights: &Lights,
    paths: &Paths,
) -> Result<Vec<Object>> {
    let origin = &loaded.origin;
    let mut left: HashMap<_, _> = edited.instances().iter().map(|i| (&i.name, i)).collect();
    let mut edits: Vec<Vec<InstanceEdit>> = origin.placements.iter().map(|_| Vec::new()).collect();
    for (old, part_origin) in loaded.scene.instances().iter().zip(&origin.instances) {
        let new = left.remove(&old.name);
        if let Some(new) = new.filter(|new| !materials.is_same(new.material, old.material)) {
            // Listed before anything is written, so that its other users share the same entry.
            materials.name(new.material);
        }
        edits[part_origin.placement].push(InstanceEdit {
            part_origin,
            old,
            new,
            scene: loaded.scene,
        });
    }
    if let Some(name) = left.keys().min() {
        bail!("the object {name:?} came from no file");
    }
    let written = origin
        .file
        .as_ref()
        .and_then(|file| file.objects.as_deref())
        .unwrap_or_default();
    // The placements of each written object, and last those that no scene file gave.
    let mut families = vec![Vec::new(); written.len() + 1];
    for (index, placement) in origin.placements.iter().enumerate() {
        families[placement.inherited.top.unwrap_or(written.len())].push(index);
    }
    let mut objects = Vec::new();
    for (top, family) in families.into_iter().enumerate() {
        let is_kept = |edit: &InstanceEdit| {
            !edit.has_moved()
                && edit
                    .new
                    .is_some_and(|new| materials.follows(new.material, edit.old.material))
        };
        let is_whole = |i: &usize| edits[*i].iter().all(is_kept) && !lights.taken_from.contains(i);
        if let Some(object) = written.get(top).filter(|_| family.iter().all(is_whole)) {
            let mut kept = [object.clone()];
            rebase(&mut kept, paths)?;
            objects.extend(kept);
            continue;
        }
        for index in family {
            let (placement, edits) = (&origin.placements[index], &edits[index]);
            objects.extend(match (&*placement.shape, placement.model) {
                (Shape::Model(wanted), Some(model)) => {
                    let mut wanted = wanted.clone();
                    wanted.file = paths.to(&origin.models[model].path)?;
                    if lights.taken_from.contains(&index) {
                        wanted.lamps = Some(false);
                    }
                    model_object(loaded, placement, model, wanted, edits, materials)
                }
                _ => edits
                    .first()
                    .and_then(|edit| shape_object(placement, edit, materials)),
            });
        }
    }
    Ok(objects)
}

fn rebase(objects: &mut [Object], paths: &Paths) -> Result<()> {
    objects
        .iter_mut()
        .try_for_each(|object| match &mut object.shape {
            Shape::Group(members) => rebase(members, paths),
            Shape::Model(model) => paths.rebase(&mut model.file),
            _ => Ok(()),
        })
}

fn motion_of(placement: &Placement) -> Option<Valid<Movement>> {
    placement
        .inherited
        .motion
        .as_ref()
        .map(Movement::write)
        .map(Valid)
}

fn shape_object(
    placement: &Placement,
    edit: &InstanceEdit,
    materials: &mut Materials,
) -> Option<Object> {
    let new = edit.new?;
    let is_plain = placement.inherited.material.is_none()
        && materials.follows(new.material, edit.old.material);
    let mut object = Object {
        shape: Shape::clone(&placement.shape),
        name: Some(new.name.clone()),
        material: (!is_plain).then(|| materials.name(new.material)),
        motion: motion_of(placement),
        ..Object::default()
    };
    let transform = placement.inherited.transform;
    object.place(
        &edit.carry(DAffine3::IDENTITY, transform),
        edit.pivot(transform),
    );
    Some(object)
}

fn model_object(
    loaded: &Original,
    placement: &Placement,
    model: usize,
    mut wanted: schema::Model,
    edits: &[InstanceEdit],
    materials: &mut Materials,
) -> Option<Object> {
    fn by_name<T>(map: Option<Named<T>>) -> BTreeMap<String, T> {
        map.into_iter()
            .flat_map(|all| all.0)
            .map(|(name, value)| (name.text, value))
            .collect()
    }
    fn named<T>(map: BTreeMap<String, T>) -> Option<Named<T>> {
        (!map.is_empty()).then(|| {
            Named(
                map.into_iter()
                    .map(|(name, value)| (name.into(), value))
                    .collect(),
            )
        })
    }
    let (contents, inherited) = (&loaded.origin.models[model], &placement.inherited);
    // Without lights or cameras to keep, a model stands and falls with its parts.
    let is_bare = placement.lights.is_empty() && loaded.scene.cameras().is_empty();
    if is_bare && !edits.is_empty() && edits.iter().all(|edit| edit.new.is_none()) {
        return None;
    }
    let moves_whole = is_bare && contents.parts.len() == 1;
    let (mut parts, mut swaps) = (
        by_name(wanted.parts.take()),
        by_name(wanted.materials.take()),
    );
    let mut transform = inherited.transform;
    for edit in edits {
        let (name, own) = &contents.parts[edit.part_origin.part];
        let mut part = parts.remove(name).unwrap_or_default();
        match edit.new {
            None => part.hidden = Some(true),
            Some(new) if materials.follows(new.material, edit.old.material) => {}
            Some(new) if materials.is_same(new.material, edit.old.material) => {
                swaps.insert(
                    contents.materials[*own].name.clone(),
                    materials.name(new.material),
                );
            }
            Some(new) => part.material = Some(materials.name(new.material)),
        }
        if moves_whole {
            transform = edit.carry(DAffine3::IDENTITY, transform);
        } else if edit.has_moved() {
            let moved = edit.part_origin.moved;
            part.place(&edit.carry(transform, moved), edit.pivot(transform * moved));
        }
        if part != schema::Part::default() {
            parts.insert(name.clone(), part);
        }
    }
    (wanted.parts, wanted.materials) = (named(parts), named(swaps));
    let mut object = Object {
        shape: Shape::Model(wanted),
        name: inherited.name.as_deref().map(Into::into),
        material: inherited
            .material
            .map(|i| loaded.scene[i].name.as_str().into()),
        motion: motion_of(placement),
        ..Object::default()
    };
    object.place(
        &transform,
        edits.first().and_then(|it| it.pivot(inherited.transform)),
    );
    Some(object)
}
