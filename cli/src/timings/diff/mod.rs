//! `oatmill timings diff`.

mod comparison;
mod gate;
mod view;

use std::path::PathBuf;

use oatmill_compiler::printable;
use serde::Serialize;

use self::comparison::Comparison;
use self::gate::{Aspect, Gate, Limit, Verdict};
use super::json;
use crate::console::{print_result, say};
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "The status is 1 if the gate finds a rise or lost methods, and 3 if a \
    report cannot be read or the gate cannot compare the two.")]
pub(crate) struct Args {
    /// The report to compare against
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The report to judge
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// Act as a gate: fail if any stage's counts, or this one's, rose by more; may repeat. Time is
    /// never judged, since it varies between runs
    #[arg(long, value_name = "[STAGE=]PERCENT")]
    fail_over: Vec<Limit>,
    /// Let the gate compare reports that differ in these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    allow_change: Vec<Aspect>,
    /// Print the comparison and the gate's findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison<'a>,
    /// There is none without a limit.
    verdict: Option<Verdict>,
    #[serde(flatten)]
    gate: &'a Gate<'a>,
}

impl Args {
    pub(super) fn run(self) -> Result<(), Failure> {
        let read = |file| json::read(file).map_err(Failure::Unjudged);
        let (old, new) = (read(&self.old)?, read(&self.new)?);
        let comparison = Comparison::new(&old, &new);
        let gate = Gate::new([&old, &new], &comparison, &self.fail_over, &self.allow_change)?;
        let verdict = (!self.fail_over.is_empty()).then(|| gate.verdict());
        if self.json {
            let mut text = Vec::new();
            let document = Document { comparison: &comparison, verdict, gate: &gate };
            json::write(&document, &mut text).map_err(Failure::job)?;
            print_result(String::from_utf8_lossy(&text))?;
        } else {
            print_result(&comparison)?;
        }

        let findings = gate.findings().map(|line| printable(&line));
        let Some(verdict) = verdict else {
            findings.for_each(|line| say(format_args!("warning: {line}")));
            return Ok(());
        };
        let findings: String = findings.map(|line| format!("\n  {line}")).collect();
        match verdict {
            Verdict::Passed => Ok(()),
            Verdict::Regressed => Err(Failure::Job(format!("the new report is worse:{findings}"))),
            Verdict::NotComparable => Err(Failure::Unjudged(format!(
                "the reports are not comparable; see --allow-change if that is meant:{findings}"
            ))),
        }
    }
}
