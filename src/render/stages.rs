//! The stages that shade a path after its ray has ended. Both designs are generated from this table.

use crate::scene::Features;

/// Each stage, with the features that it needs, in the order of launching. `shade_NAME` in
/// `kernels/integrator` is its function, and `STAGE_NAME` its number.
const SHADING: &[(&str, Features)] = &[
    ("volume", Features::VOLUMES),
    ("miss", Features::empty()),
    ("surface", Features::empty()),
    ("subsurface", Features::SUBSURFACE),
];

/// In the wavefront each has a queue.
pub const QUEUES: usize = SHADING.len();

pub fn shading(features: Features) -> impl Iterator<Item = &'static str> {
    SHADING
        .iter()
        .filter(move |it| features.contains(it.1))
        .map(|it| it.0)
}

/// The stages' numbers, and `SHADING_STAGES`, which applies a macro to the name and number of each
/// in use. The two that trace, a path's ray and its shadow ray, are numbered after those that shade.
pub fn macros(features: Features) -> String {
    let all = SHADING
        .iter()
        .map(|it| it.0)
        .chain(["intersect", "shadow", "done"]);
    let define = |(number, name): (usize, &str)| {
        format!("#define STAGE_{} {number}u\n", name.to_uppercase())
    };
    let used: String = shading(features)
        .map(|name| format!(" X({name}, STAGE_{})", name.to_uppercase()))
        .collect();
    all.enumerate().map(define).collect::<String>() + &format!("#define SHADING_STAGES(X){used}\n")
}
