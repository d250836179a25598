//! From ufbx's vectors and matrices to glam's, and whose conventions a file follows.

use glam::{DAffine3, DVec3};

pub fn vector(it: ufbx::Vec3) -> DVec3 {
    DVec3::new(it.x, it.y, it.z)
}

pub fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

pub fn is_from_blender(scene: &ufbx::Scene) -> bool {
    matches!(
        scene.metadata.exporter,
        ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii
    )
}
