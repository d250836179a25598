//! Morph targets and skinning.

use crate::scene::error::{Result, bail};
use crate::scene::{Mesh, SharedMesh};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;
use std::borrow::Cow;

pub struct Deformable {
    pub mesh: SharedMesh,
    pub targets: Vec<Target>,
    pub influences: Vec<Influence>,
}

/// Offsets of each vertex. An attribute that the target leaves alone is empty.
pub struct Target {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// Four joints of each vertex, and their weights.
pub struct Influence {
    pub joints: Vec<[f32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// All that a deformed mesh depends on.
#[derive(Clone, Default, PartialEq)]
pub struct Deformation {
    pub weights: Vec<f32>,
    /// From the mesh's space to the world's, for each joint. Empty without a skin.
    pub joints: Vec<Affine3A>,
}

impl Deformable {
    pub fn deformed(&self, by: &Deformation) -> Result<SharedMesh> {
        let mut mesh = Cow::Borrowed(&*self.mesh);
        for (target, &weight) in self
            .targets
            .iter()
            .zip(&by.weights)
            .filter(|(_, w)| **w != 0.0)
        {
            let mesh = mesh.to_mut();
            let shift = |(value, offset): (&mut Vec3, &Vec3)| *value += weight * *offset;
            mesh.positions
                .iter_mut()
                .zip(&target.positions)
                .for_each(shift);
            mesh.normals.iter_mut().zip(&target.normals).for_each(shift);
            for (tangent, offset) in mesh.tangents.iter_mut().zip(&target.tangents) {
                *tangent += weight * offset.extend(0.0);
            }
        }
        if !by.joints.is_empty() {
            self.skin(mesh.to_mut(), &by.joints)?;
        }
        match mesh {
            Cow::Borrowed(_) => Ok(self.mesh.clone()),
            Cow::Owned(changed) => SharedMesh::new(changed),
        }
    }

    fn skin(&self, mesh: &mut Mesh, joints: &[Affine3A]) -> Result<()> {
        let blends = (0..mesh.positions.len())
            .into_par_iter()
            .map(|vertex| self.blend(vertex, joints));
        let blends: Vec<Affine3A> = blends.collect::<Result<_>>()?;
        mesh.positions
            .par_iter_mut()
            .zip(&blends)
            .for_each(|(p, m)| *p = m.transform_point3(*p));
        mesh.normals
            .par_iter_mut()
            .zip(&blends)
            .for_each(|(normal, blend)| {
                // Cofactors carry normals like the inverse transpose, and exist for every matrix.
                let [x, y, z] = [0, 1, 2].map(|i| blend.matrix3.col(i));
                let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
                *normal = (cofactors * *normal).normalize_or_zero()
                    * blend.matrix3.determinant().signum();
            });
        mesh.tangents
            .par_iter_mut()
            .zip(&blends)
            .for_each(|(tangent, blend)| {
                let sign = tangent.w * blend.matrix3.determinant().signum();
                *tangent = blend.transform_vector3(tangent.truncate()).extend(sign);
            });
        if blends
            .first()
            .is_some_and(|blend| blend.matrix3.determinant() < 0.0)
        {
            mesh.triangles
                .iter_mut()
                .for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(())
    }

    /// The weighted mean of a vertex's joints. Quantized weights do not quite add up to one.
    fn blend(&self, vertex: usize, joints: &[Affine3A]) -> Result<Affine3A> {
        let (mut matrix, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
        let pairs = self
            .influences
            .iter()
            .flat_map(|i| i.joints[vertex].into_iter().zip(i.weights[vertex]));
        for (index, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
            let Some(joint) = joints.get(index as usize) else {
                bail!(
                    "a vertex follows joint {index}, but the skin has only {}",
                    joints.len()
                );
            };
            matrix += joint.matrix3 * weight;
            translation += joint.translation * weight;
            total += weight;
        }
        Ok(match total == 0.0 {
            true => joints[0],
            false => Affine3A {
                matrix3: matrix / total,
                translation: translation / total,
            },
        })
    }
}
