//! Carries unsaved edits over to a version of the scene that another program has just saved.
//!
//! A value keeps the user's edit unless the file changed it too: the later wish wins.

use crate::scene::{Instance, Material, Scene};
use std::collections::HashMap;

/// `theirs`, with what `mine` changed since `base`.
pub fn rebase(base: &Scene, mine: &Scene, theirs: &Scene) -> Scene {
    let mut merged = theirs.clone();
    keep(&mut merged.lights, &base.lights, &mine.lights);
    let (environment, was, edited) = (
        &mut merged.environment,
        &base.environment,
        &mine.environment,
    );
    keep(&mut environment.color, &was.color, &edited.color);
    keep(&mut environment.map, &was.map, &edited.map);
    keep(&mut environment.source, &was.source, &edited.source);
    keep(&mut environment.rotation, &was.rotation, &edited.rotation);

    // The editor only appends materials, so `mine` and `base` agree on the indices of the others.
    let mut places = Vec::new();
    for (index, edited) in mine.materials.iter().enumerate() {
        let named = |i: &usize| {
            theirs
                .materials
                .get(*i)
                .is_some_and(|m| m.name == edited.name)
        };
        let place = [index]
            .into_iter()
            .chain(0..theirs.materials.len())
            .find(named);
        places.push(match (base.materials.get(index), place) {
            (Some(was), Some(place)) => {
                keep_material(&mut merged.materials[place], was, edited);
                Some(place)
            }
            (Some(_), None) => None,
            (None, _) => {
                merged.materials.push(edited.clone());
                Some(merged.materials.len() - 1)
            }
        });
    }

    let (before, after) = (by_name(base), by_name(mine));
    merged.instances.retain_mut(|instance| {
        let name = instance.name.as_str();
        let (Some(was), edited) = (before.get(name), after.get(name)) else {
            return true;
        };
        let Some(edited) = edited else { return false };
        keep(&mut instance.transform, &was.transform, &edited.transform);
        let place = |of: &Instance| places.get(of.material).copied().flatten();
        if let (Some(was), Some(edited)) = (place(was), place(edited)) {
            keep(&mut instance.material, &was, &edited);
        }
        true
    });
    merged
}

fn by_name(scene: &Scene) -> HashMap<&str, &Instance> {
    scene
        .instances
        .iter()
        .map(|i| (i.name.as_str(), i))
        .collect()
}

fn keep<T: Clone + PartialEq>(theirs: &mut T, base: &T, mine: &T) {
    if mine != base && theirs == base {
        *theirs = mine.clone();
    }
}

/// Covers what the editor can set, so that a new texture and an edited factor both stay.
fn keep_material(theirs: &mut Material, base: &Material, mine: &Material) {
    macro_rules! keep_each {
        ($($($field:ident).+),*) => {
            $(keep(&mut theirs.$($field).+, &base.$($field).+, &mine.$($field).+);)*
        };
    }
    keep_each! {
        base_color.factor, metallic.factor, roughness.factor, specular.factor, emission.factor,
        double_sided, shadow_catcher, transmission.factor, ior, solid, attenuation_color,
        attenuation_distance, opacity.factor, alpha, clearcoat.factor, clearcoat_roughness.factor,
        sheen_color.factor, sheen_roughness.factor, anisotropy.factor, iridescence.factor,
        iridescence_thickness.factor
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Shape;
    use glam::{Affine3A, Vec3};

    fn scene(names: &[&str]) -> Scene {
        let mut scene = Scene::default();
        for (material, name) in names.iter().enumerate() {
            let (name, shape, transform) = (name.to_string(), Shape::Sphere, Affine3A::IDENTITY);
            scene.materials.push(Material {
                name: name.clone(),
                ..Material::default()
            });
            scene.instances.push(Instance {
                name,
                shape,
                material,
                transform,
            });
        }
        scene
    }

    #[test]
    fn edits_follow_their_names_and_the_file_wins_a_clash() {
        let base = scene(&["a", "b", "c"]);
        let mut mine = base.clone();
        (mine.materials[0].ior, mine.materials[0].metallic) = (2.0, 0.5.into());
        mine.materials.push(Material {
            name: "own".into(),
            ..Material::default()
        });
        mine.instances[1].material = 3;
        mine.instances[1].transform.translation = Vec3::X.into();
        mine.instances.pop();
        let mut theirs = scene(&["new", "c", "b", "a"]);
        theirs.materials[3].ior = 1.1;

        let merged = rebase(&base, &mine, &theirs);
        let used = |i: &Instance| format!("{} {}", i.name, merged.materials[i.material].name);
        let objects: Vec<_> = merged.instances.iter().map(used).collect();
        assert_eq!(objects, ["new new", "b own", "a a"]);
        assert_eq!(merged.instances[1].transform.translation.x, 1.0);
        assert_eq!(
            (merged.materials[3].ior, merged.materials[3].metallic.factor),
            (1.1, 0.5)
        );
    }
}
