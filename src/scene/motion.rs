//! How an instance moves while the shutter is open.

use glam::{Affine3A, DAffine3, DMat3, DQuat};
use std::sync::Arc;

/// Points move in straight lines between keys, so a turn gets a key for this many radians.
const TURN_A_STEP: f64 = 0.07;
const MOST_STEPS: usize = 256;

/// Transforms that act on a shape before its instance's own. The first, as the shutter opens, changes
/// nothing, and the rest are evenly spaced until it closes.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion(Arc<[Affine3A]>);

impl Motion {
    /// Through these keys, which leave out the first. Points go from each to the next in straight lines.
    pub fn new(later_keys: impl IntoIterator<Item = Affine3A>) -> Self {
        let mut keys: Vec<_> = [Affine3A::IDENTITY].into_iter().chain(later_keys).collect();
        keys.resize(keys.len().max(2), Affine3A::IDENTITY);
        Self(keys.into())
    }

    /// Of an instance that has these transforms at even steps of time, and turns the short way between them.
    /// `None` if it stays where it is, or is flat at any of them.
    pub fn through(transforms: &[DAffine3]) -> Option<Self> {
        let is_flat = |it: &DAffine3| !it.inverse().is_finite();
        if transforms.iter().any(is_flat) {
            return None;
        }
        let turn = |pair: &[DAffine3]| rotation(&pair[0]).angle_between(rotation(&pair[1]));
        let most = transforms.windows(2).map(turn).fold(0.0, f64::max);
        let spans = transforms.len().checked_sub(1).filter(|it| *it > 0)?;
        Self::sampled(spans * steps_for(most), |time| {
            let at = time * spans as f64;
            let span = (at as usize).min(spans - 1);
            blend(&transforms[span], &transforms[span + 1], at - span as f64)
        })
    }

    /// The same, from its transform at any time from 0 to 1.
    pub(crate) fn sampled(steps: usize, at: impl Fn(f64) -> DAffine3) -> Option<Self> {
        let (open, steps) = (at(0.0), steps.clamp(1, MOST_STEPS));
        let back = open.inverse();
        let later: Vec<_> = (1..=steps).map(|it| at(it as f64 / steps as f64)).collect();
        let is_still = later.iter().all(|it| *it == open);
        (back.is_finite() && !is_still)
            .then(|| Self::new(later.iter().map(|it| (back * *it).as_affine3a())))
    }

    pub fn keys(&self) -> &[Affine3A] {
        &self.0
    }

    pub(crate) fn steps(&self) -> usize {
        self.0.len() - 1
    }

    pub(crate) fn at(&self, time: f64) -> DAffine3 {
        let at = time * self.steps() as f64;
        let step = (at as usize).min(self.steps() - 1);
        let [from, to] = [step, step + 1].map(|it| self.0[it].as_daffine3().to_cols_array());
        let share = at - step as f64;
        DAffine3::from_cols_array(&std::array::from_fn(|i| {
            from[i] + share * (to[i] - from[i])
        }))
    }

    /// That of a part whose transform within a moving whole is `placed`, and which may move by itself too.
    pub(crate) fn of_part(
        whole: Option<&Self>,
        placed: DAffine3,
        own: Option<&Self>,
    ) -> Option<Self> {
        let Some(whole) = whole else {
            return own.cloned();
        };
        let own_at = |time| own.map_or(DAffine3::IDENTITY, |it| it.at(time));
        let steps = whole.steps().max(own.map_or(1, Self::steps));
        Self::sampled(steps, |time| whole.at(time) * placed * own_at(time))
    }
}

/// For a turn of so many radians.
pub fn steps_for(turn: f64) -> usize {
    ((turn / TURN_A_STEP).ceil() as usize).clamp(1, MOST_STEPS)
}

/// Of the polar decomposition (Shoemake and Duff 1992). A mirror counts as stretch.
fn rotation(transform: &DAffine3) -> DQuat {
    let determinant = transform.matrix3.determinant();
    let start = transform.matrix3 * determinant.cbrt().recip();
    let nearer = |it: DMat3, _| (it + it.inverse().transpose()) * 0.5;
    DQuat::from_mat3(&(0..40).fold(start, nearer)).normalize()
}

fn blend(from: &DAffine3, to: &DAffine3, share: f64) -> DAffine3 {
    if from.matrix3 == to.matrix3 {
        let travel = share * (to.translation - from.translation);
        return DAffine3::from_translation(travel) * *from;
    }
    let turns = [from, to].map(rotation);
    let stretch = |it: &DAffine3, turn: DQuat| DMat3::from_quat(turn.inverse()) * it.matrix3;
    let stretch = stretch(from, turns[0]) * (1.0 - share) + stretch(to, turns[1]) * share;
    DAffine3::from_mat3_translation(
        DMat3::from_quat(turns[0].slerp(turns[1], share)) * stretch,
        from.translation.lerp(to.translation, share),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec3;

    #[test]
    fn what_turns_keeps_its_size_all_the_way() {
        let shape = DAffine3::from_scale(DVec3::new(-2.0, 1.0, 3.0));
        let at = |angle| DAffine3::from_rotation_y(angle) * shape;
        let motion = Motion::through(&[at(0.2), at(2.8)]).unwrap();
        for time in [0.0, 0.31, 0.5, 1.0] {
            let got = at(0.2) * motion.at(time);
            assert!(got.abs_diff_eq(at(0.2 + 2.6 * time), 3e-3), "{got}");
        }
        assert_eq!(Motion::through(&[at(0.2); 3]), None);
    }
}
