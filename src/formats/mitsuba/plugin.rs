//! One element of the tree, with the values of its properties. What is never asked for gets a warning.

use super::document::{Document, Node};
use crate::formats::description::spectrum::finite;
use crate::formats::description::{MainFile, Place};
use crate::scene::error::{Error, Result};
use glam::{DAffine3, DMat3, DMat4, DVec3};
use std::fmt::Display;
use std::path::PathBuf;

/// Properties that do not change what a picture converges to.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "accel", "attach_log", "banner", "cache", "collapse", "compensate", "component_format", "file_format", "focus_distance", "format",
    "high_quality_edges", "max_anisotropy", "mis_compensation", "name", "pixel_format", "resolution", "sample_border", "sample_visible",
    "sampling_weight", "shutter_close", "shutter_open", "specular_sampling_weight",
];

#[derive(Clone, Copy)]
pub struct Plugin<'a, 'file> {
    pub document: &'a Document,
    pub file: MainFile<'file>,
    pub index: usize,
}

impl<'a> Plugin<'a, '_> {
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index]
    }

    pub fn tag(self) -> &'a str {
        &self.node().tag
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node().attribute(name)
    }

    /// Its `type`.
    pub fn kind(self) -> &'a str {
        self.attribute("type").unwrap_or_default()
    }

    pub fn place(self) -> &'a Place {
        &self.node().place
    }

    pub fn fault(self, cause: impl Display) -> Error {
        self.place().fault(cause)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node()
            .children
            .iter()
            .map(move |&index| Self { index, ..self })
    }

    /// What it refers to, or else itself.
    pub fn target(self) -> Result<Self> {
        let id = self.attribute("id").unwrap_or_default();
        match self.document.ids.get(id) {
            _ if self.tag() != "ref" => Ok(self),
            Some(&index) => Ok(Self { index, ..self }),
            None => Err(self.fault(format!("nothing has the id {id:?}"))),
        }
    }

    fn take(self) -> Result<Self> {
        let target = self.target()?;
        [self, target]
            .iter()
            .for_each(|it| it.node().is_read.set(true));
        Ok(target)
    }

    pub fn get(self, name: &str) -> Result<Option<Self>> {
        self.children()
            .find(|it| it.attribute("name") == Some(name))
            .map(Self::take)
            .transpose()
    }

    /// The children of one tag, whatever their names.
    pub fn all(self, tag: &str) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for child in self.children() {
            if child.target()?.tag() == tag {
                found.push(child.take()?);
            }
        }
        Ok(found)
    }

    pub fn first(self, tag: &str) -> Result<Option<Self>> {
        Ok(self.all(tag)?.first().copied())
    }

    /// Spares its other properties their warnings.
    pub fn ignore_rest(self) {
        for child in self
            .children()
            .filter(|it| !it.node().is_read.replace(true))
        {
            child.ignore_rest();
        }
    }

    /// Gives one warning for it, and none for its properties.
    pub fn approximate(self, how: &str) {
        self.file
            .warn(format!("the {} {:?} {how}", self.tag(), self.kind()));
        self.ignore_rest();
    }

    /// Of it and all that it holds, if it was read.
    pub fn warn_of_unread(self) {
        let name = self.attribute("name");
        match self.tag() {
            _ if self.node().is_read.get() || self.index == 0 => {}
            // It may be a library's, or is met where it is used.
            _ if self.attribute("id").is_some() && name.is_none() => return,
            _ if name.is_some_and(|it| HARMLESS.contains(&it)) => return,
            tag => {
                return self.file.warn(format!(
                    "<{tag}> {:?} is left out",
                    name.unwrap_or(self.kind())
                ));
            }
        }
        self.children().for_each(Self::warn_of_unread);
    }

    pub fn value(self) -> Result<&'a str> {
        self.attribute("value")
            .ok_or_else(|| self.fault(format!("<{}> has no value", self.tag())))
    }

    /// Those in an attribute.
    pub fn numbers(self, attribute: &str) -> Result<Vec<f64>> {
        let text = self.attribute(attribute).unwrap_or_default();
        let words = text
            .split(|c: char| c.is_whitespace() || ",:".contains(c))
            .filter(|it| !it.is_empty());
        let number = |word| {
            finite(word).ok_or_else(|| self.fault(format!("expected a number, and found {word:?}")))
        };
        words.map(number).collect()
    }

    pub fn number(self, attribute: &str) -> Result<f64> {
        match self.numbers(attribute)?[..] {
            [number] => Ok(number),
            _ => Err(self.fault(format!(
                "expected one number as the {attribute} of <{}>",
                self.tag()
            ))),
        }
    }

    /// From one number or three in an attribute.
    pub fn triple(self, attribute: &str) -> Result<DVec3> {
        match self.numbers(attribute)?[..] {
            [all] => Ok(DVec3::splat(all)),
            [x, y, z] => Ok(DVec3::new(x, y, z)),
            _ => Err(self.fault(format!(
                "expected one number or three as the {attribute} of <{}>",
                self.tag()
            ))),
        }
    }

    /// From its `value`, or its `x`, `y` and `z`.
    fn xyz(self, default: f64) -> Result<DVec3> {
        let one = |axis| {
            self.attribute(axis)
                .map_or(Ok(default), |_| self.number(axis))
        };
        match self.attribute("value") {
            Some(_) => self.triple("value"),
            None => Ok(DVec3::new(one("x")?, one("y")?, one("z")?)),
        }
    }

    pub fn optional_float(self, name: &str) -> Result<Option<f32>> {
        self.get(name)?
            .map(|it| Ok(it.number("value")? as f32))
            .transpose()
    }

    pub fn float(self, name: &str, default: f32) -> Result<f32> {
        Ok(self.optional_float(name)?.unwrap_or(default))
    }

    pub fn integer(
        self,
        name: &str,
        range: std::ops::RangeInclusive<i64>,
        default: i64,
    ) -> Result<i64> {
        let Some(child) = self.get(name)? else {
            return Ok(default);
        };
        let (text, (least, most)) = (child.value()?, (range.start(), range.end()));
        let wrong = || {
            child.fault(format!(
                "expected {name} to be a whole number from {least} to {most}, and found {text:?}"
            ))
        };
        text.parse()
            .ok()
            .filter(|it| range.contains(it))
            .ok_or_else(wrong)
    }

    pub fn boolean(self, name: &str, default: bool) -> Result<bool> {
        let read = |it: Self| {
            it.value()?
                .to_lowercase()
                .parse()
                .map_err(|_| it.fault(format!("expected {name} to be true or false")))
        };
        self.get(name)?.map_or(Ok(default), read)
    }

    pub fn string(self, name: &str) -> Result<Option<&'a str>> {
        self.get(name)?.map(Self::value).transpose()
    }

    /// The value that a string names; the first is the default.
    pub fn choice<T: Copy>(self, name: &str, known: &[(&str, T)]) -> Result<T> {
        let word = self.string(name)?.unwrap_or(known[0].0);
        let wrong = || {
            self.place().blame(crate::scene::error::unknown(
                name,
                word,
                known.iter().map(|it| it.0),
            ))
        };
        known
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(word))
            .map(|it| it.1)
            .ok_or_else(wrong)
    }

    pub fn vector(self, name: &str) -> Result<Option<DVec3>> {
        self.get(name)?.map(|it| it.xyz(0.0)).transpose()
    }

    /// From the scene's folder.
    pub fn filename(self) -> Result<String> {
        let name = self.attribute("filename").or(self.string("filename")?);
        let name = name.ok_or_else(|| {
            self.fault(format!(
                "the {} {:?} has no filename",
                self.tag(),
                self.kind()
            ))
        })?;
        Ok(self.document.locate(name, self.place(), self.file))
    }

    /// Of a file that must be there.
    pub fn path(self) -> Result<PathBuf> {
        let name = self.filename()?;
        self.file
            .context
            .find(self.file.path, &name)
            .ok_or_else(|| self.fault(format!("the file {name:?} is missing")))
    }

    pub fn transform(self, name: &str) -> Result<DAffine3> {
        let Some(mut steps) = self.get(name)? else {
            return Ok(DAffine3::IDENTITY);
        };
        steps.ignore_rest();
        if steps.tag() == "animation" {
            self.file.warn("what is animated stays where it starts");
            steps = steps.children().next().unwrap_or(steps);
        }
        steps
            .children()
            .try_fold(DAffine3::IDENTITY, |so_far, step| Ok(step.step()? * so_far))
    }

    fn step(self) -> Result<DAffine3> {
        let direction = |it: DVec3| {
            it.try_normalize()
                .ok_or_else(|| self.fault(format!("<{}> has no direction", self.tag())))
        };
        Ok(match self.tag() {
            "translate" => DAffine3::from_translation(self.xyz(0.0)?),
            "scale" => DAffine3::from_scale(self.xyz(1.0)?),
            "rotate" => DAffine3::from_axis_angle(
                direction(self.xyz(0.0)?)?,
                self.number("angle")?.to_radians(),
            ),
            "matrix" => match &self.numbers("value")?[..] {
                rows if rows.len() == 16 => {
                    DAffine3::from_mat4(DMat4::from_cols_slice(rows).transpose())
                }
                rows if rows.len() == 9 => {
                    DAffine3::from_mat3(DMat3::from_cols_slice(rows).transpose())
                }
                rows => {
                    return Err(self.fault(format!(
                        "a matrix has {} numbers; expected 16 or 9",
                        rows.len()
                    )));
                }
            },
            "lookat" => {
                let origin = self.triple("origin")?;
                let ahead = direction(self.triple("target")? - origin)?;
                let up = self
                    .attribute("up")
                    .map_or(Ok(ahead.any_orthonormal_vector()), |_| self.triple("up"))?;
                let left = direction(up.cross(ahead))?;
                DAffine3::from_cols(left, ahead.cross(left), ahead, origin)
            }
            tag => return Err(self.fault(format!("<{tag}> is not a step of a transform"))),
        })
    }
}
