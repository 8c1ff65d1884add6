//! The parts of the timing report that do not fit on its one screen.

use std::fmt::{self, Formatter};

use oatmill_timings::Seconds;

use super::view::{package_name, stage_name};
use crate::{GroupTiming, Report, printable};

const METHODS: usize = 10;
const STAGES_OF_METHOD: usize = 5;
const PACKAGES: usize = 15;

impl Report {
    pub(super) fn write_details(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_counters(f)?;
        self.write_methods_by_stage(f)?;
        write_groups(f, "Target", &self.by_target, |name| name)?;
        write_groups(
            f,
            "Package",
            &self.by_package[..self.by_package.len().min(PACKAGES)],
            package_name,
        )?;
        let Some(setup) = &self.setup else { return Ok(()) };
        let inputs = setup.inputs.iter().map(|it| (it.role.as_str(), it.name.as_str()));
        let lines = [("build", &*setup.build), ("options", &setup.options)].into_iter();
        writeln!(f, "\nSetup")?;
        lines
            .chain(inputs)
            .try_for_each(|(key, it)| writeln!(f, "{:9}{}", printable(key), printable(it)))
    }

    fn write_counters(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = || self.stages.rows().iter().filter(|row| !row.counters.is_empty());
        if rows().next().is_some() {
            writeln!(f, "\n{:24} {:>9}  counter", "Stage", "count")?;
        }
        for row in rows() {
            let names = [stage_name(&row.name)].into_iter().chain(std::iter::repeat(""));
            for (counter, stage) in row.counters.iter().zip(names) {
                let (name, outcome) = (printable(&counter.name), counter.outcome.name());
                writeln!(f, "{:24} {:9}  {name} ({outcome})", printable(stage), counter.count)?;
            }
        }
        Ok(())
    }

    fn write_methods_by_stage(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for method in self.by_method.iter().take(METHODS).filter(|it| !it.stages.is_empty()) {
            writeln!(f, "\n{:>10}  {}", Seconds(method.seconds), printable(&method.name))?;
            let (listed, rest) = method.stages.split_at(method.stages.len().min(STAGES_OF_METHOD));
            for stage in listed {
                let name = printable(stage_name(stage.name));
                writeln!(f, "{:>10}    {name}", Seconds(stage.seconds))?;
            }
            if !rest.is_empty() {
                let time = Seconds(rest.iter().map(|stage| stage.seconds).sum());
                writeln!(f, "{time:>10}    {} more", rest.len())?;
            }
        }
        Ok(())
    }
}

fn write_groups(
    f: &mut Formatter<'_>,
    heading: &str,
    groups: &[GroupTiming],
    shown: fn(&str) -> &str,
) -> fmt::Result {
    if !groups.is_empty() {
        writeln!(f, "\n{:>10} {:>8} {:>11}  {heading}", "time", "methods", "code bytes")?;
    }
    groups.iter().try_for_each(|GroupTiming { name, methods, code_bytes, seconds, .. }| {
        let (time, name) = (Seconds(*seconds), printable(shown(name)));
        writeln!(f, "{time:>10} {methods:8} {code_bytes:11}  {name}")
    })
}
