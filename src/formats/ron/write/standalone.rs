//! Any scene becomes a scene file that needs none of its sources, with a folder for its meshes and images.

use super::lights;
use super::text::{camera_at, rendered_like, to_text};
use crate::formats::ron::map::Map;
use crate::formats::ron::material::{Material, from_preset};
use crate::formats::ron::schema::{self, Named, Object, Shape};
use crate::formats::ron::values::{Position, Valid};
use crate::formats::ron::{ImageSource, Text};
use crate::formats::{gltf, images};
use crate::scene::error::{Result, fault};
use crate::scene::{EnvironmentSource, Image, InlineMaterial, Scene, Texture};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub struct Standalone {
    pub text: String,
    /// Each with its path from the scene file.
    pub files: Vec<(String, Vec<u8>)>,
}

/// `folder` is the name of the folder, which lies beside the scene file.
pub fn standalone(scene: &Scene, folder: &str) -> Result<Standalone> {
    let environment = scene.environment();
    let is_from_file = matches!(environment.source, Some(EnvironmentSource::File(_)));
    let map = environment.map.iter().filter(|_| is_from_file);
    let (mut names, mut used) = (HashMap::new(), Vec::new());
    for image in scene.textures().iter().map(|it| &it.image).chain(map) {
        names.entry(Arc::as_ptr(image)).or_insert_with(|| {
            let name = format!(
                "{folder}/image-{}.{}",
                used.len() + 1,
                images::extension_for(image)
            );
            used.push((name.clone(), image));
            name
        });
    }
    let name_of = |image: &Arc<Image>| Text::from(&names[&Arc::as_ptr(image)]);
    let encoded = used
        .into_par_iter()
        .map(|(name, image)| Ok((name, images::encode(image)?)));
    let mut files: Vec<_> = encoded.collect::<Result<_>>()?;

    let (meshes, spheres): (Vec<_>, Vec<_>) = scene
        .instances()
        .iter()
        .partition(|it| scene.mesh_of(it).is_some());
    let mut objects = Vec::new();
    if !meshes.is_empty() {
        let file = format!("{folder}/meshes.glb");
        let swapped: BTreeSet<_> = meshes.iter().map(|it| &scene[it.material].name).collect();
        let materials = Some(Named(
            swapped
                .into_iter()
                .map(|it| (it.into(), it.into()))
                .collect(),
        ));
        objects.push(Object {
            shape: Shape::Model(schema::Model {
                file: (&file).into(),
                materials,
                ..Default::default()
            }),
            position: Some(Position(scene.offset())).filter(|it| it.0 != DVec3::ZERO),
            ..Object::default()
        });
        files.push((file, gltf::meshes_to_glb(scene)?));
    }
    for sphere in spheres {
        let mut object = Object {
            shape: Shape::Sphere(Default::default()),
            name: Some(sphere.name.clone()),
            material: Some((&scene[sphere.material].name).into()),
            ..Object::default()
        };
        let transform = DAffine3::from_translation(scene.offset()) * sphere.transform.as_daffine3();
        object.place(
            &transform,
            Some(DVec3::ZERO).filter(|_| scene.offset() != DVec3::ZERO),
        );
        objects.push(object);
    }

    let entry = |id: &_| {
        let wanted = scene.inline(*id);
        Ok(((&wanted.name).into(), material(&wanted, &name_of)?))
    };
    let map_name = |_: &std::path::Path| {
        environment
            .map
            .as_ref()
            .map(name_of)
            .ok_or_else(|| fault!("it has no environment map"))
    };
    let text = to_text(&schema::Scene {
        camera: Some(Valid(camera_at(&scene.camera(), scene.offset()))),
        environment: Some(lights::environment(environment, &map_name)?),
        materials: Some(Named(
            scene
                .materials()
                .ids()
                .iter()
                .map(entry)
                .collect::<Result<_>>()?,
        )),
        lamps: Some(
            scene
                .lights()
                .iter()
                .map(|it| lights::light(it, scene.offset()))
                .collect(),
        )
        .filter(|it: &Vec<_>| !it.is_empty()),
        objects: Some(objects),
        ..rendered_like(scene)
    })?;
    Ok(Standalone { text, files })
}

/// The fewest changes to a preset.
fn material(wanted: &InlineMaterial, name_of: &dyn Fn(&Arc<Image>) -> Text) -> Result<Material> {
    let source = ImageSource {
        file: None,
        checker: None,
        bump: None,
    };
    let describe = |texture: &Texture, usage| {
        Some(Map::write(
            texture,
            usage,
            &source,
            Some(name_of(&texture.image)),
        ))
    };
    let best = from_preset(wanted, &describe);
    best.map(|it| it.1)
        .ok_or_else(|| fault!("the material {:?} cannot be written", wanted.name))
}
