//! Media and what lies under a surface, as both formats give them. A medium is held as a material without a surface.

use super::material::{absorb, is_invisible};
use crate::scene::{Bsdf, InlineMaterial};
use glam::Vec3;

/// Reduced scattering and absorption for each millimetre, measured by Jensen et al. 2001, "A practical model for subsurface light transport".
#[rustfmt::skip]
const MEASURED: &[(&str, [f32; 3], [f32; 3])] = &[
    ("apple", [2.29, 2.39, 1.97], [0.003, 0.0034, 0.046]), ("chicken1", [0.15, 0.21, 0.38], [0.015, 0.077, 0.19]),
    ("chicken2", [0.19, 0.25, 0.32], [0.018, 0.088, 0.2]), ("cream", [7.38, 5.47, 3.15], [0.0002, 0.0028, 0.0163]),
    ("ketchup", [0.18, 0.07, 0.03], [0.061, 0.97, 1.45]), ("marble", [2.19, 2.62, 3.0], [0.0021, 0.0041, 0.0071]),
    ("potato", [0.68, 0.7, 0.55], [0.0024, 0.009, 0.12]), ("skimmilk", [0.7, 1.22, 1.9], [0.0014, 0.0025, 0.0142]),
    ("skin1", [0.74, 0.88, 1.01], [0.032, 0.17, 0.48]), ("skin2", [1.09, 1.59, 1.79], [0.013, 0.07, 0.145]),
    ("spectralon", [11.6, 20.4, 14.9], [0.0; 3]), ("wholemilk", [2.55, 3.21, 3.77], [0.0011, 0.0024, 0.014]),
];

/// Its scattering, and its absorption.
pub fn measured(name: &str) -> Option<[Vec3; 2]> {
    let row = MEASURED.iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
    Some([row.1.into(), row.2.into()])
}

pub fn of_coefficients([scattering, absorption]: [Vec3; 2], g: f32) -> InlineMaterial {
    let density = (scattering + absorption).max(Vec3::ZERO);
    InlineMaterial {
        density,
        phase_anisotropy: g,
        ..InlineMaterial::volume(
            0.0,
            scattering / density.max(Vec3::splat(f32::MIN_POSITIVE)),
        )
    }
}

/// The glossy surface that a deep, homogeneous medium makes (van de Hulst 1980).
pub fn as_subsurface(medium: &InlineMaterial) -> InlineMaterial {
    let reduced = 1.0 - medium.albedo * medium.phase_anisotropy;
    let s = ((1.0 - medium.albedo) / reduced).map(|it| it.max(0.0).sqrt());
    let color = (1.0 - s) * (1.0 - 0.139 * s) / (1.0 + 1.17 * s);
    InlineMaterial::subsurface(
        color,
        (medium.density * reduced).max(Vec3::splat(1e-12)).recip(),
    )
}

/// Puts a medium inside a surface, or with `None` empties it. In both formats it displaces the one outside.
pub fn fill(surface: &mut InlineMaterial, medium: Option<&InlineMaterial>) {
    if is_invisible(surface) {
        *surface = InlineMaterial {
            name: std::mem::take(&mut surface.name),
            bsdf: Bsdf::Null,
            solid: true,
            ..InlineMaterial::default()
        };
    }
    let Some(medium) = medium else { return };
    let is_clear = medium.albedo == Vec3::ZERO && medium.medium_emission == Vec3::ZERO;
    if is_clear && medium.grids.is_empty() && surface.bounds_medium() {
        return absorb(surface, medium.density);
    }
    (surface.density, surface.albedo) = (medium.density, medium.albedo);
    (surface.phase_anisotropy, surface.medium_emission) =
        (medium.phase_anisotropy, medium.medium_emission);
    surface.grids = medium.grids.clone();
}

/// Hair with so much of each pigment.
pub fn with_melanin(hair: InlineMaterial, brown: f32, red: f32) -> InlineMaterial {
    InlineMaterial {
        base_color: Vec3::ONE.into(),
        melanin: (brown + red).into(),
        melanin_redness: red / (brown + red).max(f32::MIN_POSITIVE),
        ..hair
    }
}

/// Hair that absorbs so much: the inverse of `hair_absorption` in `kernels/bsdf/hair.cl`.
pub fn with_absorption(hair: InlineMaterial, absorption: Vec3) -> InlineMaterial {
    let terms = [0.245, 5.574, -10.73, 2.532, -0.215, 5.969];
    let factor = terms
        .iter()
        .fold(0.0, |sum, it| sum * hair.azimuthal_roughness + it);
    InlineMaterial {
        base_color: absorption
            .map(|it| (-it.max(0.0).sqrt() * factor).exp())
            .into(),
        ..hair
    }
}
