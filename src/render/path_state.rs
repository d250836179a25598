//! A path's state, declared once.
//!
//! The kernels' structs come from this table, and so do the wavefront's arrays, with a `load_NAME` and a
//! `store_NAME` for each. An array holds only the fields that the program's features need; the rest
//! load as zero. Fields are grouped by the stages that use them, so that each reads little else.

use crate::scene::Features;
use std::collections::HashSet;

pub struct Array {
    /// Their names. Two swap roles at each bounce.
    pub buffers: &'static [&'static str],
    /// The struct that its fields belong to.
    of: &'static str,
    /// Each with its type, and the features with which it is stored. A
    /// `count` is a `uint` that is stored in 16 bits, and two stand side by side.
    fields: &'static [(&'static str, &'static str, Needs)],
}

#[derive(Clone, Copy)]
enum Needs {
    All(Features),
    Any(Features),
}
use Needs::{All, Any};

/// So that a path's vertices, with its passes and its ways out from under surfaces, fit a `count`.
pub const MOST_COUNTED_BOUNCES: u32 = 30_000;

const ALWAYS: Needs = All(Features::empty());
/// As in `kernels/common.cl`.
const MEDIA: Needs = Any(Features::GLASS.union(Features::VOLUMES));
pub const PASSES: Features = Features::THIN_GLASS.union(Features::NULL_SURFACES);
/// What makes a stage hand a path on.
const HANDS_ON: Features = Features::VOLUMES.union(Features::SUBSURFACE);
const KEYS: Needs = Any(HANDS_ON.union(Features::CUTOUTS));

#[rustfmt::skip]
pub const ARRAYS: &[Array] = &[
    // These two are the queue of rays, in this bounce and in the next.
    Array { buffers: &["ray", "next_ray"], of: "PathState", fields: &[
        ("float3", "origin", ALWAYS),
        ("float3", "direction", ALWAYS),
        // Its place in the wave.
        ("uint", "id", ALWAYS),
        // Surfaces so far, and those among them at which it scattered.
        ("count", "vertex", ALWAYS),
        ("count", "bounces", ALWAYS),
        // Makes its rays' choices at see-through surfaces and in media.
        ("uint", "ray_key", KEYS),
        ("float", "time", All(Features::MOTION)),
    ] },
    Array { buffers: &["scattering", "next_scattering"], of: "PathState", fields: &[
        ("float3", "throughput", ALWAYS),
        // Of its direction; 0 if no light sample could have found that.
        ("float", "pdf", ALWAYS),
        // Where it last scattered. Where it passes nothing, that is its origin.
        ("float3", "last_normal", ALWAYS),
        ("uint", "sampler_key", ALWAYS),
        ("float3", "last_point", Any(PASSES)),
        ("ulong", "media", MEDIA),
        // What the guide expects of a sample of its pixel; 0 until it knows.
        ("float", "sample_rms", All(Features::GUIDING)),
        // The share of its last rough bounce that photons serve.
        ("float3", "photon_share", All(Features::CAUSTICS)),
        // A photon's, for a throughput of 1.
        ("float", "flux", All(Features::CAUSTICS)),
    ] },
    // These two are at the path's id, and outlast the path.
    Array { buffers: &["radiance"], of: "PathState", fields: &[
        ("float3", "radiance", ALWAYS),
    ] },
    Array { buffers: &["aov_state"], of: "PathState", fields: &[
        // The AOVs that its sample has still to add to.
        ("uint", "pending_aovs", All(Features::AOVS)),
        // The light that a shadow catcher would have had with nothing in the way.
        ("float", "unshadowed", All(Features::AOVS)),
        // The part of its radiance that is from photons.
        ("float3", "caustics", All(Features::AOVS.union(Features::CAUSTICS))),
        // As `integrator/split.cl` has them: its own, and that of its last shadow ray.
        ("uint", "split", All(Features::COMPOSITING)),
        ("uint", "shadow_split", All(Features::COMPOSITING)),
        // The part of its radiance that is in the groups and the passes.
        ("float3", "split_radiance", All(Features::COMPOSITING)),
    ] },
    // This is at its ray's position in the queue.
    Array { buffers: &["hit"], of: "Hit", fields: &[
        // An index into the primitives, or NONE for a miss.
        ("uint", "primitive", ALWAYS),
        ("float", "t", ALWAYS),
        // The instance that the ray was in, or NONE for a primitive that is stored in world space.
        ("uint", "instance", All(Features::INSTANCES)),
        ("uint", "kind", Any(Features::SPHERES.union(Features::CURVES))),
        // Where surfaces touch, they all lie this far from `t` along the ray. Otherwise 0.
        ("float", "tie", ALWAYS),
        // The side of the instance that lost the tie, as `bvh/tie.cl` numbers them; or 0.
        ("uint", "partner", MEDIA),
    ] },
    // These two are the queue of shadow rays.
    Array { buffers: &["shadow_ray"], of: "ShadowRay", fields: &[
        ("float3", "origin", ALWAYS),
        ("float3", "direction", ALWAYS),
        ("float", "t_max", ALWAYS),
        ("uint", "key", KEYS),
        ("float", "time", All(Features::MOTION)),
        ("ulong", "media", All(Features::VOLUMES)),
    ] },
    Array { buffers: &["shadow_radiance"], of: "ShadowRay", fields: &[
        // What the sample gains if nothing stops the ray.
        ("float3", "radiance", ALWAYS),
        // Its path's; in training, the index of its vertex's record.
        ("uint", "id", ALWAYS),
        // The boundary of a medium that it was found to cross, as `bvh/traverse.cl` notes it.
        ("uint", "crossing", All(Features::VOLUMES)),
        ("float", "crossing_t", All(Features::VOLUMES)),
    ] },
    // At its path's position, until a later stage has made another.
    Array { buffers: &["held_shadow"], of: "ShadowRay", fields: &[
        ("float3", "origin", Any(HANDS_ON)),
        ("float3", "direction", Any(HANDS_ON)),
        ("float", "t_max", Any(HANDS_ON)),
        ("uint", "key", Any(HANDS_ON)),
        ("float3", "radiance", Any(HANDS_ON)),
        ("uint", "id", Any(HANDS_ON)),
        ("ulong", "media", Any(HANDS_ON)),
        ("float", "time", Any(HANDS_ON)),
        ("uint", "split", Any(HANDS_ON)),
    ] },
];

/// The structs, with every field.
pub fn typedefs() -> String {
    let typedef = |arrays: &[Array]| {
        let fields = arrays.iter().flat_map(|array| array.fields);
        let mut named = HashSet::new();
        let fields: String = fields
            .filter(|(_, name, _)| named.insert(name))
            .map(|(kind, name, _)| format!(" {} {name};", kind.replace("count", "uint")))
            .collect();
        format!("typedef struct {{{fields} }} {};\n", arrays[0].of)
    };
    ARRAYS.chunk_by(|a, b| a.of == b.of).map(typedef).collect()
}

impl Array {
    /// The statements that load its fields from the vectors `v0`, `v1` and so on, and the value of
    /// each word that is stored.
    fn layout(&self, features: Features) -> (String, Vec<String>) {
        let (mut loads, mut words, mut half_free) = (String::new(), Vec::<String>::new(), false);
        let word = |i: usize| format!("v{}.s{}", i / 4, i % 4);
        for &(kind, name, needs) in self.fields {
            let next = words.len();
            let is_stored = match needs {
                All(all) => features.contains(all),
                Any(any) => features.intersects(any),
            };
            let value = match kind {
                _ if !is_stored => "0".into(),
                "count" if std::mem::take(&mut half_free) => {
                    words[next - 1] += &format!(" | s->{name} << 16");
                    format!("{} >> 16", word(next - 1))
                }
                "count" => {
                    half_free = true;
                    words.push(format!("s->{name}"));
                    format!("{} & 0xffffu", word(next))
                }
                _ => {
                    let (uint, parts) = match kind {
                        "float3" => ("uint3", &[".x", ".y", ".z"][..]),
                        "float2" | "ulong" => ("uint2", &[".x", ".y"][..]),
                        _ => ("uint", &[""][..]),
                    };
                    words.extend(
                        parts
                            .iter()
                            .map(|part| format!("as_{uint}(s->{name}){part}")),
                    );
                    let loaded: Vec<_> = (next..words.len()).map(word).collect();
                    format!("as_{kind}(({uint})({}))", loaded.join(", "))
                }
            };
            loads += &format!(" s->{name} = {value};");
        }
        words.resize(words.len().next_multiple_of(4), "0u".into());
        (loads, words)
    }

    /// Whether it has a place for each sample of a wave, and not only for those in flight.
    pub fn is_by_id(&self) -> bool {
        matches!(self.buffers, ["radiance" | "aov_state"])
    }

    /// The `uint4`s that a buffer has for each path.
    pub fn stride(&self, features: Features) -> usize {
        self.layout(features).1.len() / 4
    }

    /// A load and a store for each buffer, which move whole vectors.
    pub fn accessors(&self, features: Features) -> String {
        let ((loads, words), of) = (self.layout(features), self.of);
        let accessors = |name: &&str| {
            let (mut reads, mut stores) = (String::new(), String::new());
            for (i, vector) in words.chunks(4).enumerate() {
                let element = format!("w->{name}[at * {} + {i}]", words.len() / 4);
                reads += &format!(" uint4 v{i} = {element};");
                stores += &format!(" {element} = (uint4)({});", vector.join(", "));
            }
            format!(
                "FN void load_{name}(const Wavefront *w, uint at, {of} *s) {{{reads}{loads} }}\n\
                 FN void store_{name}(const Wavefront *w, uint at, const {of} *s) {{{stores} }}\n"
            )
        };
        self.buffers.iter().map(accessors).collect()
    }
}
