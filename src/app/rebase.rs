//! Carries unsaved edits over to a version of the scene that another program has just saved.
//!
//! A value keeps the user's edit unless the file changed it too: the later wish wins.

use crate::scene::{Instance, Material, Result, Scene};
use std::collections::HashMap;

/// `theirs`, with what `mine` changed since `base`. Those two share their handles; `theirs` is
/// matched by name.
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

    let names = theirs.materials().iter().map(|it| &it.name);
    let named: HashMap<_, _> = names.zip(theirs.materials().ids()).collect();
    let mut materials = HashMap::new();
    for &id in mine.materials().ids() {
        let Ok(was) = base.get(id) else {
            materials.insert(id, merged.add_inline(&mine.inline(id))?);
            continue;
        };
        let Some(&&place) = named.get(&mine[id].name) else {
            continue;
        };
        materials.insert(id, place);
        merged.edit(place, |new| rebase_material(was, &mine[id], new))?;
    }

    if mine.fog() != base.fog() {
        merged.set_fog(mine.fog().and_then(|it| materials.get(&it).copied()))?;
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
            if let [Some(was), Some(edited)] = [was, edited].map(|of| materials.get(&of.material)) {
                it.material = *later(&new.material, was, edited);
            }
        })?;
    }
    merged.retain_instances(&kept);
    Ok(merged)
}

/// Only values, so that a new texture and an edited factor both stay.
fn rebase_material(was: &Material, mine: &Material, new: &mut Material) {
    for ((_, new), (was, edited)) in new.fields_mut().zip(was.fields().zip(mine.fields())) {
        new.set_value(*later(&new.value(), &was.1.value(), &edited.1.value()));
    }
    match (&was.second, &mine.second, &mut new.second) {
        (Some(was), Some(mine), Some(new)) => rebase_material(was, mine, new),
        (Some(_), None, new) => *new = None,
        // The panel adds one without textures.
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
    use crate::scene::Shape;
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
