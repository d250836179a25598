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
use std::collections::{BTreeMap, HashMap, HashSet};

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

    /// Whether one move took both to their places, to within rounding.
    fn moves_like(&self, other: &Self) -> bool {
        let by = |it: &Self| {
            it.carry(
                DAffine3::from_translation(it.scene.offset()),
                DAffine3::IDENTITY,
            )
        };
        let (ours, theirs, bounds) = (by(self), by(other), self.scene.extent_of(self.old));
        bounds.corners().map(DVec3::from).into_iter().all(|corner| {
            let [a, b] = [ours, theirs].map(|it| it.transform_point3(corner));
            a.distance(b) <= 1e-5 * (a.length() + f64::from(bounds.radius()))
        })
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

/// Gives the objects, and the index among them of each placement that was written by itself.
pub fn describe(
    loaded: &Original,
    edited: &Scene,
    materials: &mut Materials,
    lights: &Lights,
    apart: &HashSet<usize>,
    paths: &Paths,
) -> Result<(Vec<Object>, HashMap<usize, usize>)> {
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
    let (mut objects, mut object_of) = (Vec::new(), HashMap::new());
    for (top, family) in families.into_iter().enumerate() {
        let is_kept = |edit: &InstanceEdit| {
            !edit.has_moved()
                && edit
                    .new
                    .is_some_and(|new| materials.follows(new.material, edit.old.material))
        };
        let is_whole = |i: &usize| edits[*i].iter().all(is_kept) && !apart.contains(i);
        if let Some(object) = written.get(top).filter(|_| family.iter().all(is_whole)) {
            let mut kept = [object.clone()];
            rebase(&mut kept, paths)?;
            objects.extend(kept);
            continue;
        }
        for index in family {
            let (placement, edits) = (&origin.placements[index], &edits[index]);
            let object = match (&*placement.shape, placement.model) {
                (Shape::Model(wanted), Some(model)) => {
                    let mut wanted = wanted.clone();
                    wanted.file = paths.to(&origin.models[model].path)?;
                    if lights.taken_from.contains(&index) {
                        wanted.lamps = Some(false);
                    }
                    model_object(loaded, placement, model, wanted, edits, materials)
                }
                _ if placement.inherited.hidden => Some(as_placed(loaded, placement)),
                _ => edits
                    .first()
                    .and_then(|edit| shape_object(loaded, placement, edit, materials)),
            };
            object_of.extend(object.as_ref().map(|_| (index, objects.len())));
            objects.extend(object);
        }
    }
    Ok((objects, object_of))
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

/// A placement as it was loaded, with all that it inherited.
fn as_placed(
    loaded: &Original,
    Placement {
        shape, inherited, ..
    }: &Placement,
) -> Object {
    let mut object = Object {
        shape: Shape::clone(shape),
        name: inherited.name.as_deref().map(Into::into),
        material: inherited
            .material
            .map(|it| loaded.scene[it].name.as_str().into()),
        motion: inherited.motion.as_ref().map(Movement::write).map(Valid),
        smooth_angle: inherited.smooth_angle.map(Into::into),
        hidden: inherited.hidden.then_some(true),
        locked: inherited.locked.then_some(true),
        ..Object::default()
    };
    object.place(
        &inherited.transform,
        Some(DVec3::ZERO).filter(|_| loaded.scene.offset() != DVec3::ZERO),
    );
    object
}

fn shape_object(
    loaded: &Original,
    placement: &Placement,
    edit: &InstanceEdit,
    materials: &mut Materials,
) -> Option<Object> {
    let new = edit.new?;
    let is_plain = placement.inherited.material.is_none()
        && materials.follows(new.material, edit.old.material);
    let mut object = Object {
        name: Some(new.name.clone()),
        material: (!is_plain).then(|| materials.name(new.material)),
        ..as_placed(loaded, placement)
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
    let is_bare = placement.lights.is_empty() && !contents.has_cameras;
    if is_bare && !edits.is_empty() && edits.iter().all(|edit| edit.new.is_none()) {
        return None;
    }
    let whole = |edit: &InstanceEdit| edit.carry(DAffine3::IDENTITY, inherited.transform);
    let moves_whole = is_bare
        && edits
            .iter()
            .all(|it| it.new.is_some() && it.moves_like(&edits[0]));
    let (mut parts, mut swaps) = (
        by_name(wanted.parts.take()),
        by_name(wanted.materials.take()),
    );
    let transform = edits
        .first()
        .filter(|_| moves_whole)
        .map_or(inherited.transform, whole);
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
        if !moves_whole && edit.has_moved() {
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
        ..as_placed(loaded, placement)
    };
    object.place(
        &transform,
        edits.first().and_then(|it| it.pivot(inherited.transform)),
    );
    Some(object)
}
