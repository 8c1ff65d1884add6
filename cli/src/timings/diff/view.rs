//! A comparison as text.

use std::fmt::{self, Display, Formatter};

use oatmill_compiler::printable;
use oatmill_timings::Seconds;

use super::comparison::{Comparison, Methods, Pair, Stage, Totals};

impl Display for Comparison<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.totals.fmt(f)?;
        self.write_stages(f)?;
        match &self.methods {
            Some(methods) => methods.fmt(f),
            None => writeln!(f, "\nMethods are not compared, since a report lists none."),
        }
    }
}

impl Display for Totals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { methods, bytecode_bytes, code_bytes, cpu_seconds: cpu } = *self;
        writeln!(f, "{:30} {:>10} {:>10} {:>8}", "Total", "old", "new", "change")?;
        for (name, it) in
            [("methods", methods), ("bytecode bytes", bytecode_bytes), ("code bytes", code_bytes)]
        {
            writeln!(f, "{name:30} {:10} {:10} {:>8}", it.old, it.new, Change::of(it))?;
        }
        let (old, new) = (Seconds(cpu.old), Seconds(cpu.new));
        writeln!(f, "{:30} {old:>10} {new:>10} {:>8}", "CPU time", Change(cpu))
    }
}

impl Comparison<'_> {
    fn write_stages(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let spreads = |it: &Stage<'_>| it.spread_seconds.old.or(it.spread_seconds.new).is_some();
        let width = if self.stages.iter().any(spreads) { 16 } else { 10 };
        write!(f, "\n{:30} {:>width$} {:>width$} {:>8}", "Stage", "old", "new", "time")?;
        let heading = |count: &'static str| count.trim_end_matches("_bytes");
        self.counts.iter().try_for_each(|count| write!(f, " {:>8}", heading(count)))?;
        for Stage { name, seconds, spread_seconds: spread, is_noise, counts } in &self.stages {
            let time = |seconds: f64, spread: Option<f64>| match spread {
                Some(spread) => {
                    let percent =
                        format!("±{:.0}%", 100.0 * spread / seconds.max(f64::MIN_POSITIVE));
                    format!("{} {percent:>5}", Seconds(seconds))
                }
                None => Seconds(seconds).to_string(),
            };
            let (old, new) = (time(seconds.old, spread.old), time(seconds.new, spread.new));
            let change: &dyn Display =
                if *is_noise == Some(true) { &"~" } else { &Change(*seconds) };
            write!(f, "\n{:30} {old:>width$} {new:>width$} {change:>8}", printable(name))?;
            for count in &self.counts {
                write!(f, " {:>1$}", Change::of(counts[count]), heading(count).len().max(8))?;
            }
        }
        match self.stages.iter().any(|stage| stage.is_noise.is_some()) {
            true => writeln!(f, "\n~ marks a change of time that is within noise."),
            false => {
                writeln!(f, "\nAny change of time may be noise. To tell, compile with --repeat 5.")
            }
        }
    }
}

impl Display for Methods<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\nMethods: {} with other work", self.changed)?;
        match self.added.zip(self.removed) {
            Some((added, removed)) => writeln!(f, ", {added} added, {removed} removed")?,
            None => writeln!(f, ", of the slowest, which are all that a summary lists")?,
        }
        if !self.listed.is_empty() {
            writeln!(f, "{:>9} {:>9} {:>8} {:>8}  method", "old", "new", "work", "code")?;
        }
        self.listed.iter().try_for_each(|it| {
            let (work, code) = (Change::of(it.work), Change::of(it.code_bytes));
            let (old, new) = (Seconds(it.seconds.old), Seconds(it.seconds.new));
            writeln!(f, "{old:>9} {new:>9} {work:>8} {code:>8}  {}", printable(it.name))
        })
    }
}

/// From one figure to another. It prints as `+12.5%`.
pub(super) struct Change(Pair<f64>);

impl Change {
    pub(super) fn of(Pair { old, new }: Pair<u64>) -> Self {
        Self(Pair { old: old as f64, new: new as f64 })
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Pair { old, new } if old == new => f.pad("="),
            Pair { old: 0.0, .. } => f.pad("new"),
            Pair { old, new } => f.pad(&format!("{:+.1}%", 100.0 * (new - old) / old)),
        }
    }
}
