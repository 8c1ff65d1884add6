//! What the parts share: the contenders, their inputs, and the number of rounds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Weak;
use std::time::Duration;

use oatmill_tests::{Inputs, jdk_home, scratch, shared_cache};
use tempfile::TempDir;

use crate::turn::Turn;
use crate::usage::Usage;

/// The cache hashes a file at each run until it is two seconds old.
pub(crate) const SETTLING: Duration = Duration::from_millis(2100);

/// A job's name, and its arguments as [`Inputs::arguments`] takes them.
pub(crate) type Job = (&'static str, &'static str);

pub(crate) fn jdk_25() -> PathBuf {
    std::env::var_os("OATMILL_JDK_25").expect("tests/run sets OATMILL_JDK_25").into()
}

pub(crate) struct Bench {
    rounds: usize,
    /// The one job of a part that is wanted, or empty for all.
    pub(crate) only: String,
    /// While another build is measured too. It is owned by the thread, so that a panic gives it up.
    pub(crate) turn: Weak<Turn>,
    oatmill: PathBuf,
    jdk: PathBuf,
    inputs: Inputs,
    folder: TempDir,
}

impl Bench {
    pub(crate) fn new(oatmill: &Path, rounds: usize) -> Self {
        let folder = scratch();
        Self {
            rounds,
            only: String::new(),
            turn: Weak::new(),
            oatmill: oatmill.canonicalize().expect("oatmill is built"),
            jdk: jdk_home(),
            inputs: Inputs::new(folder.path().join("inputs")),
            folder,
        }
    }

    /// `oatmill` with these arguments. All parts share a cache, so the JDK is compiled once.
    pub(crate) fn oatmill(&self, arguments: &str) -> Command {
        let mut oatmill = self.command(&self.oatmill, arguments);
        oatmill.env("OATMILL_CACHE", shared_cache(self.folder.path())).env("OATMILL_NO_LEARN", "1");
        oatmill
    }

    /// Runs `oatmill compile` in `folder`, with an empty cache so that it reuses nothing.
    pub(crate) fn compile_cold(&self, folder: &Path, arguments: &str) -> Usage {
        let cache = scratch();
        let mut oatmill = self.oatmill(&format!("compile --strict -o code.oat {arguments}"));
        Usage::within(folder, oatmill.env("OATMILL_CACHE", cache.path()))
    }

    /// `oatmill run --aot` with `java`'s arguments.
    pub(crate) fn run(&self, arguments: &str) -> Command {
        self.oatmill(&format!("run --aot {arguments}"))
    }

    pub(crate) fn java(&self, arguments: &str) -> Command {
        self.command(&self.jdk.join("bin/java"), arguments)
    }

    pub(crate) fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.inputs.arguments(arguments)).env("JAVA_HOME", &self.jdk);
        command
    }

    /// Those of `jobs` that were asked for.
    pub(crate) fn wanted<'a, T>(&self, jobs: &'a [T], name: fn(&T) -> &str) -> Vec<&'a T> {
        let is_wanted = |job: &&T| self.only.is_empty() || self.only == name(job);
        let wanted: Vec<_> = jobs.iter().filter(is_wanted).collect();
        assert!(!wanted.is_empty(), "the jobs are {:?}", Vec::from_iter(jobs.iter().map(name)));
        wanted
    }

    /// What `measure` gives in each round.
    pub(crate) fn repeat<T>(&self, name: &str, measure: impl Fn() -> T) -> Vec<T> {
        let round = |number| {
            self.turn.upgrade().inspect(|turn| turn.pass());
            eprintln!("{name}: round {number} of {}", self.rounds);
            measure()
        };
        (1..=self.rounds).map(round).collect()
    }
}
