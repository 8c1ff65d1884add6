//! The timing report as text. However large the job, all but the stages takes some fifteen lines.

use std::fmt::{self, Formatter};
use std::path::Path;

use oatmill_timings::{Seconds, Superlinear};

use super::{GroupTiming, WorkerTiming};
use crate::{Report, printable};

const WIDTH: usize = 100;
const SLOWEST_METHODS: usize = 5;
const SLOWEST_GROUPS: usize = 3;
const GROUP_NAME_WIDTH: usize = 22;
/// More workers than this are summed up.
const LISTED_WORKERS: usize = 16;
const WARNINGS: usize = 2;

/// The timing report: a line of totals, a row for each stage, and then the methods, inputs and
/// packages that took longest. The alternate form, `{:#}`, adds each pass's counters, the slowest
/// methods' stages, the targets, more packages and the setup.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} methods, ", self.methods.compiled)?;
        if !self.targets.is_empty() {
            let (bytecode, code) = (self.bytecode_bytes, self.code_bytes);
            write!(f, "{bytecode} bytes of bytecode, {code} bytes of code, ")?;
        }
        let Self { wall_seconds, cpu_seconds, threads, stages, .. } = self;
        let (wall, cpu) = (Seconds(*wall_seconds), Seconds(*cpu_seconds));
        writeln!(f, "{wall} wall, {cpu} CPU at -j{threads}")?;
        if !stages.rows().is_empty() {
            write!(f, "{stages:#}")?;
        }
        if !self.by_method.is_empty() {
            self.write_methods(f)?;
        }
        if f.alternate() { self.write_details(f) } else { Ok(()) }
    }
}

impl Report {
    fn write_methods(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_slowest_methods(f)?;
        write_groups(f, "Inputs", &self.by_input, |path| {
            Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
        })?;
        write_groups(f, "Packages", &self.by_package, package_name)?;
        if self.by_target.len() > 1 {
            let part =
                |it: &GroupTiming| format!("{} {}", printable(&it.name), Seconds(it.seconds));
            writeln!(
                f,
                "Targets:  {}",
                Vec::from_iter(self.by_target.iter().map(part)).join(", ")
            )?;
        }
        for (tier, heading) in self.by_tier.iter().zip(["Tiers:", "", ""]) {
            let GroupTiming { name, methods, code_bytes, seconds, .. } = tier;
            write!(f, "{heading:10}{:9} {methods:7} methods ", printable(name))?;
            writeln!(f, "{code_bytes:10} bytes of code {:>9}", Seconds(*seconds))?;
        }
        self.write_workers(f)?;
        self.superlinear.iter().take(WARNINGS).try_for_each(|found| {
            let Superlinear { stage, exponent, from_size, to_size, .. } = found;
            write!(f, "Warning: {} grows as size^{exponent:.1}, ", printable(stage))?;
            writeln!(f, "from methods of {from_size} to {to_size} bytes")
        })
    }

    fn write_slowest_methods(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let slowest = || self.by_method.iter().take(SLOWEST_METHODS);
        let stage = |name| fitted(stage_name(name), WIDTH / 2);
        let heading = "worst stage";
        let width = slowest().map(|it| stage(it.worst_stage).len()).fold(heading.len(), usize::max);
        writeln!(f, "\n   slowest   bytes  {heading:width$}  method")?;
        slowest().try_for_each(|method| {
            let (time, size) = (Seconds(method.seconds), method.bytecode_bytes);
            let columns = format!("{time:>10} {size:7}  {:width$}  ", stage(method.worst_stage));
            let (name, room) = (&method.name, WIDTH.saturating_sub(columns.len()));
            // The descriptor is the first to go.
            let short = name.rsplit_once('(').filter(|_| name.len() > room);
            writeln!(f, "{columns}{}", fitted(short.map_or(name, |(name, _)| name), room))
        })
    }

    fn write_workers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let percent = |worker: &WorkerTiming| 100.0 * worker.busy_seconds / self.wall_seconds;
        let mut busy: Vec<_> = self.workers.iter().map(percent).collect();
        write!(f, "Workers:  busy")?;
        if busy.len() <= LISTED_WORKERS {
            busy.iter().try_for_each(|percent| write!(f, " {percent:.0}%"))?;
            return writeln!(f);
        }
        busy.sort_by(f64::total_cmp);
        let [least, median, most] = [0, busy.len() / 2, busy.len() - 1].map(|index| busy[index]);
        writeln!(f, " from {least:.0}% to {most:.0}%, with a median of {median:.0}%")
    }
}

pub(super) fn stage_name(row: &str) -> &str {
    row.trim_start_matches("MIROpt:")
}

pub(super) fn package_name(name: &str) -> &str {
    if name.is_empty() { "(unnamed)" } else { name }
}

/// One line, such as `Packages: java.util 14%, java.lang 9%, 160 more`.
fn write_groups(
    f: &mut Formatter<'_>,
    heading: &str,
    groups: &[GroupTiming],
    shorten: fn(&str) -> &str,
) -> fmt::Result {
    let total = groups.iter().map(|group| group.seconds).sum::<f64>().max(f64::MIN_POSITIVE);
    let part = |group: &GroupTiming| {
        let name = fitted(shorten(&group.name), GROUP_NAME_WIDTH);
        format!("{name} {:.0}%", 100.0 * group.seconds / total)
    };
    let mut parts: Vec<_> = groups.iter().take(SLOWEST_GROUPS).map(part).collect();
    if groups.len() > parts.len() {
        parts.push(format!("+{}", groups.len() - parts.len()));
    }
    writeln!(f, "{:10}{}", format!("{heading}:"), parts.join(", "))
}

/// Text from the input, safe on a terminal, and cut at the front to at most `room` characters.
fn fitted(text: &str, room: usize) -> String {
    let plain: Vec<_> = printable(text).chars().collect();
    if plain.len() <= room {
        return plain.into_iter().collect();
    }
    ['…'].iter().chain(&plain[plain.len() - room.saturating_sub(1)..]).collect()
}
