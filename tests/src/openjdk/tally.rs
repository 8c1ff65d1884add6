//! Holds each test's outcome against the list of expected failures, and counts.

use std::collections::BTreeMap;
use std::fmt;

use super::expected;
use super::plan::Need;
use super::run::{Ending, Outcome};

pub(super) enum Verdict {
    Needs(Need),
    /// Or it cannot be built.
    JavaFails,
    Ran(Vec<Outcome>),
}

/// What came of a run of the suite.
#[derive(Default)]
pub struct Tally {
    needs: BTreeMap<Need, usize>,
    java_fails: usize,
    passed: usize,
    failed: usize,
    /// New failures, crashes, and listed tests that pass.
    surprises: Vec<String>,
}

impl Tally {
    /// Whether some tests ran, and each did as expected.
    pub fn is_success(&self) -> bool {
        self.surprises.is_empty() && self.passed + self.failed > 0
    }

    /// Counts a test, and returns a line about it.
    pub(super) fn add(&mut self, test: &str, verdict: Verdict) -> String {
        match verdict {
            Verdict::Needs(need) => {
                *self.needs.entry(need).or_default() += 1;
                format!("left {test}: needs {need}")
            }
            Verdict::JavaFails => {
                self.java_fails += 1;
                format!("left {test}: java does not pass it")
            }
            Verdict::Ran(outcomes) => self.add_run(test, &outcomes),
        }
    }

    fn add_run(&mut self, test: &str, outcomes: &[Outcome]) -> String {
        let crash = outcomes.iter().find(|outcome| outcome.ending == Ending::Crashed);
        let failure = crash.or(outcomes.iter().find(|outcome| outcome.ending != Ending::Passed));
        *(if failure.is_some() { &mut self.failed } else { &mut self.passed }) += 1;
        let describe = |it: &Outcome| {
            format!("{} {:?} {:.1} s", it.vm.name(), it.ending, it.time.as_secs_f64())
        };
        let summary =
            format!("{test}: {}", Vec::from_iter(outcomes.iter().map(describe)).join(", "));
        let surprise = match (failure, expected::reason(test)) {
            (None, None) => return format!("pass {summary}"),
            (Some(_), Some(_)) if crash.is_none() => return format!("fail {summary}, as expected"),
            (None, Some(_)) => format!("PASS {summary}; take it out of {}", expected::FILE),
            (Some(failure), _) => format!("FAIL {summary}; see {}", failure.log.display()),
        };
        self.surprises.push(surprise.clone());
        surprise
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (need, count) in &self.needs {
            writeln!(f, "{count:5} left out: they need {need}")?;
        }
        writeln!(f, "{:5} left out: java does not pass them", self.java_fails)?;
        let total = self.passed + self.failed;
        let share = 100.0 * self.passed as f64 / total.max(1) as f64;
        write!(f, "{:5} of {total} pass in every way: {share:.2}%", self.passed)?;
        self.surprises.iter().try_for_each(|surprise| write!(f, "\n{surprise}"))
    }
}
