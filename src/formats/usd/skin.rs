//! UsdSkel: blend shapes, and then linear blend skinning.

use super::transform::Transform;
use super::values::{Track, Values, matrices, numbers, vectors};
use crate::scene::error::{Result, bail};
use glam::{DAffine3, DVec3};
use std::collections::HashMap;

struct Joint {
    /// An earlier one.
    parent: Option<usize>,
    rest: DAffine3,
    inverse_bind: DAffine3,
    /// Its place in the animation's lists.
    channel: Option<usize>,
}

struct BlendShape {
    channel: usize,
    offsets: Vec<(u32, DVec3)>,
}

pub struct Skin {
    joints: Vec<Joint>,
    /// The joint and the weight of each influence: `per_point` for each point, or once for all.
    influences: Vec<(usize, f64)>,
    per_point: usize,
    bind: DAffine3,
    shapes: Vec<BlendShape>,
    /// The animation's translations, rotations, scales, and weights of blend shapes.
    animation: [Track; 4],
    mesh_to_root: Transform,
    skeleton_to_root: Transform,
}

/// The nearest of a prim and those above it that has this attribute.
fn owner(prim: &Values, name: &str) -> Result<Values> {
    for ancestor in prim.ancestors() {
        if ancestor.has(name)? {
            return Ok(ancestor);
        }
    }
    Ok(prim.clone())
}

fn inherited_target(prim: &Values, name: &str) -> Result<Option<Values>> {
    for ancestor in prim.ancestors() {
        if let Some(path) = ancestor.targets(name)?.first() {
            return Ok(Some(prim.at(path)));
        }
    }
    Ok(None)
}

fn places(names: Vec<String>) -> HashMap<String, usize> {
    names.into_iter().zip(0..).collect()
}

impl Skin {
    pub fn read(mesh: &Values, warn: &dyn Fn(&str)) -> Result<Option<Self>> {
        let Some(skeleton) = inherited_target(mesh, "skel:skeleton")? else {
            return Ok(None);
        };
        let source = inherited_target(&skeleton, "skel:animationSource")?;
        let words = |name| {
            source
                .as_ref()
                .map_or(Ok(Vec::new()), |it| it.words(name))
                .map(places)
        };
        let track = |name| {
            source
                .as_ref()
                .map_or(Ok(Track::default()), |it| it.track(name))
        };
        let names = skeleton.words("joints")?;
        let (joint_places, channels) = (places(names.clone()), words("joints")?);
        let binds: Vec<_> = matrices(&skeleton.numbers("bindTransforms")?).collect();
        let rests: Vec<_> = matrices(&skeleton.numbers("restTransforms")?).collect();
        if binds.len() != names.len() {
            bail!(
                "its skeleton has {} joints and {} bind transforms",
                names.len(),
                binds.len()
            );
        }
        let joint = |(index, name): (usize, &String)| {
            let mut above = name.rmatch_indices('/').map(|(at, _)| &name[..at]);
            let parent = above
                .find_map(|it| joint_places.get(it).copied())
                .filter(|&it| it < index);
            let bound = || parent.map_or(binds[index], |it| binds[it].inverse() * binds[index]);
            Joint {
                parent,
                rest: rests.get(index).copied().unwrap_or_else(bound),
                inverse_bind: binds[index].inverse(),
                channel: channels.get(name).copied(),
            }
        };

        const INDICES: &str = "primvars:skel:jointIndices";
        let [weighted, ordered, bound] =
            [INDICES, "skel:joints", "primvars:skel:geomBindTransform"].map(|it| owner(mesh, it));
        let (weighted, own_order) = (weighted?, ordered?.words("skel:joints")?);
        let in_skeleton = |index: u32| match own_order.is_empty() {
            true => Some(index as usize),
            false => joint_places.get(own_order.get(index as usize)?).copied(),
        };
        let indices = weighted
            .indices(INDICES)?
            .into_iter()
            .map(|it| in_skeleton(it).unwrap_or(usize::MAX));
        let size = weighted.metadata(INDICES, "elementSize")?;
        if mesh.word("primvars:skel:skinningMethod")?.as_deref() == Some("dualQuaternion") {
            warn("skinning by dual quaternions is done linearly");
        }
        Ok(Some(Self {
            joints: names.iter().enumerate().map(joint).collect(),
            influences: indices
                .zip(weighted.numbers("primvars:skel:jointWeights")?)
                .collect(),
            per_point: size
                .and_then(|it| numbers(&it).pop())
                .map_or(1, |it| (it as usize).max(1)),
            bind: matrices(&bound?.numbers("primvars:skel:geomBindTransform")?)
                .next()
                .unwrap_or_default(),
            shapes: blend_shapes(mesh, &words("blendShapes")?, warn)?,
            animation: [
                track("translations")?,
                track("rotations")?,
                track("scales")?,
                track("blendShapeWeights")?,
            ],
            mesh_to_root: Transform::to_root(mesh)?,
            skeleton_to_root: Transform::to_root(&skeleton)?,
        }))
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        let transforms = self
            .mesh_to_root
            .tracks()
            .chain(self.skeleton_to_root.tracks());
        self.animation.iter().chain(transforms)
    }

    /// Applies the blend shapes. For each point, gives the skin's transform in the mesh's own space.
    pub fn pose(&self, time: f64, points: &mut [DVec3]) -> Vec<DAffine3> {
        let [translations, rotations, scales, weights] = &self.animation;
        let weights = weights.at(time);
        for shape in &self.shapes {
            let weight = weights.get(shape.channel).copied().unwrap_or(0.0);
            for &(index, offset) in &shape.offsets {
                if let Some(point) = points.get_mut(index as usize) {
                    *point += weight * offset;
                }
            }
        }
        let [translations, scales] =
            [translations, scales].map(|it| vectors(&it.at(time)).collect::<Vec<_>>());
        let rotations = rotations.rotations(time);
        let animated = |i: usize| {
            let scale = scales.get(i).copied().unwrap_or(DVec3::ONE);
            Some(DAffine3::from_scale_rotation_translation(
                scale,
                *rotations.get(i)?,
                *translations.get(i)?,
            ))
        };
        let root = self.mesh_to_root.at(time).inverse() * self.skeleton_to_root.at(time);
        let mut posed: Vec<DAffine3> = Vec::new();
        for joint in &self.joints {
            let local = joint.channel.and_then(animated).unwrap_or(joint.rest);
            posed.push(joint.parent.map_or(root, |it| posed[it]) * local);
        }
        let both = posed.iter().zip(&self.joints);
        let skinning: Vec<_> = both
            .map(|(posed, joint)| *posed * joint.inverse_bind * self.bind)
            .collect();
        let blended = |influences: &[(usize, f64)]| {
            let (mut sum, mut total) = (DAffine3::ZERO, 0.0);
            for (matrix, weight) in influences
                .iter()
                .filter_map(|it| Some((skinning.get(it.0)?, it.1)))
            {
                sum.matrix3 += matrix.matrix3 * weight;
                sum.translation += matrix.translation * weight;
                total += weight;
            }
            if total > 0.0 {
                DAffine3::from_scale(DVec3::splat(total.recip())) * sum
            } else {
                DAffine3::IDENTITY
            }
        };
        // A mesh that is scaled to nothing has no space of its own, and does not show.
        let each = self
            .influences
            .chunks(self.per_point)
            .filter(|_| root.is_finite())
            .map(blended);
        each.collect::<Vec<_>>()
            .into_iter()
            .cycle()
            .take(points.len())
            .collect()
    }
}

fn blend_shapes(
    mesh: &Values,
    channels: &HashMap<String, usize>,
    warn: &dyn Fn(&str),
) -> Result<Vec<BlendShape>> {
    let mut shapes = Vec::new();
    for (name, path) in mesh
        .words("skel:blendShapes")?
        .iter()
        .zip(mesh.targets("skel:blendShapeTargets")?)
    {
        let Some(&channel) = channels.get(name) else {
            continue;
        };
        let shape = mesh.at(&path);
        let names = shape.prim.property_names().map_err(super::values::failed)?;
        if names.iter().any(|it| it.starts_with("inbetweens:")) {
            warn("the in-betweens of blend shapes are left out");
        }
        let (offsets, indices) = (shape.numbers("offsets")?, shape.indices("pointIndices")?);
        let offsets = match indices.is_empty() {
            true => (0..).zip(vectors(&offsets)).collect(),
            false => indices.into_iter().zip(vectors(&offsets)).collect(),
        };
        shapes.push(BlendShape { channel, offsets });
    }
    Ok(shapes)
}
