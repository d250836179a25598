//! What an object in a scene file does while the shutter is open.

use super::schema::records;
use super::transform::{Matrix, compose};
use super::values::{Position, Rules, Size, Vector};
use crate::scene::motion::steps_for;
use crate::scene::{Motion, limits};
use glam::{DAffine3, DVec3, Vec3};

records! {
    Movement [] { position: Vector, rotation: Vector, scale: Size, keys: Vec<Matrix> }
}

impl Movement {
    /// Of an object that has this transform as the shutter opens.
    pub fn read(&self, transform: DAffine3) -> Option<Motion> {
        if let Some(keys) = &self.keys {
            let key = |it: &Matrix| compose((None, None, None, Some(*it))).as_affine3a();
            return Some(Motion::new(keys.iter().map(key)));
        }
        let (travel, turn) = (
            self.position.unwrap_or_default().0,
            self.rotation.unwrap_or_default().0,
        );
        let (growth, origin) = (
            self.scale.map_or(Vec3::ONE, Vec3::from),
            transform.translation,
        );
        Motion::sampled(
            steps_for(turn.abs().element_sum().to_radians().into()),
            |time| {
                let place = Position(origin + time * travel.as_dvec3());
                let (turn, scale) = (
                    Vector(time as f32 * turn),
                    Size(Vec3::ONE.lerp(growth, time as f32)),
                );
                compose((Some(place), Some(turn), Some(scale), None))
                    * DAffine3::from_mat3(transform.matrix3)
            },
        )
    }

    pub fn write(motion: &Motion) -> Self {
        let key = |it: &glam::Affine3A| {
            it.to_cols_array_2d()
                .map(|it| Position::of(it.into(), DVec3::ZERO))
        };
        Self {
            keys: Some(motion.keys()[1..].iter().map(key).collect()),
            ..Self::default()
        }
    }
}

impl Rules for Movement {
    fn broken(&self) -> Option<String> {
        let keys = self.keys.as_ref().map(Vec::len);
        if keys.is_some() && (self.position.or(self.rotation).is_some() || self.scale.is_some()) {
            Some("expected a motion to have `keys` alone, or no `keys`".into())
        } else if self.scale.is_some_and(|it| it.0.min_element() <= 0.0) {
            Some("expected a motion's scale to be above 0".into())
        } else {
            limits::MOTION_KEYS
                .check(keys? + 1)
                .err()
                .map(|it| it.cause)
        }
    }
}
