//! What each `--opt` level costs the code that it makes, in the program and in the JDK alike.

use std::thread;

use oatmill_tests::scratch;
use tempfile::TempDir;

use crate::bench::{Bench, Job, SETTLING};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::{Usage, timed};
use crate::{computing, starting};

/// Those in which the jobs spend any time.
const MODULES: [&str; 5] = ["java.base", "java.compiler", "java.sql", "jdk.compiler", "jdk.zipfs"];
/// A round times a small job this often.
const SMALL_RUNS: usize = 5;

/// Code that was compiled at one level.
struct Level<'b> {
    bench: &'b Bench,
    name: &'static str,
    folder: TempDir,
}

impl<'b> Level<'b> {
    fn new(bench: &'b Bench, name: &'static str) -> Self {
        let level = Self { bench, name, folder: scratch() };
        for module in MODULES {
            level.compile(module, &format!("jrt:{module}"));
        }
        level
    }

    fn file(&self, name: &str) -> String {
        format!("{}/{name}.oat", self.folder.path().display())
    }

    fn compile(&self, name: &str, input: &str) {
        let flags = format!("--opt {} --cpu native --no-reuse -o {}", self.name, self.file(name));
        Usage::of(&self.bench.oatmill(&format!("compile {input} {flags}")));
    }

    /// Compiles a job's class path, and gives the arguments that run it with this level's code.
    fn prepare(&self, &(name, arguments): &Job) -> String {
        let mut words = arguments.split_whitespace().skip_while(|it| !["-cp", "-jar"].contains(it));
        let own = words.nth(1).inspect(|class_path| self.compile(name, class_path)).map(|_| name);
        let files = MODULES.into_iter().chain(own).map(|it| format!("--oat {} ", self.file(it)));
        files.collect::<String>() + arguments
    }
}

pub(crate) fn on_long_jobs(bench: &Bench) -> Vec<Row> {
    const TARGETS: [(&str, f64); 2] = [("default", 0.8), ("quick", 2.0)];
    let levels = TARGETS.map(|(name, _)| Level::new(bench, name));
    let measure = |job: &Job| {
        let runs = levels.each_ref().map(|level| format!("-Xusejit:false {}", level.prepare(job)));
        // This fills the cache with any other module.
        Usage::of(&bench.run(&runs[0]));
        let rounds = bench.repeat(job.0, || {
            let c1 = Usage::of(&bench.java(&format!("{} {}", computing::C1, job.1)));
            let own = runs.each_ref().map(|run| Usage::of(&bench.run(run)));
            assert!(
                own.iter().all(|it| it.printed == c1.printed),
                "{} has another checksum",
                job.0
            );
            (own.map(|it| it.wall_seconds), c1.wall_seconds)
        });
        (job.0, rounds)
    };
    let jobs = Vec::from_iter(bench.wanted(&computing::JOBS, |job| job.0).into_iter().map(measure));
    let mut rows = Vec::new();
    for (level, (level_name, target)) in TARGETS.into_iter().enumerate() {
        let ratios = jobs.iter().map(|(name, rounds)| {
            let time = Row::new("oatmill (s)", rounds, |(own, _)| own[level]);
            (Row::new(name, rounds, |(own, c1)| own[level] / c1), time)
        });
        let title = format!("Long jobs, --opt {level_name}, no JIT: wall / C1's");
        rows.extend(Row::mean_of(&title, Some(AtMost(target)), ratios.collect()));
    }
    rows
}

pub(crate) fn on_small_jobs(bench: &Bench) -> Vec<Row> {
    let levels = ["default", "full"].map(|name| Level::new(bench, name));
    let measure = |job: &Job| {
        let runs = levels.each_ref().map(|level| level.prepare(job));
        let time = |run: &String| timed(scratch().path(), &mut bench.run(run)).0 * 1e3;
        // The first runs fill the cache, and the files must settle.
        runs.iter().for_each(|run| _ = time(run));
        thread::sleep(SETTLING);
        let round = || Vec::from_iter((0..SMALL_RUNS).map(|_| runs.each_ref().map(time)));
        let times = bench.repeat(job.0, round).concat();
        let ratio = Row::new(job.0, &times, |[default, full]| default / full);
        (ratio, Row::new("default (ms)", &times, |[default, _]| *default))
    };
    let jobs = bench.wanted(&starting::JOBS, |job| job.0).into_iter().map(measure).collect();
    Row::mean_of("Small jobs: wall by default / with --opt full", Some(AtMost(1.0)), jobs)
}
