//! Spectra become linear Rec. 709. Wavelengths are in nanometres.

use crate::formats::common::context::ReadContext;
use crate::formats::common::input::text;
use crate::scene::color::xyz_to_rec_709;
use crate::scene::error::{Result, bail, fault};
use glam::{Vec3, Vec4};
use std::path::Path;
use std::sync::LazyLock;

/// For each nanometre: the wavelength, and the observer's X, Y and Z with D65 in W.
static CIE: LazyLock<Vec<(f32, Vec4)>> = LazyLock::new(|| {
    let row =
        |line: &str| Vec4::from_slice(&line.split(' ').flat_map(str::parse).collect::<Vec<_>>());
    let rows: Vec<_> = include_str!("cie.txt")
        .lines()
        .filter(|it| !it.starts_with('#'))
        .map(row)
        .collect();
    let at = |i: usize| {
        (
            360.0 + i as f32,
            rows[i / 5].lerp(rows[i / 5 + 1], (i % 5) as f32 / 5.0),
        )
    };
    (0..5 * (rows.len() - 1)).map(at).collect()
});

fn weighted(spectrum: impl Fn(f32) -> f32, light: impl Fn(Vec4) -> f32) -> Vec3 {
    let term = |&(wavelength, cie): &(f32, Vec4)| {
        (spectrum(wavelength) * cie.truncate()).extend(cie.y) * light(cie)
    };
    let sum: Vec4 = CIE.iter().map(term).sum();
    (xyz_to_rec_709() * sum.truncate() / sum.w).max(Vec3::ZERO)
}

/// The colour of light. A constant 1 has a luminance of 1, and is a little pink.
pub fn radiance(spectrum: impl Fn(f32) -> f32) -> Vec3 {
    weighted(spectrum, |_| 1.0)
}

/// The colour of a surface in daylight. A constant 1 is white.
pub fn reflectance(spectrum: impl Fn(f32) -> f32) -> Vec3 {
    weighted(spectrum, |cie| cie.w)
}

/// For each wavelength, what it adds to each channel of daylight, where that is above zero.
pub fn channel_responses() -> impl Iterator<Item = (f32, Vec3)> {
    let matrix = xyz_to_rec_709();
    let response = move |cie: &Vec4| (matrix * cie.truncate() * cie.w).max(Vec3::ZERO);
    CIE.iter()
        .map(move |(wavelength, cie)| (*wavelength, response(cie)))
}

/// A black body's radiance, in watts for each square metre, steradian and nanometre.
pub fn planck(wavelength: f32, kelvin: f32) -> f32 {
    let (wavelength, kelvin) = (f64::from(wavelength), f64::from(kelvin.max(1.0)));
    (1.191_042_97e20 / (wavelength.powi(5) * (1.438_776_88e7 / (wavelength * kelvin)).exp_m1()))
        as f32
}

/// Pairs of a wavelength and a value, with straight lines between them.
pub struct Sampled(Vec<[f32; 2]>);

impl Sampled {
    pub fn new(numbers: &[f64]) -> Result<Self> {
        let (pairs @ [_, ..], []) = numbers.as_chunks() else {
            bail!(
                "a spectrum has {} numbers; expected pairs of a wavelength and a value",
                numbers.len()
            );
        };
        let mut pairs: Vec<_> = pairs.iter().map(|it| it.map(|x| x as f32)).collect();
        pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(Self(pairs))
    }

    /// From an `.spd` file.
    pub fn read(path: &Path, context: &ReadContext) -> Result<Self> {
        let mut numbers = Vec::new();
        for (index, line) in text(&context.read(path)?).split(['\n', '\r']).enumerate() {
            let words = line
                .split('#')
                .next()
                .unwrap_or_default()
                .split([' ', '\t', ',']);
            for word in words.filter(|it| !it.is_empty()) {
                let wrong = || {
                    fault!("expected a number, and found {word:?}")
                        .at(index + 1, None)
                        .in_file(path)
                };
                numbers.push(finite(word).ok_or_else(wrong)?);
            }
        }
        Self::new(&numbers).map_err(|e| e.in_file(path))
    }

    /// Zero beyond its ends.
    pub fn at(&self, wavelength: f32) -> f32 {
        let is_within = (self.0[0][0]..=self.0[self.0.len() - 1][0]).contains(&wavelength);
        if is_within {
            self.extended(wavelength)
        } else {
            0.0
        }
    }

    /// Constant beyond its ends.
    pub fn extended(&self, wavelength: f32) -> f32 {
        let next = self.0.partition_point(|it| it[0] <= wavelength);
        let [[from, a], [to, b]] =
            [next.saturating_sub(1), next.min(self.0.len() - 1)].map(|i| self.0[i]);
        if to > from {
            a + (b - a) * (wavelength - from) / (to - from)
        } else {
            a
        }
    }
}

pub fn finite(word: &str) -> Option<f64> {
    word.parse().ok().filter(|it: &f64| it.is_finite())
}
