//! Poses a glTF's instances, lights and cameras, at rest or at a moment of its animation.

use super::channel::Channel;
use super::deform::{Deformable, Deformation};
use super::nodes::{Local, NodeTree};
use crate::scene::error::Result;
use crate::scene::placement::{attach_camera, place_light};
use crate::scene::{Camera, Light, Pose, Rig, SharedMesh};
use glam::Affine3A;
use rayon::prelude::*;
use std::sync::Arc;

/// A mesh, and what gave it its shape.
type Deformed = (Deformation, SharedMesh);

pub struct NodeRig {
    pub(super) tree: NodeTree,
    pub(super) geometry: Vec<Deformable>,
    pub(super) parts: Vec<NodePrimitive>,
    /// Each skin's joints: a node, and the transform from the mesh's space to the node's.
    pub(super) skins: Vec<Vec<(usize, Affine3A)>>,
    pub(super) lights: Vec<(usize, Light)>,
    pub(super) cameras: Vec<(usize, Camera)>,
    pub(super) channels: Vec<Channel>,
    /// Each part's mesh at rest, which later poses share for as long as it is not deformed anew.
    pub(super) resting: Vec<Deformed>,
}

/// One primitive of one node. It makes an instance for each of its copies.
pub(super) struct NodePrimitive {
    pub node: usize,
    pub geometry: usize,
    pub skin: Option<usize>,
    pub copies: Arc<[Affine3A]>,
}

impl Rig for NodeRig {
    fn duration(&self) -> f32 {
        self.channels.iter().map(Channel::end).fold(0.0, f32::max)
    }

    fn key_times(&self) -> Vec<f32> {
        self.channels
            .iter()
            .flat_map(|it| it.times.iter().copied())
            .collect()
    }

    fn pose(&self, seconds: f32) -> Result<Pose> {
        Ok(self.posed(Some(seconds))?.0)
    }

    fn camera(&self, index: usize, seconds: f32) -> Camera {
        let (node, lens) = self.cameras[index];
        attach_camera(
            lens,
            &self.tree.transforms(&self.locals(Some(seconds)))[node],
        )
    }
}

impl NodeRig {
    fn locals(&self, seconds: Option<f32>) -> Vec<Local> {
        let mut locals = self.tree.rest.clone();
        if let Some(seconds) = seconds {
            self.channels
                .iter()
                .for_each(|channel| channel.apply(seconds, &mut locals));
        }
        locals
    }

    /// The pose of the nodes as the file lists them, which is remembered.
    pub(super) fn rest(&mut self) -> Result<Pose> {
        let (pose, meshes) = self.posed(None)?;
        self.resting = meshes;
        Ok(pose)
    }

    fn posed(&self, seconds: Option<f32>) -> Result<(Pose, Vec<Deformed>)> {
        let locals = self.locals(seconds);
        let world = self.tree.transforms(&locals);
        let deform = |(index, part): (usize, &NodePrimitive)| {
            let joints = part.skin.iter().flat_map(|&skin| &self.skins[skin]);
            let deformation = Deformation {
                weights: locals[part.node].weights.clone(),
                joints: joints.map(|&(node, bind)| world[node] * bind).collect(),
            };
            let mesh = match self.resting.get(index) {
                Some((rest, mesh)) if *rest == deformation => Ok(mesh.clone()),
                _ => self.geometry[part.geometry].deformed(&deformation),
            };
            Ok((
                deformation,
                mesh.map_err(|e| e.about(format!("node {}", part.node)))?,
            ))
        };
        let meshes: Vec<_> = self
            .parts
            .par_iter()
            .enumerate()
            .map(deform)
            .collect::<Result<_>>()?;
        let mut instances = Vec::new();
        for (part, (_, mesh)) in self.parts.iter().zip(&meshes) {
            // Joints take a skinned mesh all the way to the world.
            let node = part.skin.map_or(world[part.node], |_| Affine3A::IDENTITY);
            instances.extend(
                part.copies
                    .iter()
                    .map(|&copy| (Some(mesh.clone()), node * copy)),
            );
        }
        let light = |(node, light): &(usize, Light)| place_light(light, &world[*node]);
        let pose = Pose {
            instances,
            lights: self.lights.iter().map(light).collect(),
            cameras: self
                .cameras
                .iter()
                .map(|&(node, lens)| attach_camera(lens, &world[node]))
                .collect(),
        };
        Ok((pose, meshes))
    }
}
