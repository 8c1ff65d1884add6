//! `oatmill timings diff`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use oatmill_compiler::printable;

use super::saved::{Method, Saved, Stage};
use crate::console::{print_result, say};
use crate::failure::Failure;

const LISTED_METHODS: usize = 10;

/// Something that a stage counts, and that two runs of one build agree on.
type Count = (&'static str, fn(&Stage) -> u64);

/// A figure of a whole report, with its name and its decimals.
type Total = (&'static str, usize, fn(&Saved) -> f64);

const COUNTS: [Count; 3] = [
    ("work", |stage| stage.work),
    ("visits", |stage| stage.effect.visits),
    ("arena", |stage| stage.effect.arena_bytes),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The report to compare against.
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The report to judge.
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// Exit with status 1 if any stage's work, visits or arena bytes rose by more than this. Time
    /// is never judged, since it varies between runs.
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_over: Option<f64>,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|it| it.is_finite() && *it >= 0.0).ok_or("it must be a number, 0 or more")
}

impl Args {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (old, new) = (Saved::read(&self.old)?, Saved::read(&self.new)?);
        let absent = Stage::default();
        let diff = Diff::new(&old, &new, &absent);
        print_result(&diff)?;
        if (&old.targets, old.bytecode_bytes) != (&new.targets, new.bytecode_bytes) {
            say(
                "warning: the reports are of different inputs or targets, which changes the counts",
            );
        }
        let Some(limit) = self.fail_over else { return Ok(()) };
        match diff.rises_over(limit).collect::<String>() {
            rises if rises.is_empty() => Ok(()),
            rises => Err(Failure::Job(format!("counts rose by more than {limit}%:{rises}"))),
        }
    }
}

struct Diff<'s> {
    old: &'s Saved,
    new: &'s Saved,
    /// Each stage of either report with its old and new row, the largest change of time first.
    stages: Vec<(&'s str, [&'s Stage; 2])>,
    /// Those that both reports have.
    counts: Vec<Count>,
}

impl<'s> Diff<'s> {
    fn new(old: &'s Saved, new: &'s Saved, absent: &'s Stage) -> Self {
        let mut stages = BTreeMap::new();
        for (side, report) in [old, new].into_iter().enumerate() {
            for stage in &report.stages {
                stages.entry(stage.name.as_str()).or_insert([absent; 2])[side] = stage;
            }
        }
        let mut stages = Vec::from_iter(stages);
        let shift = |[old, new]: [&Stage; 2]| (new.seconds - old.seconds).abs();
        stages.sort_by(|a, b| shift(b.1).total_cmp(&shift(a.1)));
        let is_shared = |(_, count): &Count| {
            [old, new].iter().all(|report| report.stages.iter().any(|stage| count(stage) > 0))
        };
        Self { old, new, stages, counts: COUNTS.into_iter().filter(is_shared).collect() }
    }

    /// For each count that rose too far, a line that starts with its line break.
    fn rises_over(&self, limit: f64) -> impl Iterator<Item = String> {
        self.stages.iter().flat_map(move |&(stage, rows)| {
            self.counts.iter().filter_map(move |(name, count)| {
                let [old, new] = rows.map(count);
                (new.saturating_sub(old) as f64 * 100.0 > old as f64 * limit).then(|| {
                    let change = Change::of(old, new);
                    format!("\n  {}: {name} from {old} to {new} ({change})", printable(stage))
                })
            })
        })
    }

    fn write_totals(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let totals: [Total; 4] = [
            ("methods", 0, |report| report.methods.compiled as f64),
            ("bytecode bytes", 0, |report| report.bytecode_bytes as f64),
            ("code bytes", 0, |report| report.code_bytes as f64),
            ("CPU seconds", 3, |report| report.cpu_seconds),
        ];
        writeln!(f, "{:30} {:>10} {:>10} {:>8}", "Total", "old", "new", "change")?;
        totals.iter().try_for_each(|&(name, decimals, total)| {
            let (old, new) = (total(self.old), total(self.new));
            writeln!(f, "{name:30} {old:10.decimals$} {new:10.decimals$} {:>8}", Change(old, new))
        })
    }

    fn write_stages(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\n{:30} {:>10} {:>10} {:>8}", "Stage", "old s", "new s", "time")?;
        self.counts.iter().try_for_each(|(name, _)| write!(f, " {name:>8}"))?;
        for &(name, [old, new]) in &self.stages {
            let time = Change(old.seconds, new.seconds);
            write!(
                f,
                "\n{:30} {:10.3} {:10.3} {time:>8}",
                printable(name),
                old.seconds,
                new.seconds
            )?;
            for (_, count) in &self.counts {
                write!(f, " {:>8}", Change::of(count(old), count(new)))?;
            }
        }
        writeln!(f)
    }

    /// Those whose work changed come first, since time alone may be noise.
    fn write_methods(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (old, new) = (&self.old.by_method, &self.new.by_method);
        if old.is_empty() || new.is_empty() {
            return writeln!(f, "\nMethods are not compared, since a report lists none.");
        }
        let mut gone: HashMap<_, _> = old.iter().map(|method| (&method.name, method)).collect();
        let mut pairs: Vec<_> =
            new.iter().filter_map(|new| Some([gone.remove(&new.name)?, new])).collect();
        let work = |[old, new]: &[&Method; 2]| old.work.abs_diff(new.work);
        let time = |[old, new]: &[&Method; 2]| (new.seconds - old.seconds).abs();
        pairs.sort_by(|a, b| work(b).cmp(&work(a)).then(time(b).total_cmp(&time(a))));

        let changed = pairs.partition_point(|pair| work(pair) > 0);
        let (added, removed) = (new.len() - pairs.len(), gone.len());
        writeln!(f, "\nMethods: {changed} with other work, {added} added, {removed} removed")?;
        writeln!(f, "{:>9} {:>9} {:>8} {:>8}  method", "old ms", "new ms", "work", "code")?;
        pairs.iter().take(LISTED_METHODS).try_for_each(|[old, new]| {
            let work = Change::of(old.work, new.work);
            let code = Change::of(old.code_bytes, new.code_bytes);
            write!(f, "{:9.2} {:9.2} ", old.seconds * 1e3, new.seconds * 1e3)?;
            writeln!(f, "{work:>8} {code:>8}  {}", printable(&new.name))
        })
    }
}

impl Display for Diff<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_totals(f)?;
        self.write_stages(f)?;
        self.write_methods(f)
    }
}

/// From one figure to another. It prints as `+12.5%`.
struct Change(f64, f64);

impl Change {
    fn of(old: u64, new: u64) -> Self {
        Self(old as f64, new as f64)
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self(old, new) if old == new => f.pad("="),
            Self(0.0, _) => f.pad("new"),
            Self(old, new) => f.pad(&format!("{:+.1}%", 100.0 * (new - old) / old)),
        }
    }
}
