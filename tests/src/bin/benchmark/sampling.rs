//! What `-Xmethod-trace-sample` costs at its default interval.

use crate::bench::{Bench, Job};
use crate::computing::JOBS;
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

const SAMPLING: &str = "-Xmethod-trace-sample -Xmethod-trace-stream";

/// Shallow stacks, deep ones, and several threads.
const CHOSEN: [&str; 3] = ["collections", "javac", "locks"];

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let measure = |&(name, arguments): &Job| {
        let run = |flags| Usage::of(&bench.run(&format!("{flags} {arguments}")));
        // This fills the cache.
        run("");
        let rounds = bench.repeat(name, || {
            let [plain, sampled] = ["", SAMPLING].map(run);
            assert_eq!(plain.printed, sampled.printed, "{name} has another checksum when sampled");
            [plain, sampled]
        });
        let ratio = |name, time: fn(&Usage) -> f64| {
            Row::new(name, &rounds, |[plain, sampled]| time(sampled) / time(plain))
        };
        (ratio(name, |it| it.wall_seconds), ratio("CPU time", |it| it.cpu_seconds))
    };
    let jobs = Vec::from_iter(JOBS.into_iter().filter(|job| CHOSEN.contains(&job.0)));
    let jobs = bench.wanted(&jobs, |job| job.0).into_iter().map(measure).collect();
    Row::mean_of("Sampled, geometric mean: wall / unsampled", Some(AtMost(1.05)), jobs)
}
