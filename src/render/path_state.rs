//! A path's state, declared once.
//!
//! The kernels' structs come from this table, and so do the wavefront's arrays, with a `load_NAME` and a
//! `store_NAME` for each. An array holds only the fields that the program's features need; the rest
//! load as zero. Fields are grouped by the stages that use them, so that each reads little else.

use crate::scene::Features;

pub struct Array {
    pub name: &'static str,
    /// The struct that its fields belong to.
    of: &'static str,
    /// Each with its type, and the features that must all be on for it to be stored.
    fields: &'static [(&'static str, &'static str, Features)],
}

const ALWAYS: Features = Features::empty();

#[rustfmt::skip]
pub const ARRAYS: &[Array] = &[
    Array { name: "ray", of: "PathState", fields: &[
        ("float3", "origin", ALWAYS),
        ("float3", "direction", ALWAYS),
        // Surfaces so far, and those among them at which it scattered.
        ("uint", "vertex", ALWAYS),
        ("uint", "bounces", ALWAYS),
        // Makes its rays' choices at see-through surfaces.
        ("uint", "ray_key", Features::CUTOUTS),
        ("float", "time", Features::MOTION),
    ] },
    Array { name: "scattering", of: "PathState", fields: &[
        ("float3", "throughput", ALWAYS),
        // Of its direction; 0 if no light sample could have found that.
        ("float", "pdf", ALWAYS),
        // Where it last scattered. Without thin-walled glass, that is its origin.
        ("float3", "last_normal", ALWAYS),
        ("uint", "sampler_key", ALWAYS),
        ("float3", "last_point", Features::GLASS.union(Features::CUTOUTS)),
        ("ulong", "media", Features::GLASS),
    ] },
    Array { name: "radiance", of: "PathState", fields: &[
        ("float3", "radiance", ALWAYS),
    ] },
    Array { name: "aov_state", of: "PathState", fields: &[
        // The AOVs that its sample has still to add to.
        ("uint", "pending_aovs", Features::AOVS),
        // The light that a shadow catcher would have had with nothing in the way.
        ("float", "unshadowed", Features::AOVS),
    ] },
    Array { name: "hit", of: "Hit", fields: &[
        // An index into the primitives, or NONE for a miss.
        ("uint", "primitive", ALWAYS),
        ("float", "t", ALWAYS),
        // A triangle's weights of its second and third corners.
        ("float2", "uv", ALWAYS),
        // The instance that the ray was in, or NONE for a primitive that is stored in world space.
        ("uint", "instance", Features::INSTANCES),
        ("uint", "kind", Features::SPHERES),
    ] },
    Array { name: "shadow_ray", of: "ShadowRay", fields: &[
        ("float3", "origin", ALWAYS),
        ("float3", "direction", ALWAYS),
        ("float", "t_max", ALWAYS),
        ("uint", "key", Features::CUTOUTS),
        ("float", "time", Features::MOTION),
    ] },
    Array { name: "shadow_radiance", of: "ShadowRay", fields: &[
        // What the sample gains if nothing stops the ray.
        ("float3", "radiance", ALWAYS),
    ] },
];

/// The structs, with every field.
pub fn typedefs() -> String {
    let typedef = |arrays: &[Array]| {
        let fields = arrays.iter().flat_map(|array| array.fields);
        let fields: String = fields
            .map(|(kind, name, _)| format!(" {kind} {name};"))
            .collect();
        format!("typedef struct {{{fields} }} {};\n", arrays[0].of)
    };
    ARRAYS.chunk_by(|a, b| a.of == b.of).map(typedef).collect()
}

fn words_of(kind: &str) -> usize {
    match kind {
        "float3" => 3,
        "float2" | "ulong" => 2,
        _ => 1,
    }
}

impl Array {
    /// The `uint4`s that it has for each path.
    pub fn stride(&self, features: Features) -> usize {
        let stored = self
            .fields
            .iter()
            .filter(|field| features.contains(field.2));
        stored
            .map(|field| words_of(field.0))
            .sum::<usize>()
            .div_ceil(4)
    }

    /// Its load and its store, which move whole vectors.
    pub fn accessors(&self, features: Features) -> String {
        let (Self { name, of, .. }, stride) = (self, self.stride(features));
        let (mut load, mut words) = (String::new(), Vec::new());
        for &(kind, field, needs) in self.fields {
            if !features.contains(needs) {
                load += &format!(" s->{field} = 0;");
                continue;
            }
            let (first, count) = (words.len(), words_of(kind));
            let uint = ["uint", "uint2", "uint3"][count - 1];
            let loaded = (first..first + count).map(|word| format!("v{}.s{}", word / 4, word % 4));
            load += &format!(
                " s->{field} = as_{kind}(({uint})({}));",
                loaded.collect::<Vec<_>>().join(", ")
            );
            let components = if count == 1 {
                &[""]
            } else {
                &[".x", ".y", ".z"][..count]
            };
            words.extend(
                components
                    .iter()
                    .map(|it| format!("as_{uint}(s->{field}){it}")),
            );
        }
        words.resize(4 * stride, "0u".into());
        let at = |i: usize| format!("w->{name}[id * {stride} + {i}]");
        let vectors: String = (0..stride)
            .map(|i| format!(" uint4 v{i} = {};", at(i)))
            .collect();
        let store = |i: usize| format!(" {} = (uint4)({});", at(i), words[4 * i..][..4].join(", "));
        let store: String = (0..stride).map(store).collect();
        format!(
            "FN void load_{name}(const Wavefront *w, uint id, {of} *s) {{{vectors}{load} }}\n\
             FN void store_{name}(const Wavefront *w, uint id, const {of} *s) {{{store} }}\n"
        )
    }
}
