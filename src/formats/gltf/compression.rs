//! Meshes compressed with meshopt or Draco.

use super::schema::Meshopt;
use crate::formats::common::limits;
use crate::scene::error::{Result, bail, fault};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

/// The bytes of a compressed view. The decoders trust their sizes, so those are checked first.
pub fn meshopt(packed: &[u8], view: &Meshopt, length: usize) -> Result<Vec<u8>> {
    // The vertex codec spends at least a byte on four bytes of each of 256 vertices.
    const BEST_RATIO: usize = 1024;
    let (count, stride) = (view.count, view.byte_stride);
    if count.checked_mul(stride) != Some(length) || length / BEST_RATIO > packed.len() {
        bail!("its meshopt data cannot hold {count} elements of {stride} bytes in {length}");
    }
    let bytes = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => vertices(packed, count, stride / 4),
        ("TRIANGLES", 2) if count % 3 == 0 => {
            meshopt::decode_index_buffer::<u16>(packed, count).map(to_bytes)
        }
        ("TRIANGLES", 4) if count % 3 == 0 => {
            meshopt::decode_index_buffer::<u32>(packed, count).map(to_bytes)
        }
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(to_bytes),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(to_bytes),
        (mode, _) => bail!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes"),
    };
    let bytes = bytes.map_err(|_| fault!("its meshopt data is damaged"))?;
    Ok(match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => bytes,
        ("OCTAHEDRAL", 4) => filtered(&bytes, meshopt::decode_filter_oct::<i8>),
        ("OCTAHEDRAL", 8) => filtered(&bytes, meshopt::decode_filter_oct::<i16>),
        ("QUATERNION", 8) => filtered(&bytes, meshopt::decode_filter_quat),
        ("COLOR", 4) => filtered(&bytes, meshopt::decode_filter_color::<u8>),
        ("COLOR", 8) => filtered(&bytes, meshopt::decode_filter_color::<u16>),
        ("EXPONENTIAL", _) if stride % 4 == 0 => filtered(&bytes, meshopt::decode_filter_exp::<1>),
        (filter, _) => bail!("meshopt has no filter {filter:?} for elements of {stride} bytes"),
    })
}

fn to_bytes<T: Pod>(values: Vec<T>) -> Vec<u8> {
    cast_slice(&values).to_vec()
}

fn filtered<T: Pod>(bytes: &[u8], filter: fn(&mut [T])) -> Vec<u8> {
    let mut values = pod_collect_to_vec(bytes);
    filter(&mut values);
    to_bytes(values)
}

/// The safe decoder takes the stride as a type, so each of the 64 legal ones has its arm.
fn vertices(packed: &[u8], count: usize, words: usize) -> meshopt::Result<Vec<u8>> {
    #[derive(Clone)]
    struct Vertex<const N: usize>([[u8; 4]; N]);
    impl<const N: usize> Default for Vertex<N> {
        fn default() -> Self {
            Self([[0; 4]; N])
        }
    }
    fn decode<const N: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<N>>(packed, count)?;
        let mut bytes = Vec::new();
        for vertex in &vertices {
            bytes.extend_from_slice(vertex.0.as_flattened());
        }
        Ok(bytes)
    }
    macro_rules! decoders {
        ($($n:literal)*) => { [$(decode::<$n>),*] };
    }
    let decoders = decoders!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
        34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    decoders[words - 1](packed, count)
}

/// `declared` is the larger of the vertices and the indices that the accessors promise. A stream
/// that wants far more is damaged, and is stopped before it allocates.
pub fn draco(packed: &[u8], declared: usize) -> Result<draco_core::Mesh> {
    let most = (declared as u64)
        .saturating_mul(8)
        .clamp(1 << 16, limits::VERTICES.most);
    let ceiling = DecodeLimits::default()
        .with_max_points(most)
        .with_max_faces(most);
    let mut buffer =
        DecoderBuffer::new(packed).with_limits(ceiling.with_max_decoded_bytes(256 * most));
    let mut mesh = draco_core::Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut buffer, &mut mesh);
    decoded.map_err(|e| fault!("its Draco data is damaged: {e}"))?;
    Ok(mesh)
}
