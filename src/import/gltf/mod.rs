//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod channel;
mod compression;
mod container;
mod deform;
mod json;
mod material;
mod nodes;
mod primitive;
mod rig;
mod schema;

pub use channel::hermite;
pub use rig::Rig;

use super::error::{Result, bail, pick};
use super::limits;
use super::model::{Choices, Model};
use super::session::Session;
use crate::scene::{Instance, Shape};
use container::File;
use glam::Affine3A;
use rayon::prelude::*;
use rig::Part;
use schema::{Primitive, Root, get};
use std::collections::HashMap;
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
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub fn read(bytes: &[u8], path: &Path, choices: &Choices, session: &Session) -> Result<Model> {
    let file = File::open(bytes, path, session, |root| {
        check_extensions(root, path, session)
    })?;
    let tree = nodes::Tree::new(&file.root)?;
    let shown = tree.shown(&file.root)?;
    let plan = Plan::new(&file, &shown, choices)?;
    let read = |&(mesh, primitive): &(usize, &Primitive)| {
        primitive::read(&file, primitive).map_err(|e| e.about(format!("mesh {mesh}")))
    };
    let (geometry, materials) = rayon::join(
        || {
            plan.primitives
                .par_iter()
                .map(read)
                .collect::<Result<Vec<_>>>()
        },
        || material::read(&file, &plan.materials),
    );
    let mut rig = Rig {
        tree,
        geometry: geometry?,
        parts: plan.parts,
        skins: file
            .root
            .skins
            .iter()
            .map(|skin| joints(&file, skin))
            .collect::<Result<_>>()?,
        lamps: Vec::new(),
        cameras: Vec::new(),
        channels: channel::read(&file, choices.animation.as_deref())?,
        resting: Vec::new(),
    };
    for part in &rig.parts {
        let geometry = &rig.geometry[part.geometry];
        if part.skin.is_some() || !geometry.targets.is_empty() {
            session.spend(geometry.mesh.positions.len(), 64)?;
        }
    }
    let camera_names = hang_lamps_and_cameras(&file.root, &shown, &mut rig)?;
    let pose = rig.rest()?;
    let labels = rig.parts.iter().zip(&plan.labels);
    let labels = labels.flat_map(|(part, label)| std::iter::repeat_n(label, part.copies.len()));
    let instance = |((mesh, transform), &(name, material)): (_, &(&str, usize))| Instance {
        name: name.to_owned(),
        shape: Shape::Mesh(mesh),
        material,
        transform,
    };
    Ok(Model {
        instances: pose
            .instances
            .into_iter()
            .zip(labels)
            .map(instance)
            .collect(),
        materials: materials?,
        lamps: pose.lamps,
        variants: file
            .root
            .extensions
            .variants
            .variants
            .iter()
            .map(|v| v.name.clone())
            .collect(),
        animations: channel::names(&file),
        cameras: camera_names.into_iter().zip(pose.cameras).collect(),
        rig: (!rig.channels.is_empty()).then(|| Arc::new(rig)),
    })
}

fn check_extensions(root: &Root, path: &Path, session: &Session) -> Result<()> {
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        bail!("it requires the extension {name}, which is not supported; export it without");
    }
    for name in root.extensions_used.iter().filter(is_unknown) {
        session.warn(
            path,
            format!("the extension {name} is not supported, and is ignored"),
        );
    }
    Ok(())
}

/// What the shown nodes use, worked out before anything is decoded.
#[derive(Default)]
struct Plan<'a> {
    /// Distinct geometry, with the index of the first mesh that has it.
    primitives: Vec<(usize, &'a Primitive)>,
    materials: Vec<Option<usize>>,
    parts: Vec<Part>,
    /// Each part's name, and its index into `materials`.
    labels: Vec<(&'a str, usize)>,
}

impl<'a> Plan<'a> {
    fn new(file: &'a File, shown: &[usize], choices: &Choices) -> Result<Self> {
        let root = &file.root;
        let variants: Vec<_> = root
            .extensions
            .variants
            .variants
            .iter()
            .map(|v| v.name.as_str())
            .collect();
        let variant = choices
            .variant
            .as_ref()
            .map(|name| pick("variant", name, &variants))
            .transpose()?;
        let mut plan = Self::default();
        let (mut geometries, mut materials) = (HashMap::new(), HashMap::new());
        let (mut instances, mut triangles) = (0, 0usize);
        for &index in shown {
            let node = &root.nodes[index];
            let Some(mesh_index) = node.mesh else {
                continue;
            };
            let mesh = get(&root.meshes, mesh_index, "mesh")?;
            node.skin
                .map(|skin| get(&root.skins, skin, "skin"))
                .transpose()?;
            let copies: Arc<[Affine3A]> = nodes::copies(file, node)?.into();
            for primitive in mesh
                .primitives
                .iter()
                .filter(|p| primitive::is_surface(file, p))
            {
                instances += copies.len();
                limits::INSTANCES.check(instances)?;
                let geometry = *geometries
                    .entry(primitive::key(primitive))
                    .or_insert(plan.primitives.len());
                if geometry == plan.primitives.len() {
                    triangles =
                        triangles.saturating_add(primitive::promised_triangles(file, primitive)?);
                    limits::TRIANGLES.check(triangles)?;
                    plan.primitives.push((mesh_index, primitive));
                }
                let mut mappings = primitive.extensions.variants.mappings.iter();
                let mapping =
                    variant.and_then(|variant| mappings.find(|m| m.variants.contains(&variant)));
                let source = mapping.map(|m| m.material).or(primitive.material);
                let material = *materials.entry(source).or_insert_with(|| {
                    plan.materials.push(source);
                    plan.materials.len() - 1
                });
                let name = node.name.as_deref().or(mesh.name.as_deref()).unwrap_or("");
                let has_joints = |&skin: &usize| {
                    primitive.attributes.contains_key("JOINTS_0")
                        && !root.skins[skin].joints.is_empty()
                };
                let skin = node.skin.filter(has_joints);
                plan.labels.push((name, material));
                plan.parts.push(Part {
                    node: index,
                    geometry,
                    skin,
                    copies: copies.clone(),
                });
            }
        }
        Ok(plan)
    }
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
fn hang_lamps_and_cameras(root: &Root, shown: &[usize], rig: &mut Rig) -> Result<Vec<String>> {
    let mut cameras = Vec::new();
    for &index in shown {
        let node = &root.nodes[index];
        if let Some(light) = node.extensions.light.light {
            let light = get(&root.extensions.lights.lights, light, "light")?;
            rig.lamps.push((index, nodes::lamp(light, node)?));
        }
        cameras.extend(node.camera.map(|camera| (camera, index)));
    }
    cameras.sort_unstable();
    let mut names = Vec::new();
    for (number, (camera, node)) in cameras.into_iter().enumerate() {
        let camera = get(&root.cameras, camera, "camera")?;
        rig.cameras.push((node, nodes::projection(camera)?));
        let name = root.nodes[node].name.clone().or(camera.name.clone());
        names.push(name.unwrap_or(number.to_string()));
    }
    Ok(names)
}
