//! The long jobs on the interpreter and the JIT, beside the same compiled ahead.

use crate::bench::{Bench, Job};
use crate::computing::JOBS;
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

const TARGET: f64 = 1.25;

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let rows = |&(name, arguments): &Job| {
        // This fills the cache.
        Usage::of(&bench.run(arguments));
        let rounds = bench.repeat(name, || {
            let ahead = Usage::of(&bench.run(arguments));
            let late = Usage::of(&bench.oatmill(&format!("run --no-oat {arguments}")));
            assert_eq!(late.printed, ahead.printed, "{name} has another checksum from the JIT");
            [late.wall_seconds, ahead.wall_seconds]
        });
        let ratio = Row::new(name, &rounds, |[late, ahead]| late / ahead).aiming(AtMost(TARGET));
        (ratio, Row::new("compiled ahead (s)", &rounds, |[_, ahead]| *ahead))
    };
    let jobs = bench.wanted(&JOBS, |job| job.0).into_iter().map(rows).collect();
    Row::mean_of("--no-oat, geometric mean: wall / compiled ahead", Some(AtMost(TARGET)), jobs)
}
