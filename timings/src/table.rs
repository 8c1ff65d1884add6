//! A breakdown as text.

use std::fmt::{self, Formatter};

use crate::{Breakdown, Effect, Outcome, Row, Samples, Seconds};

const MIN_LABEL_WIDTH: usize = 29;

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // A name that was read from a file may hold anything.
        let label = |row: &Row| format!("{}:", row.name.escape_debug());
        let widths = self.rows().iter().map(|row| label(row).chars().count());
        let width = widths.fold(MIN_LABEL_WIDTH, usize::max).min(u16::MAX.into());
        let has_spread = self.rows().iter().any(|row| row.samples.len() > 1);
        if f.alternate() {
            write!(f, "{:width$}   share      time", "Stage")?;
            f.write_str(if has_spread { "      " } else { "" })?;
            writeln!(f, "  removed: insts  blocks  checks  arena kB")?;
        }
        for row in self.rows() {
            write!(f, "{:width$}{:7.3}%{:>10}", label(row), row.percent, Seconds(row.seconds))?;
            if has_spread {
                let share = Samples(&row.samples).spread() / row.seconds.max(f64::MIN_POSITIVE);
                write!(f, "{:>6}", format!("±{:.0}%", 100.0 * share))?;
            }
            if f.alternate() {
                write_effect(f, row)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// A stage that has removed nothing shows what it has done most instead.
fn write_effect(f: &mut Formatter<'_>, row: &Row) -> fmt::Result {
    let Some(Effect { instructions_removed, blocks_removed, checks_removed, arena_bytes, .. }) =
        row.effect
    else {
        return Ok(());
    };
    let removed @ [instructions, blocks, checks] =
        [instructions_removed, blocks_removed, checks_removed];
    match row.counters.iter().find(|it| it.outcome == Outcome::Done && removed == [0; 3]) {
        Some(done) => write!(f, " {:>31}", format!("{} {}", done.count, done.name.escape_debug()))?,
        None => write!(f, " {instructions:15} {blocks:7} {checks:7}")?,
    }
    write!(f, " {:9}", arena_bytes.div_ceil(1000))
}
