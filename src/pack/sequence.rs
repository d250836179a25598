//! The table behind the sampler: a Sobol sequence of 16 dimensions with nested stratification,
//! after Ahmed et al. 2025, "SZ sequences: binary-based (0, 2^q)-sequences".
//!
//! Each pair of dimensions is a (0, 2)-sequence in base 2, each four are a (0, 4)-sequence in base
//! 4, and all are a (0, 16)-sequence in base 16. So the choices of two bounces are stratified
//! together. As in Faure's construction, an index is a polynomial, and a coordinate's digits are
//! those of that polynomial shifted by an element of the field.

/// The product in GF(2), GF(4) or GF(16), each of which is the lower half of the next.
fn times(a: u16, b: u16, bits: u32) -> u16 {
    if bits == 1 {
        return a & b;
    }
    // Each field is the last with a root of x^2 = x + c, where c is the last one's highest bit.
    let half = bits / 2;
    let (mask, c) = ((1 << half) - 1, 1 << (half - 1));
    let by = |a, b| times(a, b, half);
    let ([a0, a1], [b0, b1]) = ([a & mask, a >> half], [b & mask, b >> half]);
    (by(a0, b0) ^ by(by(a1, b1), c)) | (by(a0, b1) ^ by(a1, b0) ^ by(a1, b1)) << half
}

/// p(x + by), for a polynomial whose coefficients have `bits` bits, the constant one lowest.
fn shifted(mut p: u16, by: u16, bits: u32) -> u16 {
    let terms = 16 / bits;
    for pass in 0..terms {
        for term in (pass..terms - 1).rev() {
            let higher = p >> (bits * (term + 1)) & ((1 << bits) - 1);
            p ^= times(higher, by, bits) << (bits * term);
        }
    }
    p
}

/// A coordinate's binary digits, the first in the lowest bit.
fn digits(index: u16, dimension: u16) -> u16 {
    shifted(
        shifted(shifted(index, dimension & 12, 4), dimension & 2, 2),
        dimension & 1,
        1,
    )
}

/// For each eight dimensions, their digits for every low byte of an index and then for every high
/// byte. The digits are linear in the index, so a kernel combines two entries by exclusive or.
pub fn table() -> Vec<[u16; 8]> {
    let entry = |i: u16| {
        let index = (i & 255) << (i >> 5 & 8);
        std::array::from_fn(|dimension| digits(index, (i >> 6 & 8) + dimension as u16))
    };
    (0..1024).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    /// Whether these points fall one in each box whose sides have these numbers of digits.
    fn stratified(first: u16, sides: &[(u16, u32)]) -> bool {
        let count = 1usize << sides.iter().map(|side| side.1).sum::<u32>();
        let cell = |index| -> Vec<u16> {
            sides
                .iter()
                .map(|&(d, bits)| digits(index, d) & ((1 << bits) - 1))
                .collect()
        };
        (first..=u16::MAX)
            .take(count)
            .map(cell)
            .collect::<HashSet<_>>()
            .len()
            == count
    }

    #[test]
    fn pairs_fours_and_all_sixteen_are_stratified_together() {
        for d in (0..16).step_by(2) {
            assert!(
                (0..=7).all(|bits| stratified(384, &[(d, bits), (d + 1, 7 - bits)])),
                "pair {d}"
            );
        }
        for d in (0..16).step_by(4) {
            assert!(
                stratified(512, &[(d, 2), (d + 1, 2), (d + 2, 2), (d + 3, 2)]),
                "four from {d}"
            );
        }
        for a in 0..16 {
            assert!(
                (0..a).all(|b| stratified(256, &[(a, 4), (b, 4)])),
                "dimension {a}"
            );
        }
    }
}
