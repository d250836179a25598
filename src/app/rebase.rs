//! Carries unsaved edits over to a version of the scene that another program has just saved.
//!
//! A value keeps the user's edit unless the file changed it too: the later wish wins.

use crate::scene::{InlineMaterial, Instance, MaterialId, Result, Scene};
use std::collections::HashMap;

/// `theirs`, with what `mine` changed since `base`. Things are matched by name.
pub fn rebase(base: &Scene, mine: &Scene, theirs: &Scene) -> Result<Scene> {
    let mut merged = theirs.clone();
    let lights = later(&theirs.lights()[..], base.lights(), mine.lights());
    if *lights != **theirs.lights() {
        theirs
            .lights()
            .ids()
            .iter()
            .try_for_each(|id| merged.remove(*id))?;
        lights
            .iter()
            .try_for_each(|light| merged.add(light.clone()).map(drop))?;
    }
    let [new, was, edited] = [theirs, base, mine].map(Scene::environment);
    let has_my_map = edited.map != was.map && new.map == was.map;
    let mut environment = if has_my_map { edited } else { new }.clone();
    environment.color = *later(&new.color, &was.color, &edited.color);
    environment.rotation = *later(&new.rotation, &was.rotation, &edited.rotation);
    merged.set_environment(environment)?;

    merged.set_background(
        later(&theirs.background(), &base.background(), &mine.background()).cloned(),
    )?;
    merged.camera_keys = later(&theirs.camera_keys, &base.camera_keys, &mine.camera_keys).clone();
    merged.unit = *later(&theirs.unit, &base.unit, &mine.unit);
    let [new, was, edited] = [theirs, base, mine].map(Scene::render_defaults);
    merged.render_defaults.size = *later(&new.size, &was.size, &edited.size);
    merged.render_defaults.samples = *later(&new.samples, &was.samples, &edited.samples);
    rebase_views(base, mine, &mut merged)?;

    let (named, old) = (materials_by_name(theirs), materials_by_name(base));
    let mut materials = HashMap::new();
    for &id in mine.materials().ids() {
        let name = mine[id].name.as_str();
        let place = match (old.get(name), named.get(name)) {
            (None, None) => merged.add_inline(&mine.inline(id))?,
            (None, Some(&place)) => place,
            (Some(_), None) => continue,
            (Some(&was), Some(&place)) => {
                let mut new = theirs.inline(place);
                rebase_material(&base.inline(was), &mine.inline(id), &mut new);
                merged.set_inline(place, &new).map(|()| place)?
            }
        };
        materials.insert(name, place);
    }
    let merged_material =
        |scene: &Scene, id: MaterialId| materials.get(scene[id].name.as_str()).copied();

    if mine.fog().map(|it| &mine[it].name) != base.fog().map(|it| &base[it].name) {
        merged.set_fog(mine.fog().and_then(|it| merged_material(mine, it)))?;
    }

    let (before, after, mut kept) = (by_name(base), by_name(mine), Vec::new());
    for (new, &id) in theirs.instances().iter().zip(theirs.instances().ids()) {
        let [was, edited] = [&before, &after].map(|all| all.get(new.name.as_str()));
        kept.push(was.is_none() || edited.is_some());
        let Some((was, edited)) = was.zip(edited) else {
            continue;
        };
        merged.edit(id, |it| {
            it.transform = *later(&new.transform, &was.transform, &edited.transform);
            let had = named.get(base[was.material].name.as_str());
            if let Some((was, edited)) = had.zip(merged_material(mine, edited.material)) {
                it.material = *later(&new.material, was, &edited);
            }
        })?;
    }
    merged.retain_instances(&kept);
    Ok(merged)
}

/// Those that were added, changed or removed.
fn rebase_views(base: &Scene, mine: &Scene, merged: &mut Scene) -> Result<()> {
    for old in base
        .cameras()
        .iter()
        .filter(|it| !mine.cameras().contains(it))
    {
        if let Some(place) = merged.cameras().iter().position(|it| it == old) {
            merged.remove(merged.cameras().ids()[place])?;
        }
    }
    for view in mine
        .cameras()
        .iter()
        .filter(|it| !base.cameras().contains(it))
    {
        if merged.cameras().iter().all(|it| it.name != view.name) {
            merged.add(view.clone())?;
        }
    }
    Ok(())
}

fn materials_by_name(scene: &Scene) -> HashMap<&str, MaterialId> {
    let names = scene.materials().iter().map(|it| it.name.as_str());
    names.zip(scene.materials().ids().iter().copied()).collect()
}

/// Values and textures each by themselves, so that a new texture and an edited factor both stay.
fn rebase_material(was: &InlineMaterial, mine: &InlineMaterial, new: &mut InlineMaterial) {
    for ((_, new), (was, edited)) in new.fields_mut().zip(was.fields().zip(mine.fields())) {
        new.set_value(*later(&new.value(), &was.1.value(), &edited.1.value()));
        new.set_texture(
            later(&new.texture(), &was.1.texture(), &edited.1.texture())
                .cloned()
                .flatten(),
        );
    }
    match (&was.second, &mine.second, &mut new.second) {
        (Some(was), Some(mine), Some(new)) => rebase_material(was, mine, new),
        (Some(_), None, new) => *new = None,
        (None, Some(mine), new @ None) => *new = Some(mine.clone()),
        _ => {}
    }
}

fn by_name(scene: &Scene) -> HashMap<&str, &Instance> {
    scene
        .instances()
        .iter()
        .map(|i| (i.name.as_str(), i))
        .collect()
}

fn later<'a, T: PartialEq + ?Sized>(theirs: &'a T, base: &T, mine: &'a T) -> &'a T {
    if mine != base && theirs == base {
        mine
    } else {
        theirs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Material, Shape};
    use glam::{Affine3A, Vec3};

    fn named(name: &str) -> Material {
        Material {
            name: name.into(),
            ..Material::default()
        }
    }

    fn scene(names: &[&str]) -> Scene {
        let mut scene = Scene::new();
        for name in names {
            let ball = Instance::new(
                Shape::Sphere,
                scene.add(named(name)).unwrap(),
                Affine3A::IDENTITY,
            );
            scene
                .add(Instance {
                    name: name.to_string(),
                    ..ball
                })
                .unwrap();
        }
        scene
    }

    #[test]
    fn edits_follow_their_names_and_the_file_wins_a_clash() -> Result<()> {
        let base = scene(&["a", "b", "c"]);
        let (mut mine, objects) = (base.clone(), base.instances().ids());
        mine.edit(base.materials().ids()[0], |it| {
            (it.ior, it.metallic) = (2.0, 0.5.into())
        })?;
        let own = mine.add(named("own"))?;
        mine.edit(objects[1], |it| {
            (it.material, it.transform.translation) = (own, Vec3::X.into())
        })?;
        mine.remove(objects[2])?;
        let mut theirs = scene(&["new", "c", "b", "a"]);
        let a = theirs.materials().ids()[3];
        theirs.edit(a, |it| it.ior = 1.1)?;

        let merged = rebase(&base, &mine, &theirs)?;
        let used = |i: &Instance| format!("{} {}", i.name, merged[i.material].name);
        let objects: Vec<_> = merged.instances().iter().map(used).collect();
        assert_eq!(objects, ["new new", "b own", "a a"]);
        assert_eq!(merged.instances()[1].transform.translation.x, 1.0);
        assert_eq!((merged[a].ior, merged[a].metallic.factor), (1.1, 0.5));
        Ok(())
    }
}
