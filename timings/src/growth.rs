//! Finds the stages whose time grows faster than the size of what they are given.
//!
//! Pieces of work are sorted into bands by the power of two of their size. A stage is suspect if a
//! unit of size typically costs far more in one band than it hardly ever does in a much lower one.
//! Noise only adds time: in the lower band that speaks for the stage, and in the upper one it would
//! have to hit most pieces.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Lap;
use crate::names::{self, Name};

/// Below this size, fixed costs hide all else.
const MIN_SIZE: u64 = 32;
const MAX_SAMPLES_PER_BAND: usize = 256;
/// A band is evidence if it has this many samples, or if each is too long to be a mere hiccup.
const MIN_SAMPLES: usize = 5;
const MIN_LONE_TIME: Duration = Duration::from_millis(1);
/// How many bands apart two must be to be compared.
const MIN_DISTANCE: u32 = 3;
/// Sorting and cache misses stay well below these.
const MIN_COST_RATIO: f64 = 4.0;
const MIN_EXPONENT: f64 = 1.4;
/// A stage with less of the large pieces' time is not worth a warning.
const MIN_SHARE: f64 = 0.1;

/// Gathers each stage's time against size, in bounded memory.
#[derive(Debug, Default)]
pub struct Growth {
    /// How many pieces each band has.
    pieces: BTreeMap<u32, usize>,
    stages: BTreeMap<Name, BTreeMap<u32, Vec<Sample>>>,
}

/// A stage whose time grows faster than size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Superlinear {
    /// Its name.
    #[serde(deserialize_with = "names::name")]
    pub stage: Name,
    /// Its time grows at least as size to this power, between the two sizes.
    pub exponent: f64,
    /// The smaller size.
    pub from_size: u64,
    /// The larger size.
    pub to_size: u64,
}

/// One stage's part in one piece.
#[derive(Clone, Copy, Debug)]
struct Sample {
    size: u64,
    time: Duration,
    unit_cost: f64,
    share: f64,
}

impl Growth {
    /// Adds a piece of work of this size, with the [stages](Lap::stages) of its lap.
    pub fn add(&mut self, size: u64, stages: Vec<(&'static str, Duration)>) {
        self.add_stages(size, &stages);
    }

    /// Likewise, from the lap itself.
    pub fn add_lap(&mut self, size: u64, lap: &Lap) {
        self.add_stages(size, &lap.stages);
    }

    fn add_stages(&mut self, size: u64, stages: &[(Name, Duration)]) {
        if size < MIN_SIZE {
            return;
        }
        let pieces = self.pieces.entry(size.ilog2()).or_default();
        if *pieces == MAX_SAMPLES_PER_BAND {
            return;
        }
        *pieces += 1;
        let total = stages.iter().map(|&(_, time)| time).sum();
        for &(name, time) in stages.iter().filter(|(_, time)| !time.is_zero()) {
            let (unit_cost, share) =
                (time.as_secs_f64() / size as f64, time.div_duration_f64(total));
            let band = self.stages.entry(name).or_default().entry(size.ilog2()).or_default();
            band.push(Sample { size, time, unit_cost, share });
        }
    }

    /// The suspect stages, the steepest first.
    pub fn superlinear(&self) -> Vec<Superlinear> {
        let found = self.stages.iter().filter_map(|(name, bands)| judge(name, bands));
        let mut found: Vec<_> = found.collect();
        found.sort_by(|a, b| b.exponent.total_cmp(&a.exponent));
        found
    }
}

fn judge(stage: Name, bands: &BTreeMap<u32, Vec<Sample>>) -> Option<Superlinear> {
    let bands: BTreeMap<_, _> =
        bands.iter().filter(|(_, it)| is_evidence(it)).map(|(&band, it)| (band, &it[..])).collect();
    let compare = |(band, upper): (&u32, &&[Sample])| {
        let (_, lower) = bands.range(..=band - MIN_DISTANCE).next_back()?;
        let (small, large) =
            (ranked(lower, lower.len() * 9 / 10), ranked(upper, (upper.len() - 1) / 2));
        let cost_ratio = large.unit_cost / small.unit_cost;
        let exponent = 1.0 + cost_ratio.log(large.size as f64 / small.size as f64);
        (cost_ratio >= MIN_COST_RATIO && exponent >= MIN_EXPONENT && large.share >= MIN_SHARE)
            .then_some(Superlinear { stage, exponent, from_size: small.size, to_size: large.size })
    };
    bands.iter().filter_map(compare).max_by(|a, b| a.exponent.total_cmp(&b.exponent))
}

/// Whether a stage's samples in one band are enough to go by.
fn is_evidence(samples: &[Sample]) -> bool {
    samples.len() >= MIN_SAMPLES || samples.iter().all(|sample| sample.time >= MIN_LONE_TIME)
}

/// The sample that so many are cheaper than, for their size.
fn ranked(samples: &[Sample], rank: usize) -> Sample {
    *samples.to_vec().select_nth_unstable_by(rank, |a, b| a.unit_cost.total_cmp(&b.unit_cost)).1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Judges a stage that takes so many nanoseconds, beside one that takes 1000 for each unit.
    fn judged(pieces: impl IntoIterator<Item = (u64, u64)>) -> Vec<Superlinear> {
        let mut growth = Growth::default();
        for (size, nanos) in pieces {
            let stages = [("Tested", nanos), ("Linear", 1000 * size)];
            growth
                .add(size, stages.map(|(name, nanos)| (name, Duration::from_nanos(nanos))).into());
        }
        growth.superlinear()
    }

    /// Many small sizes and few large ones, as in real code.
    fn sizes() -> impl Iterator<Item = u64> {
        (1..2000).map(|rank| 100_000 / rank)
    }

    #[test]
    fn a_quadratic_stage_is_found_with_its_exponent() {
        let [found] = judged(sizes().map(|size| (size, size * size)))[..] else { panic!() };
        assert_eq!(found.stage, "Tested");
        assert!((found.exponent - 2.0).abs() < 1e-9, "{found:?}");
    }

    #[test]
    fn one_huge_piece_is_enough() {
        let sizes = (0..20).map(|index| 100 + index).chain([30_000]);
        assert_eq!(judged(sizes.map(|size| (size, size * size)))[0].to_size, 30_000);
    }

    #[test]
    fn sorting_a_rare_cost_and_a_trifle_are_no_cause() {
        assert_eq!(judged(sizes().map(|size| (size, 100 * size * u64::from(size.ilog2())))), []);
        let has_loop = |size: u64| size > 1000 || size.is_multiple_of(4);
        assert_eq!(judged(sizes().map(|n| (n, if has_loop(n) { 1000 * n } else { 50 }))), []);
        assert_eq!(judged(sizes().map(|size| (size, size * size / 10_000))), []);
    }

    proptest! {
        #[test]
        fn noise_does_not_make_a_linear_stage_suspect(
            noise in prop::collection::vec((100..300u64, 0..200_000u64), 2000),
        ) {
            let noisy = |(size, (percent, hiccup))| {
                (size, 5 * size * percent + if hiccup % 20 == 0 { hiccup } else { 0 })
            };
            prop_assert_eq!(judged(sizes().zip(noise).map(noisy)), []);
        }
    }
}
