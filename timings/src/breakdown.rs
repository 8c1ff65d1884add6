//! Where the time went, as text and as data.

use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Effect;
use crate::ledger::Tally;

/// Percentages are whole numbers of thousandths, as they print.
const PARTS_PER_PERCENT: u128 = 1000;
const WHOLE: u128 = 100 * PARTS_PER_PERCENT;

const MIN_LABEL_WIDTH: usize = 29;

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
    /// The time in the stage, less that in stages nested within it.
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
}

impl Row {
    /// The name of the row for recorded time that no stage claimed.
    pub const OTHER: &str = "Other";
}

impl Breakdown {
    pub(crate) fn new(mut tallies: Vec<(&str, Tally)>) -> Self {
        tallies.sort_by_key(|(_, tally)| Reverse(tally.time));
        let times: Vec<_> = tallies.iter().map(|(_, tally)| tally.time.as_nanos()).collect();
        let rows = tallies.into_iter().zip(apportion(&times)).map(|((name, tally), parts)| Row {
            name: name.to_owned(),
            seconds: tally.time.as_nanos() as f64 / 1e9,
            percent: parts as f64 / PARTS_PER_PERCENT as f64,
            calls: tally.calls,
            work: tally.work,
            effect: tally.effect,
        });
        Self { rows: rows.collect() }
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

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name that was read from a file may hold anything.
        let label = |row: &Row| format!("{}:", row.name.escape_debug());
        let widths = self.rows.iter().map(|row| label(row).chars().count());
        let width = widths.fold(MIN_LABEL_WIDTH, usize::max).min(u16::MAX.into());
        if f.alternate() {
            writeln!(
                f,
                "{:width$}   share      time  removed: insts  blocks  checks  arena kB",
                "Stage"
            )?;
        }
        for row in &self.rows {
            write!(f, "{:width$}{:7.3}%{:8.2} s", label(row), row.percent, row.seconds)?;
            if let Some(effect) = row.effect.filter(|_| f.alternate()) {
                let Effect { instructions_removed, blocks_removed, checks_removed, .. } = effect;
                write!(f, " {instructions_removed:15} {blocks_removed:7} {checks_removed:7}")?;
                write!(f, " {:9}", effect.arena_bytes.div_ceil(1000))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    fn breakdown<'a>(rows: impl IntoIterator<Item = (&'a str, u64)>) -> Breakdown {
        let tally =
            |nanos| Tally { time: Duration::from_nanos(nanos), calls: 2, work: 3, effect: None };
        Breakdown::new(rows.into_iter().map(|(name, nanos)| (name, tally(nanos))).collect())
    }

    #[test]
    fn rows_print_largest_first() {
        let rows = [("Other", 10_000_000), ("MIROpt:BBOpt", 990_000_000), ("A\x1b", 2_000_000_000)];
        let expected = "A\\u{1b}:                      66.667%    2.00 s\n\
                        MIROpt:BBOpt:                 33.000%    0.99 s\n\
                        Other:                         0.333%    0.01 s\n";
        assert_eq!(breakdown(rows).to_string(), expected);
    }

    #[test]
    fn the_alternate_form_shows_effects() {
        let mut breakdown = breakdown([("Inline", 3_000_000_000), ("Link", 1_000_000_000)]);
        let (instructions_removed, checks_removed, arena_bytes) = (-120, 7, 2500);
        breakdown.rows[0].effect =
            Some(Effect { instructions_removed, checks_removed, arena_bytes, ..Effect::default() });
        let expected = "\
            Stage                           share      time  removed: insts  blocks  checks  arena kB\n\
            Inline:                       75.000%    3.00 s            -120       0       7         3\n\
            Link:                         25.000%    1.00 s\n";
        assert_eq!(format!("{breakdown:#}"), expected);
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
                .map(|line| line[MIN_LABEL_WIDTH..][..7].trim().replace('.', "").parse().unwrap())
                .collect();
            prop_assert_eq!(thousandths.iter().sum::<u32>(), 100_000);
            prop_assert!(thousandths.iter().rev().is_sorted());
        }
    }
}
