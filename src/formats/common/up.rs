//! Models disagree about which way is up.

use glam::{Affine2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The axis that points up in a model file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
}

impl Up {
    /// The exact quarter turn that takes this axis to +Y.
    pub fn upright(self) -> glam::Affine3A {
        let [x, y, z] = match self {
            Self::X => [Vec3::Y, Vec3::NEG_X, Vec3::Z],
            Self::Y => Vec3::AXES,
            Self::Z => [Vec3::X, Vec3::NEG_Z, Vec3::Y],
        };
        glam::Affine3A::from_mat3(glam::Mat3::from_cols(x, y, z))
    }
}

/// From a transform of texture coordinates whose V counts upwards, the same for claro's.
pub fn v_downwards(transform: Affine2) -> Affine2 {
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * transform * flip
}
