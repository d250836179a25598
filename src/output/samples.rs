//! Sets of sample indices: which samples a part or a checkpoint holds.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// Ranges in rising order, none empty and no two touching. Saved as pairs of a start and an end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<[u32; 2]>", into = "Vec<[u32; 2]>")]
pub struct Samples(Vec<Range<u32>>);

impl Samples {
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub fn insert(&mut self, range: Range<u32>) {
        *self = self.0.iter().cloned().chain([range]).collect();
    }

    /// The samples that are in both.
    pub fn common(&self, other: &Self) -> Self {
        let cut = |a: &Range<u32>, b: &Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        let each = self
            .0
            .iter()
            .flat_map(|a| other.0.iter().map(move |b| cut(a, b)));
        each.collect()
    }

    /// The samples of `wanted` that are not here.
    pub fn missing(&self, wanted: Range<u32>) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([u32::MAX]);
        let gaps: Self = starts.zip(ends).map(|(start, end)| start..end).collect();
        gaps.common(&Self::from_iter([wanted]))
    }
}

impl FromIterator<Range<u32>> for Samples {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|r| !r.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(ranges)
    }
}

impl From<Vec<[u32; 2]>> for Samples {
    fn from(pairs: Vec<[u32; 2]>) -> Self {
        pairs.into_iter().map(|[start, end]| start..end).collect()
    }
}

impl From<Samples> for Vec<[u32; 2]> {
    fn from(samples: Samples) -> Self {
        samples.0.iter().map(|r| [r.start, r.end]).collect()
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let each = self.0.iter().map(|range| match range.len() {
            1 => range.start.to_string(),
            _ => format!("{}-{}", range.start, range.end - 1),
        });
        f.write_str(&each.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_join_and_their_gaps_are_found() {
        let mut samples = Samples::from_iter([8..12, 2..4, 4..5, 7..7, 9..10]);
        assert_eq!(
            (samples.to_string(), samples.count()),
            ("2-4, 8-11".into(), 7)
        );
        assert_eq!(samples.missing(1..20).to_string(), "1, 5-7, 12-19");
        assert_eq!(
            samples
                .common(&Samples::from_iter([0..3, 11..30]))
                .to_string(),
            "2, 11"
        );
        samples.insert(5..8);
        assert_eq!(samples.missing(2..12).count(), 0);
    }
}
