//! What a job tells its caller, as it goes and at its end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fmt, io};

use oatmill_model::Isa;
use oatmill_timings::names::{self, Name};
use oatmill_timings::{Breakdown, Superlinear};
use serde::{Deserialize, Serialize};

use crate::fault::Failure;
use crate::plan::Task;
use crate::timing::DETAILED_METHODS;
use crate::{Activity, GroupTiming, MethodTiming, Remark, Setup, WorkerTiming};

/// Follows a job. The calls come one at a time, and all but those of [`Self::progress`] are the
/// same, in the same order, for any number of threads.
pub trait Observer: Send {
    /// So many of the methods have been dealt with.
    fn progress(&mut self, _done: u64, _total: u64) {}

    /// Something is left out.
    fn problem(&mut self, _problem: &Problem) {}

    /// The text IR that was asked for, of some methods. An error ends the job.
    fn printed(&mut self, _text: &str) -> io::Result<()> {
        Ok(())
    }

    /// A remark that was asked for. An error ends the job.
    fn remark(&mut self, _remark: &Remark) -> io::Result<()> {
        Ok(())
    }
}

/// Follows nothing.
impl Observer for () {}

/// Something that is left out, while the rest is compiled. It prints as a message that names the
/// file, the entry and the cause, and is safe on a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub(crate) blame: Blame,
    pub(crate) message: String,
}

/// Whose fault a [`Problem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// Nobody's: a file or an entry adds nothing to the class path, as it would not for `java`.
    /// Or the patterns select nothing, and the job is not strict.
    Nobody,
    /// A file, a class or a method is invalid, or the patterns of a strict job select nothing.
    Input,
    /// It is a bug in oatmill.
    Compiler,
}

impl Problem {
    pub(crate) fn new(subject: impl fmt::Display, failure: Failure) -> Self {
        match failure {
            Failure::Rejected(cause) => {
                Self { blame: Blame::Input, message: format!("{subject} is rejected: {cause}") }
            }
            Failure::Fault { stage, cause } => Self {
                blame: Blame::Compiler,
                message: format!("{subject} failed in {stage}, which is a bug in oatmill: {cause}"),
            },
        }
    }

    pub(crate) fn in_container(error: &oatmill_classpath::Error) -> Self {
        let blame = if error.is_warning() { Blame::Nobody } else { Blame::Input };
        Self { blame, message: error.to_string() }
    }

    /// Whose fault it is.
    pub fn blame(&self) -> Blame {
        self.blame
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message))
    }
}

/// The text with its control characters escaped, so that it does nothing to a terminal.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    text.chars().fold(String::new(), |mut plain, c| {
        match c.is_control() {
            true => plain.extend(c.escape_default()),
            false => plain.push(c),
        }
        plain
    })
}

/// What became of the methods that have bytecode. Those of hidden classes are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodCounts {
    /// The sum of the others.
    pub total: u64,
    /// Compiled for every target.
    pub compiled: u64,
    /// Left out by a filter.
    pub skipped: u64,
    /// Invalid.
    pub rejected: u64,
    /// Left out by a fault of ours.
    pub failed: u64,
}

/// The outcome of a job. It serialises as the JSON timing report, and reads back from that of any
/// release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a JSON object")]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON form, which stays while keys are only added.
    pub schema: u32,
    /// The instruction sets, by name.
    #[serde(deserialize_with = "names::names")]
    pub targets: Vec<Name>,
    /// What else the counts depend on. The first reports lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// The number of workers.
    pub threads: usize,
    /// The time that passed.
    pub wall_seconds: f64,
    /// The user and system time of the whole process meanwhile.
    pub cpu_seconds: f64,
    /// What became of the methods.
    pub methods: MethodCounts,
    /// The classes that could not be read, whose methods are therefore not counted.
    pub rejected_classes: u64,
    /// The bytecode of the compiled methods.
    pub bytecode_bytes: u64,
    /// The code in the output, summed over the targets.
    pub code_bytes: u64,
    /// Where the time went, if [`Options::timings`](crate::Options::timings) asked. The same
    /// goes for the fields down to [`Self::timeline`].
    pub stages: Breakdown,
    /// The stages whose time grows faster than the size of a method's bytecode, the steepest first.
    #[serde(default)]
    pub superlinear: Vec<Superlinear>,
    /// How busy each worker was.
    #[serde(default)]
    pub workers: Vec<WorkerTiming>,
    /// The inputs, the slowest first.
    #[serde(default)]
    pub by_input: Vec<GroupTiming>,
    /// The packages, the slowest first.
    #[serde(default)]
    pub by_package: Vec<GroupTiming>,
    /// The tiers that have a method, the slowest first.
    #[serde(default)]
    pub by_tier: Vec<GroupTiming>,
    /// The targets, each with the time of its back end alone.
    #[serde(default)]
    pub by_target: Vec<GroupTiming>,
    /// How many methods a [summary](Self::summary) leaves out.
    #[serde(default)]
    pub unlisted_methods: u64,
    /// Every method that was compiled, the slowest first.
    #[serde(default)]
    pub by_method: Vec<MethodTiming>,
    /// What the threads did besides whole methods, in no order.
    #[serde(skip)]
    pub timeline: Vec<Activity>,
    /// The classes that code names and no input defines, sorted, if
    /// [`Options::list_missing`](crate::Options::list_missing) asked.
    #[serde(skip)]
    pub missing_classes: Vec<String>,
    /// For each of those, the sorted classes that name it.
    #[serde(skip)]
    pub referrers: BTreeMap<String, Vec<String>>,
    /// The files and folders that were read, if
    /// [`Options::list_dependencies`](crate::Options::list_dependencies) asked.
    #[serde(skip)]
    pub dependencies: Vec<PathBuf>,
    /// How many of the compiled methods had their code from [an earlier job](crate::Job::reusing).
    #[serde(skip)]
    pub reused_methods: u64,
    /// The number of [`Problem`]s that somebody is to blame for.
    #[serde(skip)]
    pub errors: u64,
}

impl Report {
    /// The same report with only its hundred slowest methods.
    #[must_use]
    pub fn summary(&self) -> Self {
        let mut summary = self.clone();
        let listed = summary.by_method.len().min(DETAILED_METHODS);
        summary.unlisted_methods += summary.by_method.drain(listed..).count() as u64;
        summary
    }

    pub(crate) fn new(targets: impl IntoIterator<Item = Isa>, threads: usize) -> Self {
        let targets = targets.into_iter().map(Isa::name).collect();
        Self { schema: 1, targets, threads, ..Self::default() }
    }

    pub(crate) fn count_compiled(&mut self, task: &Task<'_>) {
        if task.is_counted {
            self.methods.compiled += 1;
            self.bytecode_bytes += u64::from(task.bytecode_size);
        }
    }
}
