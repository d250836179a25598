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
        + kernel_files!(
            "tables",
            "sample/sobol",
            "sample/mapping",
            "bvh/primitive",
            "bvh/node",
            "bvh/tie",
            "bvh/traverse",
            "surface/attributes",
            "surface/texture",
            "surface/surface",
            "bsdf/lobe",
            "bsdf/diffuse",
            "bsdf/ggx",
            "bsdf/beckmann",
            "bsdf/microfacet",
            "bsdf/fresnel",
            "bsdf/thin_film",
            "bsdf/gloss",
            "bsdf/glass",
            "bsdf/sheen",
            "bsdf/albedo",
            "bsdf/layer",
            "bsdf/bsdf",
            "bsdf/normal",
            "bsdf/principled",
            "bsdf/classic",
            "bsdf/material",
            "bsdf/media",
            "surface/cutout",
            "light/light",
            "light/environment",
            "light/solid_angle",
            "light/local",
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
            "integrator/restir",
            "integrator/direct_light",
            "integrator/shade_miss",
            "integrator/shade_surface",
            "integrator/aovs",
            "integrator/sample"
        )
}
