//! Taking a part of a mesh.

/// Makes indices count only the vertices that they use, and returns those.
pub fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|i| i < index) as u32;
    }
    used
}
