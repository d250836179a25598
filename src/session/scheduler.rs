//! Who traces which samples of which tile. This is bookkeeping alone: it touches no device.
//!
//! A worker claims a range of one tile's samples and traces it from the front, reserving a few at
//! a time. An idle worker steals from the back of the claim that has longest to go, in proportion
//! to their speeds. So a device keeps its sums until its claim ends, and is read back rarely.

use crate::output::TiledFilm;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

/// About what it costs to start a claim and read it back. Less work than this is not moved.
const OVERHEAD_SECONDS: f64 = 0.05;

/// Some samples of one tile.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkUnit {
    pub tile: usize,
    pub samples: Range<u32>,
}

struct Claim {
    unit: WorkUnit,
    /// The samples before this are traced.
    traced: u32,
    /// The samples before this cannot be stolen.
    reserved: u32,
    heard_at: Instant,
    /// Whether it was taken from another worker whole. That happens once, so the work ends.
    taken_over: bool,
}

#[derive(Default)]
pub struct Scheduler {
    /// The size of each tile.
    pixels: Vec<f64>,
    /// Whether two workers may trace samples of one tile at once.
    divisible: bool,
    free: VecDeque<WorkUnit>,
    claims: Vec<Option<Claim>>,
    /// Each worker's samples of single pixels a second, once known.
    speeds: Vec<Option<f64>>,
}

impl Claim {
    fn new(unit: WorkUnit, taken_over: bool) -> Self {
        let start = unit.samples.start;
        Self {
            unit,
            traced: start,
            reserved: start,
            heard_at: Instant::now(),
            taken_over,
        }
    }
}

impl Scheduler {
    pub fn new(workers: usize) -> Self {
        Self {
            claims: (0..workers).map(|_| None).collect(),
            speeds: vec![None; workers],
            ..Self::default()
        }
    }

    /// Offers all that the tiled film lacks of these samples, in place of any earlier work.
    pub fn offer(&mut self, tiled: &TiledFilm, wanted: &Range<u32>, divisible: bool) {
        self.clear();
        self.divisible = divisible;
        self.pixels = tiled.tiles.iter().map(|t| t.pixels() as f64).collect();
        for (tile, held) in tiled.tiles.iter().enumerate() {
            let missing = held.samples.missing(wanted.clone());
            let units = missing.ranges().iter().cloned();
            self.free
                .extend(units.map(|samples| WorkUnit { tile, samples }));
        }
    }

    pub fn clear(&mut self) {
        self.free.clear();
        self.claims.fill_with(|| None);
    }

    /// Withdraws all that is not reserved.
    pub fn wind_down(&mut self) {
        self.free.clear();
        for claim in self.claims.iter_mut().flatten() {
            claim.unit.samples.end = claim.reserved;
        }
    }

    pub fn is_finished(&self) -> bool {
        self.free.is_empty() && self.claims.iter().all(Option::is_none)
    }

    /// The samples of single pixels that are traced and not yet delivered.
    pub fn undelivered(&self) -> f64 {
        let work = |c: &Claim| self.work(c, c.unit.samples.start..c.traced);
        self.claims.iter().flatten().map(work).sum()
    }

    /// Finds work for an idle worker. The unit's end may later come closer.
    pub fn take(&mut self, worker: usize) -> Option<WorkUnit> {
        if self.claims[worker].is_none() {
            let unit = self.free.pop_front().or_else(|| self.steal(worker));
            let claim = unit.map(|unit| Claim::new(unit, false));
            self.claims[worker] = claim.or_else(|| self.take_over(worker));
        }
        Some(self.claims[worker].as_ref()?.unit.clone())
    }

    /// Notes that the worker has traced what it reserved, and reserves about `time` more.
    /// Gives the sample to trace up to, which is no further than before at the claim's end,
    /// or `None` if the claim is no longer this worker's.
    pub fn reserve(&mut self, worker: usize, speed: Option<f64>, time: Duration) -> Option<u32> {
        self.speeds[worker] = speed.or(self.speeds[worker]);
        let claim = self.claims[worker].as_mut()?;
        let work = self.speeds[worker].unwrap_or(0.0) * time.as_secs_f64();
        let step = ((work / self.pixels[claim.unit.tile]) as u32).max(1);
        (claim.traced, claim.heard_at) = (claim.reserved, Instant::now());
        claim.reserved += step.min(claim.unit.samples.end - claim.reserved);
        Some(claim.reserved)
    }

    pub fn has_unreserved(&self, worker: usize) -> bool {
        let claim = self.claims[worker].as_ref();
        claim.is_some_and(|it| it.reserved < it.unit.samples.end)
    }

    /// Reserves the rest of the worker's claim, which needs no tracing.
    pub fn reserve_rest(&mut self, worker: usize) {
        if let Some(claim) = &mut self.claims[worker] {
            claim.reserved = claim.unit.samples.end;
        }
    }

    /// Takes what the worker has reserved off the scheduler, if the claim is still its own.
    /// It keeps the rest.
    pub fn deliver(&mut self, worker: usize) -> Option<WorkUnit> {
        let Claim { unit, reserved, .. } = self.claims[worker].take()?;
        let WorkUnit {
            tile,
            samples: Range { start, end },
        } = unit;
        let rest = WorkUnit {
            tile,
            samples: reserved..end,
        };
        self.claims[worker] = (reserved < end).then(|| Claim::new(rest, false));
        (start < reserved).then_some(WorkUnit {
            tile,
            samples: start..reserved,
        })
    }

    /// Gives a failed worker's claim to the others.
    pub fn abandon(&mut self, worker: usize) {
        let unit = self.claims[worker].take().map(|claim| claim.unit);
        self.free
            .extend(unit.filter(|unit| !unit.samples.is_empty()));
    }

    fn work(&self, claim: &Claim, samples: Range<u32>) -> f64 {
        self.pixels[claim.unit.tile] * f64::from(samples.end - samples.start)
    }

    /// Cuts off as much of a claim as lets its owner and the thief end together.
    fn steal(&mut self, thief: usize) -> Option<WorkUnit> {
        let offers = self.claims.iter().enumerate().filter_map(|(owner, claim)| {
            let claim = claim.as_ref()?;
            let left = claim.reserved..claim.unit.samples.end;
            let (count, work) = (left.len() as u32, self.work(claim, left));
            let (share, seconds) = match (self.speeds[thief], self.speeds[owner]) {
                (Some(ours), Some(theirs)) => {
                    let share = f64::from(count) * ours / (ours + theirs);
                    (share as u32, work / theirs)
                }
                // An owner that is still starting may steal back once it knows its speed.
                (Some(_), None) => (count, f64::MAX),
                // One sample tells the thief its speed.
                (None, theirs) => (count.min(1), theirs.map_or(f64::MAX, |s| work / s)),
            };
            (self.divisible && share > 0 && seconds > OVERHEAD_SECONDS)
                .then_some((owner, share, seconds))
        });
        let (owner, share, _) = offers.max_by(|a, b| a.2.total_cmp(&b.2))?;
        let WorkUnit { tile, samples } = &mut self.claims[owner].as_mut()?.unit;
        let stolen = samples.end - share..samples.end;
        samples.end = stolen.start;
        Some(WorkUnit {
            tile: *tile,
            samples: stolen,
        })
    }

    /// Takes a whole claim that the thief can do again long before its owner will end it, so that
    /// a slow or hung device never holds up a fast one.
    fn take_over(&mut self, thief: usize) -> Option<Claim> {
        let ours = self.speeds[thief]?;
        let owner = self
            .claims
            .iter()
            .zip(&self.speeds)
            .position(|(claim, theirs)| {
                claim.as_ref().is_some_and(|claim| {
                    let samples = claim.unit.samples.clone();
                    let left = self.work(claim, claim.traced..samples.end);
                    let expected = theirs.map_or(0.0, |speed| left / speed);
                    let wait = expected.max(claim.heard_at.elapsed().as_secs_f64());
                    let redo = self.work(claim, samples) / ours;
                    !claim.taken_over && wait > 2.0 * redo + OVERHEAD_SECONDS
                })
            })?;
        Some(Claim::new(self.claims[owner].take()?.unit, true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Samples;
    use crate::render::Region;
    use proptest::prelude::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// Tiles of one pixel, so that speeds are in samples a second.
    fn scheduler(workers: usize, tiles: u32, wanted: Range<u32>) -> Scheduler {
        let (origin, size) = ([0, 0], [1, tiles]);
        let mut scheduler = Scheduler::new(workers);
        scheduler.offer(
            &TiledFilm::new(Region { origin, size }).split(1),
            &wanted,
            true,
        );
        scheduler
    }

    #[test]
    fn a_thief_takes_a_share_that_matches_its_speed() {
        let mut scheduler = scheduler(2, 1, 0..1091);
        assert_eq!(scheduler.take(0).unwrap().samples, 0..1091);
        assert_eq!(scheduler.reserve(0, Some(90.0), SECOND), Some(90));
        assert_eq!(scheduler.take(1).unwrap().samples, 1090..1091);
        assert_eq!(scheduler.reserve(1, Some(10.0), SECOND), Some(1091));
        scheduler.deliver(1).unwrap();
        assert_eq!(scheduler.take(1).unwrap().samples, 990..1090);
    }

    #[test]
    fn a_fast_worker_does_not_wait_for_a_slow_one() {
        let mut scheduler = scheduler(2, 1, 0..100);
        scheduler.take(0).unwrap();
        scheduler.take(1).unwrap();
        assert_eq!(scheduler.reserve(1, Some(0.1), SECOND), Some(100));
        assert_eq!(scheduler.reserve(0, Some(1000.0), SECOND), Some(99));
        assert_eq!(scheduler.deliver(0).unwrap().samples, 0..99);
        assert_eq!(scheduler.take(0).unwrap().samples, 99..100);
        assert_eq!(scheduler.deliver(1), None);
    }

    proptest! {
        #[test]
        fn every_sample_is_delivered_once_whatever_happens(
            moves in prop::collection::vec((0..3usize, 0..8, 0.1..50.0), 0..200),
        ) {
            let mut scheduler = scheduler(3, 2, 5..300);
            let mut held = [Samples::default(), Samples::default()];
            let finish = [(0, 1, 1e9), (0, 0, 1e9), (1, 2, 1.0), (2, 2, 1.0)];
            let moves = moves.into_iter().chain(finish.into_iter().cycle().take(2000));
            for (worker, action, speed) in moves {
                match action {
                    0 => if let Some(WorkUnit { tile, samples }) = scheduler.deliver(worker) {
                        prop_assert_eq!(held[tile].missing(samples.clone()).count() as usize, samples.len());
                        held[tile].insert(samples);
                    }
                    2 => scheduler.abandon(worker),
                    _ => if scheduler.take(worker).is_some() {
                        scheduler.reserve(worker, Some(speed), SECOND);
                    }
                }
            }
            prop_assert!(scheduler.is_finished());
            prop_assert_eq!(held.map(|samples| samples.to_string()), ["5-299", "5-299"]);
        }
    }
}
