//! OpenJDK's own tests, with `java` as the oracle. `docs/testing.md` says which of them are run.
//!
//! They are written for jtreg, which starts several VMs for each and cannot take another launcher.
//! So this reads their descriptions itself, builds them all in one VM, and keeps what it has built
//! and what `java` has said for the next run.

mod build;
mod description;
mod expected;
mod plan;
mod requires;
mod run;
mod tally;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io, thread};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::build::Builder;
use self::plan::Plan;
pub use self::run::Vm;
use self::run::{Ending, Workplace};
pub use self::tally::Tally;
use self::tally::Verdict;
use crate::{fetched, jdk_home};

/// What is run unless other folders are named.
pub const FOLDERS: [&str; 4] =
    ["jdk/java/lang", "jdk/java/util", "hotspot/jtreg/runtime", "hotspot/jtreg/compiler"];

const REGRESSIONS: &str = include_str!("../../openjdk/regressions.txt");

/// One run of some of the tests.
pub struct Suite {
    /// The binary under test.
    pub oatmill: PathBuf,
    /// Its cache.
    pub cache: PathBuf,
    /// A folder that outlasts the run, for the built tests, `java`'s verdicts and the logs.
    pub kept: PathBuf,
    /// Folders or files within OpenJDK's `test` folder.
    pub folders: Vec<String>,
    /// Which of their tests to run, if not all.
    pub sample: Option<Sample>,
    /// A test passes only if it does in all of these.
    pub ways: Vec<Vm>,
    /// Whether `java` is asked only about the tests that fail, which is quicker but gives no count.
    pub is_lazy: bool,
    /// What each test's time limit is multiplied by.
    pub timeout_factor: f64,
    /// How many tests run at once.
    pub jobs: usize,
}

/// A choice of tests by their names, so that one stays in it when others come and go. It also has
/// those that have found a fault.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Another seed gives another choice.
    pub seed: u64,
    /// It has about one test in so many.
    pub one_in: u64,
}

impl Sample {
    fn has(self, name: &str) -> bool {
        xxh3_64_with_seed(name.as_bytes(), self.seed).is_multiple_of(self.one_in)
            || REGRESSIONS.lines().any(|line| line == name)
    }
}

impl Suite {
    /// Runs the tests, and gives `progress` a line for each.
    pub fn run(&self, progress: impl Fn(&str) + Sync) -> io::Result<Tally> {
        let root = fetched("openjdk-tests");
        let mut tests = Vec::new();
        for folder in &self.folders {
            tests.extend(description::find(&root, folder)?);
        }
        tests.retain(|test| self.sample.is_none_or(|sample| sample.has(&test.name)));

        let kept = self.kept.join(edition(&root)?);
        let builder = Builder::start(&kept)?;
        let (tests, tally) = (Mutex::new(tests.into_iter()), Mutex::new(Tally::default()));
        let next = || tests.lock().unwrap().next();
        let work = || -> io::Result<()> {
            let workplace = Workplace::new(self, &builder);
            while let Some(test) = next() {
                let verdict = match Plan::of(&test) {
                    Ok(plan) => self.judge(&plan, &kept.join(&test.name), &builder, &workplace)?,
                    Err(need) => Verdict::Needs(need),
                };
                let line = tally.lock().unwrap().add(&test.name, verdict);
                progress(&line);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers = Vec::from_iter((0..self.jobs).map(|_| scope.spawn(work)));
            workers.into_iter().try_for_each(|worker| worker.join().unwrap())
        })?;
        Ok(tally.into_inner().unwrap())
    }

    /// `folder` is the test's own.
    fn judge(
        &self,
        plan: &Plan,
        folder: &Path,
        builder: &Builder,
        workplace: &Workplace,
    ) -> io::Result<Verdict> {
        let is_built = remember(&folder.join("built"), || builder.build(plan, folder).map(Some))?;
        let java_passes = || {
            remember(&folder.join("oracle"), || {
                let ending = workplace.run(plan, folder, Vm::Java)?.ending;
                // A longer limit or a quieter machine may yet see it pass.
                Ok((ending != Ending::TimedOut).then_some(ending == Ending::Passed))
            })
        };
        if !is_built || !self.is_lazy && !java_passes()? {
            return Ok(Verdict::JavaFails);
        }
        let runs = self.ways.iter().map(|&vm| workplace.run(plan, folder, vm));
        let runs = runs.collect::<io::Result<Vec<_>>>()?;
        let is_fair = runs.iter().all(|run| run.ending == Ending::Passed) || java_passes()?;
        Ok(if is_fair { Verdict::Ran(runs) } else { Verdict::JavaFails })
    }
}

/// A name for all that a build and a verdict of `java` depend on.
fn edition(root: &Path) -> io::Result<String> {
    let mut hasher = DefaultHasher::new();
    (fs::read(jdk_home().join("release"))?, root, root.metadata()?.modified()?).hash(&mut hasher);
    Ok(format!("{:016x}", hasher.finish()))
}

/// The answer that `file` holds, or else that of `ask`, which is kept there. Without one it is no.
fn remember(file: &Path, ask: impl FnOnce() -> io::Result<Option<bool>>) -> io::Result<bool> {
    if let Some(answer) = fs::read_to_string(file).ok().and_then(|text| text.parse().ok()) {
        return Ok(answer);
    }
    let Some(answer) = ask()? else { return Ok(false) };
    fs::write(file, answer.to_string()).map(|()| answer)
}
