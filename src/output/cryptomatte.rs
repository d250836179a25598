//! Cryptomatte 1.2.0 (Friedman and Jones 2015): ids that are hashes of names, and the attributes that describe them.

use crate::render::compositing::{Compositing, Manifest, rank};
use crate::render::records::{MATTE_RANKS, PASS_MATTES};
use glam::Vec2;
use std::collections::BTreeMap;

/// The types of matte, in the order of a pixel's lists.
pub const LAYERS: [&str; 2] = ["CryptoObject", "CryptoMaterial"];

/// The bits of a float that is neither denormal, infinite nor NaN.
fn id_of(name: &str) -> u32 {
    let hash = murmur3::murmur3_32_of_slice(name.as_bytes(), 0);
    match hash >> 23 & 255 {
        0 | 255 => hash ^ 1 << 23,
        _ => hash,
    }
}

/// Turns a film's one list of instances into those of objects and of materials. `names` has both for each instance.
pub fn name_mattes(compositing: &mut Compositing, names: &[[String; 2]]) {
    if !compositing.layout.has_passes {
        return;
    }
    let ids: Vec<_> = names
        .iter()
        .map(|both| both.each_ref().map(|it| id_of(it)))
        .collect();
    let first = compositing.layout.pass(PASS_MATTES);
    for pixel in compositing.pixels_mut() {
        let ranks = bytemuck::cast_slice_mut::<_, Vec2>(&mut pixel[first..]);
        let found = |it: &Vec2| Some((*ids.get((it.x as usize).checked_sub(1)?)?, it.y));
        let found: Vec<_> = ranks.iter().filter_map(found).collect();
        for (kind, list) in ranks.chunks_mut(MATTE_RANKS as usize).enumerate() {
            rank(
                found
                    .iter()
                    .map(|(ids, coverage)| Vec2::new(f32::from_bits(ids[kind]), *coverage))
                    .collect(),
                list,
            );
        }
    }
    let manifest = |kind: usize| {
        names
            .iter()
            .zip(&ids)
            .map(|(name, id)| (name[kind].clone(), id[kind]))
            .collect()
    };
    compositing.manifests = Some([0, 1].map(manifest));
}

/// The name of one of a layer's attributes.
pub(super) fn attribute(layer: &str, field: &str) -> String {
    format!("cryptomatte/{:07x}/{field}", id_of(layer) >> 4)
}

pub(super) fn attributes(layer: &str, manifest: &Manifest) -> [(String, String); 4] {
    let hex: BTreeMap<_, _> = manifest
        .iter()
        .map(|(name, id)| (name, format!("{id:08x}")))
        .collect();
    [
        ("name", layer.into()),
        ("hash", "MurmurHash3_32".into()),
        ("conversion", "uint32_to_float32".into()),
        ("manifest", serde_json::json!(hex).to_string()),
    ]
    .map(|(field, value)| (attribute(layer, field), value))
}

pub(super) fn read_manifest(json: &[u8]) -> Option<Manifest> {
    let hex: BTreeMap<String, String> = serde_json::from_slice(json).ok()?;
    hex.into_iter()
        .map(|(name, id)| Some((name, u32::from_str_radix(&id, 16).ok()?)))
        .collect()
}
