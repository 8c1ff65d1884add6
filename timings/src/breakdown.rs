//! Where the time went.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tally::Tally;
use crate::{Count, Effect, Samples};

/// Percentages are whole numbers of thousandths, as they print.
const PARTS_PER_PERCENT: u128 = 1000;
const WHOLE: u128 = 100 * PARTS_PER_PERCENT;

/// One row per stage, largest first. It serialises as the array of its rows, and prints a line for
/// each, with percentages that sum to exactly 100.000:
///
/// ```text
/// MIR2LIR:                      29.674%    2.41 s
/// ```
///
/// The alternate form, `{:#}`, adds a heading and columns for the [effects](Row::effect).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Breakdown {
    rows: Vec<Row>,
}

/// One stage, summed over all its calls on all threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The stage's name, or [`Row::OTHER`].
    pub name: String,
    /// The CPU time in the stage, less that in stages nested within it. Of several runs, the median.
    pub seconds: f64,
    /// Its share of all rows' time, to three decimals.
    pub percent: f64,
    /// How often the stage was entered.
    pub calls: u64,
    /// The sum given to [`Stage::add_work`](crate::Stage::add_work).
    pub work: u64,
    /// The sum given to [`Stage::add_effect`](crate::Stage::add_effect), if any was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The sums of its [counters](crate::Counter): those of what it did and then those of what it
    /// missed, each the largest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<Count>,
    /// Its seconds in each run, if it is of [several](Breakdown::of_runs).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<f64>,
    /// The machine instructions that it executed, if [they were
    /// counted](crate::Timings::counting_instructions).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<u64>,
}

impl Row {
    /// The name of the row for recorded time that no stage claimed.
    pub const OTHER: &str = "Other";
}

impl Breakdown {
    /// Sorts the rows, and gives each its share.
    fn new(mut rows: Vec<Row>) -> Self {
        let nanoseconds = |row: &Row| (row.seconds * 1e9).round() as u128;
        rows.sort_by_key(|row| Reverse(nanoseconds(row)));
        let shares = apportion(&Vec::from_iter(rows.iter().map(nanoseconds)));
        for (row, parts) in rows.iter_mut().zip(shares) {
            row.percent = parts as f64 / PARTS_PER_PERCENT as f64;
        }
        Self { rows }
    }

    pub(crate) fn of_tallies<'a>(tallies: impl IntoIterator<Item = (&'a str, Tally)>) -> Self {
        let rows = tallies.into_iter().map(|(name, tally)| Row {
            name: name.to_owned(),
            seconds: tally.nanoseconds as f64 / 1e9,
            percent: 0.0,
            calls: tally.calls,
            work: tally.work,
            effect: tally.effect,
            counters: tally.counts(),
            samples: Vec::new(),
            instructions: Some(tally.instructions).filter(|&count| count > 0),
        });
        Self::new(rows.collect())
    }

    /// One for several runs of the same job. A row has the median time, and the first run's counts.
    pub fn of_runs<'a>(runs: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut rows = BTreeMap::new();
        for row in runs.into_iter().flat_map(Self::rows) {
            rows.entry(&row.name).or_insert_with(|| row.clone()).samples.push(row.seconds);
        }
        let with_median = |row: Row| Row { seconds: Samples(&row.samples).median(), ..row };
        Self::new(rows.into_values().map(with_median).collect())
    }

    /// Takes the [instructions](Row::instructions) of another run of the same job.
    pub fn take_instructions(&mut self, counted: &Self) {
        for row in &mut self.rows {
            row.instructions = counted.row(&row.name).and_then(|it| it.instructions);
        }
    }

    /// The rows, largest first.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The row of this name.
    pub fn row(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// All recorded time.
    pub fn total_seconds(&self) -> f64 {
        self.rows.iter().map(|row| row.seconds).sum()
    }
}

/// Splits [`WHOLE`] in proportion to `weights`, rounding up those with the largest remainders.
fn apportion(weights: &[u128]) -> Vec<u128> {
    let total: u128 = weights.iter().sum();
    if total == 0 && !weights.is_empty() {
        return apportion(&vec![1; weights.len()]);
    }
    let mut shares: Vec<_> = weights.iter().map(|weight| weight * WHOLE / total).collect();
    let left_over = WHOLE - shares.iter().sum::<u128>();
    let mut by_remainder: Vec<_> = (0..weights.len()).collect();
    by_remainder.sort_by_key(|&index| Reverse(weights[index] * WHOLE % total));
    by_remainder.iter().take(left_over as usize).for_each(|&index| shares[index] += 1);
    shares
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn breakdown<'a>(rows: impl IntoIterator<Item = (&'a str, u64)>) -> Breakdown {
        let tally = |nanoseconds| {
            let mut tally = Tally::default();
            (tally.nanoseconds, tally.calls, tally.work) = (nanoseconds, 2, 3);
            tally
        };
        Breakdown::of_tallies(rows.into_iter().map(|(name, nanos)| (name, tally(nanos))))
    }

    #[test]
    fn rows_print_largest_first() {
        let rows = [("Other", 10_000_000), ("MIROpt:BBOpt", 990_000_000), ("A\x1b", 2_000_000_000)];
        let expected = "A\\u{1b}:                      66.667%    2.00 s\n\
                        MIROpt:BBOpt:                 33.000%  990.0 ms\n\
                        Other:                         0.333%   10.0 ms\n";
        assert_eq!(breakdown(rows).to_string(), expected);
    }

    #[test]
    fn the_alternate_form_shows_effects() {
        let mut breakdown = breakdown([("Inline", 3_000_000_000), ("Bind", 1_000_000_000)]);
        let (instructions_removed, checks_removed, arena_bytes) = (-120, 7, 2500);
        breakdown.rows[0].effect =
            Some(Effect { instructions_removed, checks_removed, arena_bytes, ..Effect::default() });
        let (name, outcome) = ("calls_bound".into(), crate::Outcome::Done);
        breakdown.rows[1].effect = Some(Effect::default());
        breakdown.rows[1].counters.push(Count { name, outcome, count: 9 });
        let expected = "\
            Stage                           share      time  removed: insts  blocks  checks  arena kB\n\
            Inline:                       75.000%    3.00 s            -120       0       7         3\n\
            Bind:                         25.000%    1.00 s                   9 calls_bound         0\n";
        assert_eq!(format!("{breakdown:#}"), expected);
    }

    #[test]
    fn several_runs_give_each_row_its_median_and_its_samples() {
        let runs =
            [[1, 5], [9, 4], [2, 6]].map(|[a, b]| breakdown([("A", a * 1000), ("B", b * 1000)]));
        let merged = Breakdown::of_runs(&runs);
        let rows: Vec<_> =
            merged.rows.iter().map(|it| (it.seconds, it.work, &it.samples[..])).collect();
        assert_eq!(rows, [(5e-6, 3, &[5e-6, 4e-6, 6e-6][..]), (2e-6, 3, &[1e-6, 9e-6, 2e-6])]);
        assert_eq!(merged.to_string().lines().next().unwrap()[29..], *" 71.429%      5 µs  ±20%");
    }

    #[test]
    fn json_is_an_array_of_rows_and_reads_back() {
        let original = breakdown([("Link", 1_500_000_000)]);
        let json = serde_json::to_string(&original).unwrap();
        assert_eq!(json, r#"[{"name":"Link","seconds":1.5,"percent":100.0,"calls":2,"work":3}]"#);
        let from_a_later_version = json.replace('}', r#","arena_bytes":1}"#);
        assert_eq!(serde_json::from_str::<Breakdown>(&from_a_later_version).unwrap(), original);
    }

    proptest! {
        #[test]
        fn printed_percentages_descend_and_sum_to_100(
            times in prop::collection::vec(prop_oneof![0..3u64, any::<u64>()], 1..40),
        ) {
            let text = breakdown(times.iter().map(|&nanos| ("Stage", nanos))).to_string();
            let thousandths: Vec<u32> = text
                .lines()
                .map(|line| line["Stage:".len()..line.find('%').unwrap()].trim().replace('.', "").parse().unwrap())
                .collect();
            prop_assert_eq!(thousandths.iter().sum::<u32>(), 100_000);
            prop_assert!(thousandths.iter().rev().is_sorted());
        }
    }
}
