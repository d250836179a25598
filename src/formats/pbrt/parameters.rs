//! The values of a directive's parameters. What is never asked for gets a warning.

use super::parse::{Directive, Parameter};
use crate::formats::description::spectrum::{self, Sampled, planck};
use crate::formats::description::{MainFile, ior};
use crate::scene::color::{luminance, xyz_to_rec_709};
use crate::scene::error::{Result, bail, fault};
use glam::{DVec3, Vec3};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

/// Parameters that do not change what a picture converges to.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "diagonal", "faceIndices", "filename", "filter", "maxanisotropy", "maxdepth", "nsamples", "remaproughness", "samples", "savefp16",
    "shutterclose", "shutteropen", "trilinear", "focaldistance", "portal",
];

/// What a spectrum stands for, which decides how it becomes RGB.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Reflectance,
    Radiance,
    /// Such as an index of refraction.
    Quantity,
}

#[derive(Clone, Copy)]
pub struct Parameters<'list, 'a> {
    pub directive: &'a Directive,
    /// `Attribute` directives, whose parameters are defaults.
    pub inherited: &'list [&'a Directive],
    pub file: MainFile<'a>,
    pub is_v3: bool,
}

impl<'a> Parameters<'_, 'a> {
    /// The directive's first string.
    pub fn kind(self) -> &'a str {
        self.directive
            .arguments
            .strings
            .first()
            .map_or("", String::as_str)
    }

    pub fn get(self, name: &str) -> Option<&'a Parameter> {
        let mut all = [self.directive]
            .into_iter()
            .chain(self.inherited.iter().rev().copied());
        let found = all.find_map(|it| it.parameters.iter().rfind(|it| it.name == name));
        found.inspect(|it| it.is_read.store(true, Relaxed))
    }

    /// Gives one warning for the directive, and none for its parameters.
    pub fn approximate(self, what: impl std::fmt::Display) {
        self.file.warn(what);
        self.ignore_rest();
    }

    pub fn ignore_rest(self) {
        self.directive
            .parameters
            .iter()
            .for_each(|it| it.is_read.store(true, Relaxed));
    }

    pub fn warn_of_unread(self) {
        let unread = self
            .directive
            .parameters
            .iter()
            .filter(|it| !it.is_read.load(Relaxed));
        for Parameter { name, .. } in unread.filter(|it| !HARMLESS.contains(&it.name.as_str())) {
            self.file.warn(format!(
                "the parameter {name:?} of {} is left out",
                self.directive.name
            ));
        }
    }

    /// A list whose length is a multiple of `width`.
    pub fn numbers(self, name: &str, width: usize) -> Result<&'a [f64]> {
        match self.get(name).map(|it| &it.values) {
            Some(values)
                if values.strings.is_empty() && values.numbers.len().is_multiple_of(width) =>
            {
                Ok(&values.numbers)
            }
            Some(_) => bail!("expected {name:?} to be numbers, in groups of {width}"),
            None => Ok(&[]),
        }
    }

    pub fn float(self, name: &str, default: f32) -> Result<f32> {
        Ok(self
            .numbers(name, 1)?
            .first()
            .map_or(default, |&it| it as f32))
    }

    pub fn integer(
        self,
        name: &str,
        range: std::ops::RangeInclusive<u32>,
        default: u32,
    ) -> Result<u32> {
        let number = self
            .numbers(name, 1)?
            .first()
            .map_or(default.into(), |&it| it);
        match f64::from(number as u32) == number && range.contains(&(number as u32)) {
            true => Ok(number as u32),
            false => bail!(
                "expected {name:?} to be a whole number from {} to {}, and found {number}",
                range.start(),
                range.end()
            ),
        }
    }

    pub fn point(self, name: &str, default: DVec3) -> Result<DVec3> {
        Ok(self
            .numbers(name, 3)?
            .first_chunk()
            .map_or(default, |&it| it.into()))
    }

    pub fn string(self, name: &str) -> Option<&'a str> {
        self.get(name)?.values.strings.first().map(String::as_str)
    }

    pub fn boolean(self, name: &str, default: bool) -> Result<bool> {
        self.string(name).map_or(Ok(default), |it| {
            it.parse()
                .map_err(|_| fault!("expected {name:?} to be true or false"))
        })
    }

    /// Of a file that must be there.
    pub fn path(self, name: &str) -> Result<PathBuf> {
        self.file
            .context
            .find(self.file.path, name)
            .ok_or_else(|| fault!("the file {name:?} is missing"))
    }

    pub fn color(self, name: &str, meaning: Meaning, default: f32) -> Result<Vec3> {
        self.get(name)
            .map_or(Ok(Vec3::splat(default)), |it| self.color_of(it, meaning))
    }

    pub fn color_of(self, parameter: &Parameter, meaning: Meaning) -> Result<Vec3> {
        let (numbers, strings) = (&parameter.values.numbers[..], &parameter.values.strings[..]);
        let sampled = |samples: Sampled| match meaning {
            _ if self.is_v3 => spectrum::radiance(|at| samples.extended(at)),
            Meaning::Reflectance => spectrum::reflectance(|at| samples.at(at)),
            Meaning::Radiance => spectrum::radiance(|at| samples.at(at)),
            Meaning::Quantity => spectrum::radiance(|at| samples.extended(at)),
        };
        // Its peak, which Wien's law places, is 1.
        let black_body = |kelvin: f32| {
            spectrum::radiance(|at| {
                planck(at, kelvin) / planck(2.897_772e6 / kelvin.max(1.0), kelvin)
            })
        };
        let color = match (parameter.kind.as_str(), numbers, strings) {
            ("float" | "integer", &[value], []) => return Ok(Vec3::splat(value as f32)),
            ("rgb" | "color", &[r, g, b], []) => {
                return Ok(DVec3::new(r, g, b).as_vec3().max(Vec3::ZERO));
            }
            ("xyz", &[x, y, z], []) => {
                return Ok((xyz_to_rec_709() * DVec3::new(x, y, z).as_vec3()).max(Vec3::ZERO));
            }
            ("blackbody", &[kelvin], []) => black_body(kelvin as f32),
            ("blackbody", &[kelvin, scale], []) => black_body(kelvin as f32) * scale as f32,
            ("spectrum", _, []) => sampled(Sampled::new(numbers)?),
            ("spectrum", [], [name]) => match self.named_spectrum(name) {
                Some(color) => color,
                None => sampled(Sampled::read(&self.path(name)?, self.file.context)?),
            },
            (kind, ..) => bail!("\"{kind} {}\" is not a colour", parameter.name),
        };
        // Version 4 gives each light's spectrum a luminance of 1.
        let is_normalized = meaning == Meaning::Radiance && !self.is_v3;
        Ok(if is_normalized {
            color / luminance(color).max(f32::MIN_POSITIVE)
        } else {
            color
        })
    }

    fn named_spectrum(self, name: &str) -> Option<Vec3> {
        /// The correlated colour temperatures of the CIE's illuminants F1 to F12.
        const FLUORESCENT: [f32; 12] = [
            6430., 4230., 3450., 2940., 6350., 4150., 6500., 5000., 4150., 5000., 4000., 3000.,
        ];
        if let Some((metal, part)) = name
            .strip_prefix("metal-")
            .and_then(|it| it.rsplit_once('-'))
        {
            return Some(ior::conductor(metal)?[["eta", "k"].iter().position(|it| *it == part)?]);
        }
        let kelvin = match name {
            "stdillum-D65" => return Some(Vec3::ONE),
            "stdillum-A" => return Some(spectrum::radiance(|at| planck(at, 2856.0))),
            "stdillum-D50" => 5003.0,
            "illum-acesD60" => 6000.0,
            _ => match name.strip_prefix("stdillum-F") {
                Some(number) => *FLUORESCENT.get(number.parse::<usize>().ok()?.checked_sub(1)?)?,
                None => {
                    return ior::dielectric(name)
                        .filter(|_| name.starts_with("glass-"))
                        .map(Vec3::splat);
                }
            },
        };
        self.file.warn(format!(
            "the illuminant {name:?} becomes a black body of its colour temperature"
        ));
        Some(spectrum::radiance(|at| planck(at, kelvin)))
    }
}
