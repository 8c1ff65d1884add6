//! Runs many programs in every way, and reports the first that differs from `java`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{io, thread};

use super::batch::{Bytecode, Oracle};
use super::model::Program;
use super::shrink::shrink;
use super::way::Way;
use crate::tools::{output_of, scratch, with_time_limit};

/// Enough for the JIT to compile a method without a loop before the last rounds, at a threshold of 50.
const ROUNDS: u32 = 64;

/// A search for a program that oatmill gets wrong.
#[derive(Debug)]
pub struct Campaign {
    /// The binary under test.
    pub oatmill: PathBuf,
    /// The JDK that it runs on.
    pub jdk: PathBuf,
    /// Its cache.
    pub cache: PathBuf,
    /// The names of the passes that may be switched off.
    pub passes: Vec<String>,
    /// The first program's seed. The others count up from it.
    pub seed: u64,
    /// Programs are made until they have so many methods.
    pub methods: usize,
    /// How many methods share the cost of starting each tool.
    pub batch: usize,
    /// If there is none, each batch is run in a choice of ways.
    pub ways: Vec<Way>,
    /// How many batches run at once.
    pub jobs: usize,
}

/// How far a campaign has come.
struct Progress {
    seed: u64,
    batches: u64,
    methods: usize,
    has_failed: bool,
}

impl Campaign {
    /// Tells `passed` of each batch's seeds and methods. The error describes any difference.
    pub fn run(&self, passed: impl Fn(Range<u64>, usize) + Sync) -> io::Result<()> {
        // The first run compiles java.base, which the limits on the others leave no time for.
        let mut first = with_time_limit(&self.oatmill);
        first.env("OATMILL_CACHE", &self.cache).args(["run", "--jdk"]).arg(&self.jdk);
        output_of(first.args(["--no-learn", "--version"]));

        let progress =
            Mutex::new(Progress { seed: self.seed, batches: 0, methods: 0, has_failed: false });
        let work = || {
            let folder = scratch();
            let outcome = self.work(folder.path(), &progress, &passed);
            if outcome.is_err() {
                progress.lock().unwrap().has_failed = true;
                drop(folder.keep());
            }
            outcome
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    }

    fn work(
        &self,
        folder: &Path,
        progress: &Mutex<Progress>,
        passed: impl Fn(Range<u64>, usize),
    ) -> io::Result<()> {
        let mut oracle = Oracle::start(ROUNDS)?;
        loop {
            let (number, earlier, programs) = self.next_batch(&mut progress.lock().unwrap());
            let Some(first) = programs.first() else { return Ok(()) };
            let ways = if self.ways.is_empty() {
                Way::all_for(number, &self.passes)
            } else {
                self.ways.clone()
            };
            let has_dex = ways.iter().any(|way| way.bytecode == Bytecode::Dex);
            let batch = oracle.build(
                &programs,
                if has_dex { Bytecode::Dex } else { Bytecode::Class },
                &folder.join("batch"),
            )?;
            let methods =
                |count: usize| programs[..count].iter().map(Program::method_count).sum::<usize>();
            for way in ways {
                let Some((index, fault)) = way.faults(self, &programs, &batch)?.pop_first() else {
                    continue;
                };
                // One failure is enough to shrink.
                if std::mem::replace(&mut progress.lock().unwrap().has_failed, true) {
                    return Ok(());
                }
                let (program, methods) = (&programs[index], earlier + methods(index + 1));
                eprintln!(
                    "Shrinking seed {}, which fails as {way} after {methods} methods: {fault}",
                    program.number
                );
                return Err(io::Error::other(self.report(program, &way, &mut oracle, folder)?));
            }
            passed(first.number..first.number + programs.len() as u64, methods(programs.len()));
        }
    }

    /// Its number, how many methods came before it, and its programs, which are none at the end.
    fn next_batch(&self, progress: &mut Progress) -> (u64, usize, Vec<Program>) {
        let (earlier, mut programs) = (progress.methods, Vec::new());
        while !progress.has_failed && progress.methods < self.methods.min(earlier + self.batch) {
            let program = Program::generate(progress.seed);
            progress.seed += 1;
            progress.methods += program.method_count();
            programs.push(program);
        }
        progress.batches += 1;
        (self.seed + progress.batches, earlier, programs)
    }

    fn report(
        &self,
        program: &Program,
        way: &Way,
        oracle: &mut Oracle,
        folder: &Path,
    ) -> io::Result<String> {
        let folder = folder.join("shrunk");
        let shrunk = [shrink(program.clone(), |programs| {
            let batch = oracle.build(programs, way.bytecode, &folder)?;
            Ok(way.faults(self, programs, &batch)?.into_keys().collect())
        })?];
        let batch = oracle.build(&shrunk, way.bytecode, &folder)?;
        let fault = way.faults(self, &shrunk, &batch)?.remove(&0);
        let fault =
            fault.unwrap_or("it passes when it is alone; its batch is kept beside it".into());

        let (oatmill, seed) = (self.oatmill.display(), program.number);
        let mut report = format!("{}\nAs {way}, {fault}\n", shrunk[0].java());
        report += &format!("Its sources are in {}. To run it:\n", folder.display());
        for words in way.commands(&self.jdk, &batch)? {
            report += &format!("    {oatmill} {}\n", words.join(" "));
        }
        Ok(report
            + &format!(
                "To find it again:\n    tests/run --random {oatmill} --seed {seed} --methods 1 --way {way}"
            ))
    }
}
