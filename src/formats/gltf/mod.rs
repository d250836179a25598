//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod channel;
mod compression;
mod container;
mod deform;
mod glb;
mod json;
mod material;
mod nodes;
mod primitive;
mod rig;
mod schema;
mod selection;
mod write;

pub use write::meshes_to_glb;

use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model};
use crate::formats::common::offset::offset_of;
use crate::scene::error::{Result, bail};
use crate::scene::{Camera, NamedCamera};
use container::File;
use glam::Affine3A;
use rayon::prelude::*;
use rig::{NodePrimitive, NodeRig};
use schema::{Primitive, Root, get};
use selection::{SelectedPart, Selection};
use std::path::Path;
use std::sync::Arc;

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub fn read(
    mut input: Input,
    path: &Path,
    choices: &Choices,
    context: &ReadContext,
) -> Result<Model> {
    let (json, binary) = glb::chunks(&mut input)?;
    let is_alone = json.start == 0;
    let root = &json::parse(&text(glb::chunk(input.up_to(json.end)?, json)?), is_alone)?;
    check_extensions(root, path, context)?;
    let tree = nodes::NodeTree::new(root)?;
    let (listed, shown) = tree.listed_and_shown(root)?;
    let selection = Selection::new(root, &shown, choices.variant.as_deref())?;
    if selection.skips_points_or_lines {
        context.warn(path, "points and lines have no surface, and are skipped");
    }

    let bytes = input.whole()?;
    let binary = binary.map(|place| glb::chunk(&bytes, place)).transpose()?;
    let file = File::open(root, binary, path, context)?;
    let images = material::promised_bytes(&file, &selection.materials);
    limits::DECODED.check(selection.bytes + images)?;
    let read = |&(mesh, primitive): &(usize, &Primitive)| {
        primitive::read(&file, primitive).map_err(|e| e.about(format!("mesh {mesh}")))
    };
    let (geometry, materials) = rayon::join(
        || {
            selection
                .primitives
                .par_iter()
                .map(read)
                .collect::<Result<Vec<_>>>()
        },
        || material::read(&file, &selection.materials),
    );
    let (geometry, each): (Vec<_>, Vec<_>) = geometry?.into_iter().unzip();
    let mut flaws = Flaws::default();
    each.into_iter().for_each(|it| flaws.add(it));
    flaws.report(path, context)?;
    let mut rig = NodeRig {
        tree,
        geometry,
        parts: parts(&file, &selection.parts)?,
        skins: root
            .skins
            .iter()
            .map(|skin| joints(&file, skin))
            .collect::<Result<_>>()?,
        lights: Vec::new(),
        cameras: Vec::new(),
        channels: channel::read(&file, choices.animation.as_deref())?,
        resting: Vec::new(),
    };
    for part in &rig.parts {
        let geometry = &rig.geometry[part.geometry];
        if part.skin.is_some() || !geometry.targets.is_empty() {
            context.spend(geometry.mesh.positions.len(), 64)?;
        }
    }
    let camera_names = hang_lights_and_cameras(root, &listed, &shown, &mut rig)?;
    let materials = materials?;
    let at_rest = |rig: &mut NodeRig| -> Result<_> {
        let mut pose = rig.rest()?;
        let labels = rig.parts.iter().zip(&selection.parts);
        let labels = labels.flat_map(|(part, label)| std::iter::repeat_n(label, part.copies.len()));
        let part = |((mesh, transform), part): ((Option<_>, _), &SelectedPart)| {
            Some((part.name.to_owned(), mesh?, part.material, transform))
        };
        let parts = pose.instances.drain(..).zip(labels).filter_map(part);
        Ok((
            Model::of_parts(parts, &materials, rig.tree.offset)?.scene,
            pose,
        ))
    };
    let (mut scene, mut pose) = at_rest(&mut rig)?;
    rig.tree.offset = offset_of(scene.extent(&scene.instances()[..]));
    if rig.tree.offset != scene.offset {
        (scene, pose) = at_rest(&mut rig)?;
    }
    for light in pose.lights {
        scene.add(light)?;
    }
    for (name, camera) in camera_names.into_iter().zip(pose.cameras) {
        scene.add(NamedCamera::new(name, camera))?;
    }
    Ok(Model {
        parameters: Default::default(),
        scene,
        environment: None,
        variants: selection::variants(root)
            .into_iter()
            .map(Into::into)
            .collect(),
        animations: channel::names(&file),
        rig: (!rig.channels.is_empty()).then(|| Arc::new(rig) as _),
    })
}

fn check_extensions(root: &Root, path: &Path, context: &ReadContext) -> Result<()> {
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        bail!("it requires the extension {name}, which is not supported; export it without");
    }
    for name in root.extensions_used.iter().filter(is_unknown) {
        context.warn(
            path,
            format!("the extension {name} is not supported, and is ignored"),
        );
    }
    Ok(())
}

/// The parts of one node share its copies.
fn parts(file: &File, planned: &[SelectedPart]) -> Result<Vec<NodePrimitive>> {
    let mut parts = Vec::with_capacity(planned.len());
    for family in planned.chunk_by(|a, b| a.node == b.node) {
        let copies: Arc<[_]> = nodes::copies(file, &file.root.nodes[family[0].node])?.into();
        parts.extend(family.iter().map(|part| NodePrimitive {
            node: part.node,
            geometry: part.geometry,
            skin: part.skin,
            copies: copies.clone(),
        }));
    }
    Ok(parts)
}

fn joints(file: &File, skin: &schema::Skin) -> Result<Vec<(usize, Affine3A)>> {
    let binds = skin
        .inverse_bind_matrices
        .map(|i| file.floats::<[f32; 16], 16>(i, None))
        .transpose()?;
    let joint = |(i, &node): (usize, &usize)| {
        get(&file.root.nodes, node, "node")?;
        let bind = binds
            .as_ref()
            .map(|binds| get(binds, i, "inverse bind matrix"))
            .transpose()?;
        Ok((node, bind.map_or(Affine3A::IDENTITY, nodes::affine)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Returns the cameras' names. They are in the file's order of cameras, not of nodes.
/// Hiding a node puts out its light, and leaves its camera alone.
fn hang_lights_and_cameras(
    root: &Root,
    listed: &[usize],
    shown: &[usize],
    rig: &mut NodeRig,
) -> Result<Vec<String>> {
    for &index in shown {
        let node = &root.nodes[index];
        if let Some(light) = node.extensions.light.light {
            let light = get(&root.extensions.lights.lights, light, "light")?;
            rig.lights.push((index, nodes::light(light, node)?));
        }
    }
    let camera = |&index: &usize| Some((root.nodes[index].camera?, index));
    let mut cameras: Vec<_> = listed.iter().filter_map(camera).collect();
    cameras.sort_unstable();
    let mut names = Vec::new();
    for (number, (camera, node)) in cameras.into_iter().enumerate() {
        let camera = get(&root.cameras, camera, "camera")?;
        let projection = nodes::projection(camera)?;
        rig.cameras.push((
            node,
            Camera {
                projection,
                ..Camera::default()
            },
        ));
        let name = root.nodes[node].name.clone().or(camera.name.clone());
        names.push(name.unwrap_or(number.to_string()));
    }
    Ok(names)
}
