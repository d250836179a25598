//! The text that programs share: what is generated, and the files of `kernels/` in order.

use super::adaptive::NoiseArguments;
use super::guide::{self, FitArguments};
use super::launch::LaunchArguments;
use super::{device_scene, formulas, path_state, records, stages};
use crate::pack;
use crate::pack::declare::typedefs;
use crate::scene::Features;

/// Files of `kernels/`, each with a line that makes the compiler's messages name it.
macro_rules! kernel_files {
    ($($name:literal),* $(,)?) => {
        concat!($("#line 1 \"", $name, ".cl\"\n", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".cl"))),*)
    };
}
pub(crate) use kernel_files;

/// The generated declarations, and what every program has.
pub fn prelude() -> String {
    [
        &pack::records::defines(),
        &records::defines(),
        &typedefs(pack::records::layouts()),
        &typedefs(records::layouts()),
        &typedefs(guide::records::layouts()),
        kernel_files!("common", "warp", "sample/hash"),
        &formulas::functions(),
        kernel_files!("film/sums", "film/tone"),
    ]
    .concat()
}

/// Rays, surfaces, BSDFs and lights. A file uses only those before it.
pub fn library() -> String {
    prelude()
        + &pack::material_declarations()
        + &path_state::typedefs()
        + &guide::records::defines()
        + &device_scene::macros()
        + &pack::wavelengths::table()
        + kernel_files!(
            "tables",
            "sample/sobol",
            "sample/mapping",
            "bvh/primitive",
            "bvh/curve",
            "motion",
            "bvh/node",
            "bvh/tie",
            "bvh/traverse",
            "surface/attributes",
            "surface/texture",
            "surface/surface",
            "surface/curve",
            "surface/projection",
            "surface/hit",
            "surface/bevel",
            "volume/distance",
            "bsdf/lobe",
            "bsdf/diffuse",
            "bsdf/ggx",
            "bsdf/beckmann",
            "bsdf/microfacet",
            "bsdf/fresnel",
            "bsdf/thin_film",
            "bsdf/gloss",
            "bsdf/glass",
            "bsdf/dispersion",
            "bsdf/hair",
            "bsdf/sheen",
            "bsdf/albedo",
            "bsdf/layer",
            "bsdf/bsdf",
            "bsdf/normal",
            "bsdf/principled",
            "bsdf/cycles",
            "bsdf/classic",
            "bsdf/material",
            "bsdf/media",
            "surface/cutout",
            "volume/phase",
            "volume/grid",
            "volume/medium",
            "volume/tracking",
            "light/light",
            "light/environment",
            "light/solid_angle",
            "light/profile",
            "light/local",
            "light/distant",
            "light/tree",
            "light/sampler",
        )
}

/// The integrator, short of the kernels of its design.
pub fn integrator(features: Features) -> String {
    library()
        + &stages::macros(features)
        + &LaunchArguments::macros()
        + &NoiseArguments::macros()
        + &FitArguments::macros()
        + kernel_files!(
            "film/noise",
            "guide/quadtree",
            "guide/guide",
            "guide/lights",
            "guide/fit",
            "caustics/emit",
            "caustics/map",
            "integrator/work",
            "integrator/camera",
            "integrator/path",
            "integrator/training",
            "integrator/caustics",
            "integrator/split",
            "integrator/background",
            "integrator/restir",
            "integrator/forward_lobe",
            "integrator/direct_light",
            "integrator/shadow",
            "integrator/scatter",
            "integrator/volume_light",
            "integrator/shade_volume",
            "integrator/shade_miss",
            "integrator/shade_surface",
            "integrator/shade_subsurface",
            "integrator/aovs",
            "integrator/compositing",
            "integrator/sample"
        )
}
