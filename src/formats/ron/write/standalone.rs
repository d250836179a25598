//! Any scene becomes a scene file that needs none of its sources, with a folder for its meshes and images.

use super::lights;
use super::text::{camera_at, rendered_like, to_text};
use crate::formats::grids::vol;
use crate::formats::ron::fields::Describe;
use crate::formats::ron::grid::GridReference;
use crate::formats::ron::lamps::Lamp;
use crate::formats::ron::map::Map;
use crate::formats::ron::material::{Material, from_preset};
use crate::formats::ron::motion::Movement;
use crate::formats::ron::schema::{self, Named, Object, Shape};
use crate::formats::ron::values::{Position, Valid};
use crate::formats::ron::{ImageSource, Text};
use crate::formats::{gltf, ies, images};
use crate::scene::error::{Result, fault};
use crate::scene::{
    EnvironmentSource, Grid, Image, InlineMaterial, Instance, Mesh, Profile, Scene, SharedMesh,
    Texture,
};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::collections::hash_map::Entry;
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
    let behind = match scene.background() {
        Some(crate::scene::Background::Picture { image, .. }) => Some(image),
        _ => None,
    };
    let (mut names, mut used) = (HashMap::new(), Vec::new());
    for image in scene
        .textures()
        .iter()
        .map(|it| &it.image)
        .chain(map)
        .chain(behind)
    {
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

    let mut grids = HashMap::new();
    for grid in scene
        .materials()
        .iter()
        .flat_map(|it| it.grids.each())
        .flatten()
    {
        if let Entry::Vacant(entry) = grids.entry(Arc::as_ptr(&grid.voxels)) {
            let (name, (bytes, transform)) = (
                format!("{folder}/grid-{}.vol", files.len() + 1),
                vol::encode(grid)?,
            );
            entry.insert((Text::from(&name), grid.transform.inverse() * transform));
            files.push((name, bytes));
        }
    }
    let describe_grid = |grid: &Grid| {
        let (name, shift) = grids.get(&Arc::as_ptr(&grid.voxels))?;
        Some(GridReference::placed(
            name.clone(),
            &(grid.transform * *shift),
        ))
    };
    let keep_profile = &mut |profile: &Profile| {
        let name = format!("{folder}/profile-{}.ies", files.len() + 1);
        files.push((name.clone(), ies::encode(profile).into()));
        Ok(name.into())
    };
    let lamps = scene
        .lights()
        .iter()
        .map(|it| Lamp::write(it, scene.offset(), keep_profile));
    let lamps = lamps.collect::<Result<Vec<_>>>()?;

    // The rest are written out in the scene file.
    let fits_a_glb = |it: &Instance| {
        let is_plain = |mesh: &SharedMesh| !mesh.has_curves() && mesh.end_positions.is_empty();
        scene.mesh_of(it).is_some_and(is_plain)
            && it.motion.is_none()
            && scene[it.material].grids.is_empty()
    };
    let (meshes, others): (Vec<_>, Vec<_>) =
        scene.instances().iter().partition(|it| fits_a_glb(it));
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
        let mut plain = scene.clone();
        plain.retain_instances(&scene.instances().iter().map(fits_a_glb).collect::<Vec<_>>());
        files.push((file, gltf::meshes_to_glb(&plain)?));
    }
    for instance in others {
        let mut object = Object {
            shape: scene
                .mesh_of(instance)
                .map_or_else(Shape::default, |it| inline(it)),
            motion: instance.motion.as_ref().map(Movement::write).map(Valid),
            name: Some(instance.name.clone()),
            material: Some((&scene[instance.material].name).into()),
            ..Object::default()
        };
        let transform =
            DAffine3::from_translation(scene.offset()) * instance.transform.as_daffine3();
        object.place(
            &transform,
            Some(DVec3::ZERO).filter(|_| scene.offset() != DVec3::ZERO),
        );
        objects.push(object);
    }

    let entry = |id: &_| {
        let wanted = scene.inline(*id);
        Ok((
            (&wanted.name).into(),
            material(&wanted, &name_of, &describe_grid)?,
        ))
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
        background: scene
            .background()
            .map(|it| schema::Background::write(it, &|_, image| Ok(name_of(image))))
            .transpose()?,
        materials: Some(Named(
            scene
                .materials()
                .ids()
                .iter()
                .map(entry)
                .collect::<Result<_>>()?,
        )),
        lamps: Some(lamps).filter(|it| !it.is_empty()),
        fog: scene.fog().map(|it| (&scene[it].name).into()),
        objects: Some(objects),
        ..rendered_like(scene)
    })?;
    Ok(Standalone { text, files })
}

fn inline(mesh: &Mesh) -> Shape {
    if mesh.has_curves() {
        let strands = mesh.curves.segments.chunk_by(|a, b| a + 1 == *b);
        let strands = strands.map(|it| it[0] as usize..it[0] as usize + it.len() + 1);
        return Shape::Curves(Valid(schema::Curves {
            strands: strands
                .clone()
                .map(|it| mesh.positions[it].iter().map(|it| (*it).into()).collect())
                .collect(),
            radii: Some(
                strands
                    .map(|it| {
                        mesh.curves.radii[it]
                            .iter()
                            .map(|it| (*it).into())
                            .collect()
                    })
                    .collect(),
            ),
            flat: mesh.curves.flat.then_some(true),
            ..Default::default()
        }));
    }
    fn listed<T: Copy, U>(values: &[T], convert: impl Fn(T) -> U) -> Option<Vec<U>> {
        (!values.is_empty()).then(|| values.iter().copied().map(convert).collect())
    }
    let position = |it| Position::of(it, DVec3::ZERO);
    Shape::Mesh(Valid(schema::Mesh {
        positions: listed(&mesh.positions, position).unwrap_or_default(),
        triangles: mesh.triangles.clone(),
        normals: listed(&mesh.normals, Into::into),
        uvs: listed(&mesh.uvs[0], |it| it.to_array().map(Into::into)),
        end_positions: listed(&mesh.end_positions, position),
    }))
}

/// The fewest changes to a preset.
fn material(
    wanted: &InlineMaterial,
    name_of: &dyn Fn(&Arc<Image>) -> Text,
    grid: &dyn Fn(&Grid) -> Option<GridReference>,
) -> Result<Material> {
    let source = ImageSource::default();
    let texture = |texture: &Texture, usage| {
        Some(Map::write(
            texture,
            usage,
            &source,
            Some(name_of(&texture.image)),
        ))
    };
    let best = from_preset(
        wanted,
        Describe {
            texture: &texture,
            grid,
        },
    );
    best.map(|it| it.1)
        .ok_or_else(|| fault!("the material {:?} cannot be written", wanted.name))
}
