//! What the shown nodes use, worked out from the JSON alone and held to the limits.

use super::schema::{Primitive, Root, get};
use super::{nodes, primitive};
use crate::formats::common::limits;
use crate::scene::error::{Result, pick};
use std::collections::HashMap;

#[derive(Default)]
pub struct Selection<'a> {
    /// Distinct geometry, with the index of the first mesh that has it.
    pub primitives: Vec<(usize, &'a Primitive)>,
    pub materials: Vec<Option<usize>>,
    /// In the order of their nodes.
    pub parts: Vec<SelectedPart<'a>>,
    /// The least that the geometry takes once it is decoded.
    pub bytes: usize,
    pub skips_points_or_lines: bool,
}

/// One primitive of one node.
pub struct SelectedPart<'a> {
    pub node: usize,
    pub name: &'a str,
    /// Indices into the selection's lists.
    pub geometry: usize,
    pub material: usize,
    pub skin: Option<usize>,
}

pub fn variants(root: &Root) -> Vec<&str> {
    let all = root.extensions.variants.variants.iter();
    all.map(|variant| variant.name.as_str()).collect()
}

impl<'a> Selection<'a> {
    pub fn new(root: &'a Root, shown: &[usize], variant: Option<&str>) -> Result<Self> {
        let variant = variant
            .map(|name| pick("variant", name, &variants(root)))
            .transpose()?;
        let mut selection = Self::default();
        let (mut geometries, mut materials) = (HashMap::new(), HashMap::new());
        let (mut instances, mut triangles) = (0, 0usize);
        for &index in shown {
            let node = &root.nodes[index];
            let Some(mesh_index) = node.mesh else {
                continue;
            };
            let mesh = get(&root.meshes, mesh_index, "mesh")?;
            let skin = node.skin.map(|skin| get(&root.skins, skin, "skin"));
            let has_joints = skin
                .transpose()?
                .is_some_and(|skin| !skin.joints.is_empty());
            let copies = nodes::count_copies(root, node)?;
            selection.skips_points_or_lines |=
                mesh.primitives.iter().any(primitive::is_points_or_lines);
            for primitive in mesh.primitives.iter().filter(|p| primitive::is_surface(p)) {
                instances += copies;
                limits::INSTANCES.check(instances)?;
                let geometry = *geometries
                    .entry(primitive::key(primitive))
                    .or_insert(selection.primitives.len());
                if geometry == selection.primitives.len() {
                    triangles =
                        triangles.saturating_add(primitive::promised_triangles(root, primitive)?);
                    limits::TRIANGLES.check(triangles)?;
                    selection.bytes = selection
                        .bytes
                        .saturating_add(primitive::promised_bytes(root, primitive)?);
                    selection.primitives.push((mesh_index, primitive));
                }
                let mut mappings = primitive.extensions.variants.mappings.iter();
                let mapping =
                    variant.and_then(|variant| mappings.find(|m| m.variants.contains(&variant)));
                let source = mapping.map(|m| m.material).or(primitive.material);
                let material = *materials.entry(source).or_insert_with(|| {
                    selection.materials.push(source);
                    selection.materials.len() - 1
                });
                let is_skinned = has_joints && primitive.attributes.contains_key("JOINTS_0");
                selection.parts.push(SelectedPart {
                    node: index,
                    name: node.name.as_deref().or(mesh.name.as_deref()).unwrap_or(""),
                    geometry,
                    material,
                    skin: node.skin.filter(|_| is_skinned),
                });
            }
        }
        limits::DECODED.check(selection.bytes)?;
        Ok(selection)
    }
}
