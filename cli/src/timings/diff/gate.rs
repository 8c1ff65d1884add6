//! Judges a comparison. It passes only if the reports are of the same job, the new one has done all
//! of that job, and no count has risen too far.

use std::str::FromStr;

use clap::ValueEnum;
use oatmill_compiler::{Report, Setup, SetupInput};
use serde::Serialize;

use super::comparison::{Comparison, INSTRUCTIONS, Pair};
use super::view::Change;
use crate::failure::Failure;

/// Instructions vary a little with the allocator's state. A rise must pass this percentage of the
/// stage's, and this share of all stages'.
const MIN_INSTRUCTION_PERCENT: f64 = 2.0;
const MIN_INSTRUCTION_SHARE: f64 = 0.001;

/// How far the counts of one stage, or of all, may rise.
#[derive(Clone)]
pub(super) struct Limit {
    stage: Option<String>,
    percent: f64,
}

/// A way in which two jobs may differ.
#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Aspect {
    Inputs,
    Jdk,
    Options,
    Targets,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Passed,
    Regressed,
    NotComparable,
}

#[derive(Serialize)]
pub(super) struct Gate<'r> {
    differences: Vec<Difference>,
    losses: Vec<String>,
    rises: Vec<Rise<'r>>,
}

#[derive(Serialize)]
struct Difference {
    aspect: Aspect,
    message: String,
}

#[derive(Serialize)]
struct Rise<'r> {
    stage: &'r str,
    count: &'static str,
    #[serde(flatten)]
    figures: Pair<u64>,
    limit_percent: f64,
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (stage, number) = text.rsplit_once('=').map_or((None, text), |it| (Some(it.0), it.1));
        let percent = number.strip_suffix('%').unwrap_or(number).parse::<f64>().ok();
        let percent = percent.filter(|it| it.is_finite() && *it >= 0.0);
        Ok(Self {
            stage: stage.map(Into::into),
            percent: percent.ok_or("it must be a number, 0 or more")?,
        })
    }
}

impl Limit {
    fn names(&self, row: &str) -> bool {
        let spellings = [row, row.trim_start_matches("MIROpt:")];
        self.stage
            .as_ref()
            .is_some_and(|it| spellings.iter().any(|row| it.eq_ignore_ascii_case(row)))
    }
}

impl<'r> Gate<'r> {
    pub(super) fn new(
        [old, new]: [&Report; 2],
        comparison: &Comparison<'r>,
        limits: &[Limit],
        allowed: &[Aspect],
    ) -> Result<Self, Failure> {
        let is_unknown = |limit: &&Limit| !comparison.stages.iter().any(|it| limit.names(it.name));
        if let Some(stage) = limits.iter().filter(is_unknown).find_map(|it| it.stage.as_ref()) {
            return Err(Failure::Usage(format!("neither report has a stage {stage:?}")));
        }
        let mut differences = differences(old, new);
        // Another job may well have fewer methods.
        let losses = losses(old, new, differences.iter().all(|it| !allowed.contains(&it.aspect)));
        differences.retain(|it| !allowed.contains(&it.aspect));
        Ok(Self { differences, losses, rises: rises(comparison, limits) })
    }

    pub(super) fn verdict(&self) -> Verdict {
        if !self.differences.is_empty() {
            Verdict::NotComparable
        } else if self.losses.is_empty() && self.rises.is_empty() {
            Verdict::Passed
        } else {
            Verdict::Regressed
        }
    }

    /// A line for each. The counts of different jobs say nothing.
    pub(super) fn findings(&self) -> impl Iterator<Item = String> {
        let rises = self.rises.iter().filter(|_| self.differences.is_empty()).map(|rise| {
            let Rise { stage, count, figures: figures @ Pair { old, new }, limit_percent } = *rise;
            let change = Change::of(figures);
            format!("{stage}: {count} from {old} to {new} ({change}), over {limit_percent}%")
        });
        let differences = self.differences.iter().map(|it| it.message.clone());
        differences.chain(self.losses.iter().cloned()).chain(rises)
    }
}

fn differences(old: &Report, new: &Report) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut compare = |aspect, what: &str, [old, new]: [String; 2]| {
        if old != new {
            found.push(Difference { aspect, message: format!("{what}: {old}, and then {new}") });
        }
    };
    let reports = [old, new];
    compare(Aspect::Targets, "the targets differ", reports.map(|it| it.targets.join(" ")));
    let (Some(old), Some(new)) = (&old.setup, &new.setup) else {
        // This is all that the first reports tell of their inputs.
        let size = |it: &Report| {
            format!("{} methods", it.methods.total - it.methods.skipped.min(it.methods.total))
        };
        let bytes = |it: &Report| format!("{} bytes of bytecode", it.bytecode_bytes);
        let is_whole = |it: &&Report| it.methods.failed == 0 && it.methods.rejected == 0;
        let measure = if reports.iter().all(is_whole) { bytes } else { size };
        compare(Aspect::Inputs, "the inputs differ", reports.map(measure));
        return found;
    };
    let setups = [old, new];
    let features = |it: &Setup| format!("{:?}", it.cpu_features);
    if reports[0].targets == reports[1].targets {
        compare(Aspect::Targets, "the processors' features differ", setups.map(features));
    }
    let own_words = |[own, other]: [&Setup; 2]| {
        let words = own.options.split(' ').filter(|it| !other.options.split(' ').any(|w| w == *it));
        let words = Vec::from_iter(words).join(" ");
        if words.is_empty() { own.options.clone() } else { words }
    };
    compare(Aspect::Options, "the options differ", [[old, new], [new, old]].map(own_words));
    for (aspect, what) in [(Aspect::Jdk, "the JDKs differ"), (Aspect::Inputs, "the inputs differ")]
    {
        let is_meant = |it: &&SetupInput| (it.role == "jdk") == (aspect == Aspect::Jdk);
        let [old, new] = setups.map(|setup| Vec::from_iter(setup.inputs.iter().filter(is_meant)));
        // A file may have moved, as it does between two checkouts. A module's hash is the JDK's.
        let content = |input: Option<&&SetupInput>| {
            let SetupInput { name, role, hash, .. } = input?;
            Some(format!("{role} {}", if name.starts_with("jrt:") { name } else { hash }))
        };
        let mut places = 0..old.len().max(new.len());
        if let Some(place) = places.find(|&at| content(old.get(at)) != content(new.get(at))) {
            let name = |it: &&SetupInput| format!("{} {} with hash {}", it.role, it.name, it.hash);
            compare(
                aspect,
                what,
                [old, new].map(|it| it.get(place).map_or("nothing".into(), name)),
            );
        }
    }
    found
}

fn losses(old: &Report, new: &Report, is_same_job: bool) -> Vec<String> {
    let (before, now) = (old.methods, new.methods);
    let rejections = [
        ("methods", before.rejected, now.rejected),
        ("classes", old.rejected_classes, new.rejected_classes),
    ];
    let mut found = Vec::new();
    for (name, report) in
        [("old", old), ("new", new)].into_iter().filter(|it| it.1.methods.compiled == 0)
    {
        found.push(format!(
            "the {name} report compiled none of its {} methods",
            report.methods.total
        ));
    }
    if now.failed > 0 {
        found.push(format!("{} methods failed to compile", now.failed));
    }
    for (what, before, now) in rejections.into_iter().filter(|(_, before, now)| now > before) {
        found.push(format!("{now} {what} were rejected, against {before} before"));
    }
    if found.is_empty() && is_same_job && now.compiled < before.compiled {
        found.push(format!(
            "{} methods were compiled, against {} before",
            now.compiled, before.compiled
        ));
    }
    found
}

fn rises<'r>(comparison: &Comparison<'r>, limits: &[Limit]) -> Vec<Rise<'r>> {
    let instructions = comparison.stages.iter().filter_map(|it| it.counts.get(INSTRUCTIONS));
    let min_instructions =
        MIN_INSTRUCTION_SHARE * instructions.map(|it| it.old as f64).sum::<f64>();
    let mut found = Vec::new();
    for stage in &comparison.stages {
        let own = limits.iter().rfind(|limit| limit.names(stage.name));
        let Some(limit) = own.or_else(|| limits.iter().rfind(|it| it.stage.is_none())) else {
            continue;
        };
        for (&count, &figures) in &stage.counts {
            let (limit_percent, least) = match count {
                INSTRUCTIONS => (limit.percent.max(MIN_INSTRUCTION_PERCENT), min_instructions),
                _ => (limit.percent, 0.0),
            };
            let rise = figures.new.saturating_sub(figures.old) as f64;
            if rise > least && rise * 100.0 > figures.old as f64 * limit_percent {
                found.push(Rise { stage: stage.name, count, figures, limit_percent });
            }
        }
    }
    found
}
