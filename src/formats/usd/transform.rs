//! A prim's stack of transform operations. Each is interpolated by itself, so a full turn stays one.

use super::values::{Track, Values, matrices, vectors};
use crate::scene::error::{Result, bail};
use glam::{DAffine3, DQuat, DVec3};

#[derive(Clone)]
enum Kind {
    /// Along these axes, one for each number.
    Translate(Vec<usize>),
    Scale(Vec<usize>),
    /// About these axes in turn.
    Rotate(Vec<usize>),
    Orient,
    Matrix,
}

#[derive(Clone)]
struct Operation {
    kind: Kind,
    track: Track,
    is_inverse: bool,
}

#[derive(Clone, Default)]
pub struct Transform {
    /// The outermost first.
    operations: Vec<Operation>,
    /// Whether its parents' transforms do not apply.
    pub resets: bool,
}

impl Transform {
    pub fn read(prim: &Values) -> Result<Self> {
        let mut transform = Self::default();
        for entry in prim.words("xformOpOrder")? {
            if entry == "!resetXformStack!" {
                transform = Self {
                    operations: Vec::new(),
                    resets: true,
                };
                continue;
            }
            let name = entry.trim_start_matches("!invert!");
            let word = name.split(':').nth(1).unwrap_or_default();
            let verb = word.trim_end_matches(['X', 'Y', 'Z']);
            let axes = Some(&word[verb.len()..])
                .filter(|it| !it.is_empty())
                .unwrap_or("XYZ");
            let axes = axes.bytes().map(|it| usize::from(it - b'X')).collect();
            let kind = match verb {
                "translate" => Kind::Translate(axes),
                "scale" => Kind::Scale(axes),
                "rotate" => Kind::Rotate(axes),
                "orient" => Kind::Orient,
                "transform" => Kind::Matrix,
                _ => bail!("unknown transform operation {entry:?}"),
            };
            transform.operations.push(Operation {
                kind,
                track: prim.track(name)?,
                is_inverse: name != entry,
            });
        }
        Ok(transform)
    }

    /// That of a prim and all above it, up to the stage's root or its prototype's.
    pub fn to_root(prim: &Values) -> Result<Self> {
        let mut whole = Self::default();
        for ancestor in prim.ancestors() {
            let outer = Self::read(&ancestor)?;
            whole.operations.splice(..0, outer.operations);
            if outer.resets {
                break;
            }
        }
        Ok(whole)
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.operations.iter().map(|it| &it.track)
    }

    pub fn at(&self, time: f64) -> DAffine3 {
        let each = self.operations.iter().filter_map(|it| it.at(time));
        each.fold(DAffine3::IDENTITY, |outer, inner| outer * inner)
    }
}

impl Operation {
    fn at(&self, time: f64) -> Option<DAffine3> {
        let numbers = self.track.at(time);
        let vector = |axes: &[usize], rest: f64| match (axes, &*numbers) {
            (&[axis], &[number]) => Some(DVec3::from(
                [0, 1, 2].map(|i| if i == axis { number } else { rest }),
            )),
            _ => vectors(&numbers).next(),
        };
        let matrix = match &self.kind {
            Kind::Translate(axes) => DAffine3::from_translation(vector(axes, 0.0)?),
            Kind::Scale(axes) => DAffine3::from_scale(vector(axes, 1.0)?),
            Kind::Rotate(axes) => {
                let degrees = vector(axes, 0.0)?;
                let turn =
                    |&i: &usize| DQuat::from_axis_angle(DVec3::AXES[i], degrees[i].to_radians());
                DAffine3::from_quat(axes.iter().rev().map(turn).product())
            }
            Kind::Orient => DAffine3::from_quat(*self.track.rotations(time).first()?),
            Kind::Matrix => matrices(&numbers).next()?,
        };
        Some(if self.is_inverse {
            matrix.inverse()
        } else {
            matrix
        })
    }
}
