//! A prim's attributes as plain numbers and words, whatever precision they were written in.

use crate::scene::error::{Error, Result, fault};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::sdf::{self, Value};
use openusd::usd::{Prim, TimeCode};
use std::borrow::Cow;

/// An error of openusd's, with its causes.
pub fn failed(error: impl std::fmt::Display) -> Error {
    fault!("{error:#}")
}

/// A quaternion is X, Y, Z and W.
pub fn numbers(value: &Value) -> Vec<f64> {
    macro_rules! flattened {
        ($($($one:ident $many:ident),+ => |$it:ident| $numbers:expr;)*) => {
            match value {
                $($(
                    Value::$one($it) => $numbers.map(f64::from).into(),
                    Value::$many(all) => all.iter().flat_map(|$it| $numbers.map(f64::from)).collect(),
                )+)*
                _ => Vec::new(),
            }
        };
    }
    flattened! {
        Bool BoolVec, Int IntVec, Uint UintVec, Half HalfVec, Float FloatVec, Double DoubleVec => |it| [*it];
        Int64 Int64Vec => |it| [*it as f64];
        Vec2h Vec2hVec, Vec2f Vec2fVec, Vec2d Vec2dVec => |it| [it.x, it.y];
        Vec3h Vec3hVec, Vec3f Vec3fVec, Vec3d Vec3dVec => |it| [it.x, it.y, it.z];
        Vec4h Vec4hVec, Vec4f Vec4fVec, Vec4d Vec4dVec, Quath QuathVec, Quatf QuatfVec, Quatd QuatdVec => |it| [it.x, it.y, it.z, it.w];
        Matrix4d Matrix4dVec => |it| it.0;
    }
}

pub fn word(value: Value) -> Option<String> {
    match value {
        Value::Token(it) => Some(it.into()),
        Value::String(it) => Some(it),
        _ => None,
    }
}

pub fn vectors(numbers: &[f64]) -> impl ExactSizeIterator<Item = DVec3> {
    numbers.as_chunks().0.iter().map(|it| DVec3::from(*it))
}

/// USD's rows are glam's columns, since it multiplies from the other side.
pub fn matrices(numbers: &[f64]) -> impl Iterator<Item = DAffine3> {
    numbers
        .as_chunks()
        .0
        .iter()
        .map(|it| DAffine3::from_mat4(DMat4::from_cols_array(it)))
}

/// What is negative is past the end of any list.
pub fn index(number: f64) -> u32 {
    if number < 0.0 {
        u32::MAX
    } else {
        number as u32
    }
}

/// An attribute at all times, which are time codes. It is empty if nothing was written.
#[derive(Clone, Default)]
pub struct Track(Vec<(f64, Vec<f64>)>);

impl Track {
    /// None, unless it changes.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        let keys = if self.changes() { &self.0[..] } else { &[] };
        keys.iter().map(|it| it.0)
    }

    pub fn changes(&self) -> bool {
        self.0.len() > 1
    }

    /// Its value at one time, for all times.
    pub fn frozen(&self, time: f64) -> Self {
        Self(vec![(time, self.held(time).into())])
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|it| 8 * it.1.len()).sum()
    }

    /// The samples before and after, and how far it is between them.
    fn around(&self, time: f64) -> (&[f64], &[f64], f64) {
        let next = self.0.partition_point(|it| it.0 <= time);
        match (self.0.get(next.saturating_sub(1)), self.0.get(next)) {
            (Some((start, a)), Some((end, b))) if next > 0 && a.len() == b.len() => {
                (a, b, (time - start) / (end - start))
            }
            (Some((_, a)), _) => (a, a, 0.0),
            (None, _) => (&[], &[], 0.0),
        }
    }

    pub fn held(&self, time: f64) -> &[f64] {
        self.around(time).0
    }

    pub fn at(&self, time: f64) -> Cow<'_, [f64]> {
        match self.around(time) {
            (a, _, 0.0) => a.into(),
            (a, b, t) => a.iter().zip(b).map(|(a, b)| a + (b - a) * t).collect(),
        }
    }

    pub fn number(&self, time: f64, default: f64) -> f64 {
        self.at(time).first().copied().unwrap_or(default)
    }

    pub fn indices(&self, time: f64) -> Vec<u32> {
        self.held(time).iter().copied().map(index).collect()
    }

    pub fn rotations(&self, time: f64) -> Vec<DQuat> {
        let (a, b, t) = self.around(time);
        let unit =
            |it: &[f64; 4]| DQuat::from_vec4(glam::DVec4::from(*it).normalize_or(glam::DVec4::W));
        let both = a.as_chunks().0.iter().zip(b.as_chunks().0);
        both.map(|(a, b)| unit(a).slerp(unit(b), t)).collect()
    }
}

/// A prim, read at the stage's start unless a track is asked for.
#[derive(Clone)]
pub struct Values {
    pub prim: Prim,
    pub start: f64,
}

impl Values {
    pub fn of(&self, prim: Prim) -> Self {
        Self { prim, ..*self }
    }

    pub fn at(&self, path: &sdf::Path) -> Self {
        self.of(self.prim.stage().prim(path.prim_path()))
    }

    pub fn kind(&self) -> Result<String> {
        Ok(self
            .prim
            .type_name()
            .map_err(failed)?
            .map(Into::into)
            .unwrap_or_default())
    }

    pub fn name(&self) -> String {
        self.prim.path().name().unwrap_or_default().into()
    }

    /// Itself, and then those above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        self.prim
            .path()
            .ancestors_below_root()
            .map(|path| self.at(&path))
    }

    /// Those that are defined and active.
    pub fn children(&self) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        for child in self.prim.children().map_err(failed)? {
            if child.specifier().map_err(failed)? == Some(sdf::Specifier::Def)
                && child.is_active().map_err(failed)?
            {
                children.push(self.of(child));
            }
        }
        Ok(children)
    }

    pub fn value(&self, name: &str) -> Result<Option<Value>> {
        let value = self.prim.attribute(name).get_at(TimeCode::new(self.start));
        Ok(value
            .map_err(failed)?
            .filter(|it| !matches!(it, Value::None | Value::ValueBlock)))
    }

    pub fn has(&self, name: &str) -> Result<bool> {
        Ok(self.value(name)?.is_some())
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.value(name)?.as_ref().map(numbers).unwrap_or_default())
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.numbers(name)?.first().copied().unwrap_or(default))
    }

    pub fn indices(&self, name: &str) -> Result<Vec<u32>> {
        Ok(self.numbers(name)?.into_iter().map(index).collect())
    }

    pub fn word(&self, name: &str) -> Result<Option<String>> {
        Ok(self.value(name)?.and_then(word))
    }

    pub fn words(&self, name: &str) -> Result<Vec<String>> {
        Ok(match self.value(name)? {
            Some(Value::TokenVec(all)) => all.into_iter().map(Into::into).collect(),
            Some(Value::StringVec(all)) => all,
            _ => Vec::new(),
        })
    }

    pub fn metadata(&self, name: &str, key: &str) -> Result<Option<Value>> {
        self.prim.attribute(name).get_metadata(key).map_err(failed)
    }

    pub fn targets(&self, name: &str) -> Result<Vec<sdf::Path>> {
        self.prim.relationship(name).targets().map_err(failed)
    }

    pub fn changes(&self, name: &str) -> Result<bool> {
        self.prim
            .attribute(name)
            .value_might_be_time_varying()
            .map_err(failed)
    }

    pub fn track(&self, name: &str) -> Result<Track> {
        self.track_of(name, numbers)
    }

    pub fn track_of(&self, name: &str, convert: impl Fn(&Value) -> Vec<f64>) -> Result<Track> {
        let query = self.prim.attribute(name).query();
        let mut times = query.time_sample_times().map_err(failed)?;
        times.retain(|it| it.is_finite());
        if times.is_empty() {
            times.push(self.start);
        }
        let sample = |time| {
            let value: Option<Value> = query.get_at(TimeCode::new(time)).map_err(failed)?;
            Ok((time, value.as_ref().map(&convert).unwrap_or_default()))
        };
        let mut keys = times.into_iter().map(sample).collect::<Result<Vec<_>>>()?;
        if keys.iter().all(|it| it.1 == keys[0].1) {
            keys.truncate(1);
        }
        Ok(Track(keys))
    }
}
