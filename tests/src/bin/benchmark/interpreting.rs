//! The long jobs, cut short, on both interpreters alone.

use crate::bench::{Bench, Job};
use crate::computing::JOBS;
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

/// What each of [`JOBS`] is given as its `size`, so that it takes `java -Xint` a few seconds.
const SIZES: [u32; JOBS.len()] = [2, 2, 2, 8, 4, 30, 3, 200_000, 2, 1, 5000, 1000];

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let jobs: Vec<_> = JOBS.into_iter().zip(SIZES).collect();
    let rows = |&((name, arguments), size): &(Job, u32)| {
        let arguments = format!("-Xint -Dsize={size} {arguments}");
        let rounds = bench.repeat(name, || {
            let own = Usage::of(&bench.oatmill(&format!("run {arguments}")));
            let java = Usage::of(&bench.java(&arguments));
            assert_ne!(java.printed, "", "{name} prints no checksum");
            assert_eq!(own.printed, java.printed, "{name} has another checksum on java");
            [own.wall_seconds, java.wall_seconds]
        });
        let ratio = Row::new(name, &rounds, |[own, java]| own / java).aiming(AtMost(2.0));
        (ratio, Row::new("java -Xint (s)", &rounds, |[_, java]| *java))
    };
    let jobs = bench.wanted(&jobs, |job| job.0.0).into_iter().map(rows).collect();
    Row::mean_of("Interpreter, geometric mean: wall / that of java -Xint", Some(AtMost(2.0)), jobs)
}
