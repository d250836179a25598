//! The tree of nodes: its order, its transforms, and the lights and cameras that hang on it.

use super::container::File;
use super::schema::{self, Root, get};
use crate::formats::common::limits;
use crate::scene::error::{Result, bail};
use crate::scene::{Light, LightKind, Projection};
use glam::{Affine3A, DAffine3, DMat4, DVec3, Mat4, Quat, Vec3, Vec4};

/// What an animation can change about a node.
#[derive(Clone)]
pub struct Local {
    pub matrix: Option<DAffine3>,
    pub translation: DVec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub weights: Vec<f32>,
}

pub struct NodeTree {
    pub rest: Vec<Local>,
    /// What is taken off every place in the world.
    pub offset: DVec3,
    /// Every node with its parent, parents first.
    order: Vec<(usize, Option<usize>)>,
}

/// A rotation from a quaternion of any length.
pub fn rotation(quaternion: Vec4) -> Quat {
    Quat::from_vec4(quaternion.normalize_or(Vec4::W))
}

pub fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

impl NodeTree {
    pub fn new(root: &Root) -> Result<Self> {
        let mut parents = vec![None; root.nodes.len()];
        for (index, node) in root.nodes.iter().enumerate() {
            for &child in &node.children {
                if get(&parents, child, "node")?.is_some_and(|other| other != index) {
                    bail!("node {child} has two parents or is in a cycle; nodes must form a tree");
                }
                parents[child] = Some(index);
            }
        }
        let mut order = Vec::new();
        let mut seen = vec![false; parents.len()];
        let roots = (0..parents.len()).rev().filter(|&i| parents[i].is_none());
        let mut stack: Vec<_> = roots.map(|i| (i, 1u64)).collect();
        while let Some((index, depth)) = stack.pop() {
            limits::NESTING.check(depth)?;
            if !std::mem::replace(&mut seen[index], true) {
                order.push((index, parents[index]));
                stack.extend(
                    root.nodes[index]
                        .children
                        .iter()
                        .rev()
                        .map(|&child| (child, depth + 1)),
                );
            }
        }
        if let Some(index) = seen.iter().position(|seen| !seen) {
            bail!("node {index} is in or under a cycle of nodes; nodes must form a tree");
        }
        let local = |node: &schema::Node| {
            let mesh_weights = || Some(root.meshes.get(node.mesh?)?.weights.clone());
            Local {
                matrix: node
                    .matrix
                    .as_ref()
                    .map(|it| DAffine3::from_mat4(DMat4::from_cols_array(it))),
                translation: node.translation.into(),
                rotation: rotation(node.rotation.map_or(Vec4::W, Vec4::from)),
                scale: node.scale.map_or(Vec3::ONE, Vec3::from),
                weights: node
                    .weights
                    .clone()
                    .or_else(mesh_weights)
                    .unwrap_or_default(),
            }
        };
        Ok(Self {
            rest: root.nodes.iter().map(local).collect(),
            offset: DVec3::ZERO,
            order,
        })
    }

    /// The nodes of the default scene, or of the whole file where it has no scene; and the visible ones among them.
    pub fn listed_and_shown(&self, root: &Root) -> Result<(Vec<usize>, Vec<usize>)> {
        let mut listed = vec![root.scenes.is_empty(); root.nodes.len()];
        if !root.scenes.is_empty() {
            for &index in &get(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes {
                get(&root.nodes, index, "node")?;
                listed[index] = true;
            }
        }
        let mut hidden = vec![false; root.nodes.len()];
        for &(index, parent) in &self.order {
            listed[index] |= parent.is_some_and(|parent| listed[parent]);
            hidden[index] = root.nodes[index].extensions.visibility.visible == Some(false)
                || parent.is_some_and(|parent| hidden[parent]);
        }
        let all = self.order.iter().map(|&(index, _)| index);
        let all = all.filter(|&index| listed[index]);
        Ok((
            all.clone().collect(),
            all.filter(|&index| !hidden[index]).collect(),
        ))
    }

    /// From each node's space to the world's.
    pub fn transforms(&self, locals: &[Local]) -> Vec<Affine3A> {
        let mut world = vec![DAffine3::IDENTITY; locals.len()];
        let top = DAffine3::from_translation(-self.offset);
        for &(index, parent) in &self.order {
            let Local {
                matrix,
                translation,
                rotation,
                scale,
                ..
            } = locals[index];
            let local = matrix.unwrap_or(DAffine3::from_scale_rotation_translation(
                scale.as_dvec3(),
                rotation.as_dquat().normalize(),
                translation,
            ));
            world[index] = parent.map_or(top, |parent| world[parent]) * local;
        }
        world.iter().map(DAffine3::as_affine3a).collect()
    }
}

/// How many copies a node has of its mesh: one, unless it is instanced.
pub fn count_copies(root: &Root, node: &schema::Node) -> Result<usize> {
    let attributes = &node.extensions.instancing.attributes;
    let used = ["TRANSLATION", "ROTATION", "SCALE"]
        .iter()
        .filter_map(|&name| attributes.get(name));
    let mut counts = used.map(|&index| get(&root.accessors, index, "accessor").map(|a| a.count));
    let count = counts.try_fold(1, |most: usize, count| count.map(|count| most.max(count)))?;
    limits::INSTANCES.check(count).map(|()| count)
}

/// Those copies, in the node's space.
pub fn copies(file: &File, node: &schema::Node) -> Result<Vec<Affine3A>> {
    let attributes = &node.extensions.instancing.attributes;
    let vectors = |name| {
        attributes
            .get(name)
            .map_or(Ok(Vec::new()), |&i| file.floats::<Vec3, 3>(i, None))
    };
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes
        .get("ROTATION")
        .map_or(Ok(Vec::new()), |&i| file.floats::<Vec4, 4>(i, None))?;
    let copy = |i: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.get(i).copied().unwrap_or(Vec3::ONE),
            rotations.get(i).copied().map_or(Quat::IDENTITY, rotation),
            translations.get(i).copied().unwrap_or(Vec3::ZERO),
        )
    };
    Ok((0..count_copies(file.root, node)?).map(copy).collect())
}

/// A light in its node's space.
pub fn light(written: &schema::Light, node: &schema::Node) -> Result<Light> {
    let (position, direction) = (Vec3::ZERO, Vec3::NEG_Z);
    let outer = written
        .spot
        .outer_cone_angle
        .map_or(45.0, f32::to_degrees)
        .clamp(1e-3, 90.0);
    let inner = written.spot.inner_cone_angle.to_degrees().clamp(0.0, outer);
    let color = written.color.map_or(Vec3::ONE, Vec3::from);
    let kind = match written.r#type.as_str() {
        "point" => LightKind::Point { position },
        "spot" => LightKind::Spot {
            position,
            direction,
            inner,
            outer,
        },
        "directional" => LightKind::Directional { direction },
        other => bail!("unknown type of light {other:?}; expected point, spot or directional"),
    };
    Ok(Light {
        name: written
            .name
            .clone()
            .or(node.name.clone())
            .unwrap_or(written.r#type.clone()),
        ..Light::new(
            kind,
            (color * written.intensity.unwrap_or(1.0)).max(Vec3::ZERO),
        )
    })
}

pub fn projection(camera: &schema::Camera) -> Result<Projection> {
    Ok(match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => Projection::Perspective {
            fov: lens.yfov.to_degrees(),
        },
        (_, Some(lens)) => Projection::Orthographic {
            height: 2.0 * lens.ymag.abs(),
        },
        _ => bail!("a camera is neither perspective nor orthographic"),
    })
}
