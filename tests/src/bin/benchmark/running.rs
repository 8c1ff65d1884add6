//! The real tools of the tests, on `oatmill run --aot`, on `java`, and on `java -Xint`.

use std::process::Command;
use std::thread;

use oatmill_tests::{WORKLOADS, Workload, scratch};

use crate::bench::{Bench, SETTLING};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    bench.wanted(&WORKLOADS, |it| it.name).into_iter().flat_map(|it| rows(bench, it)).collect()
}

fn rows(bench: &Bench, workload: &Workload) -> Vec<Row> {
    let own = || work(workload.steps, |step| bench.run(step));
    let java = |flags| work(workload.java_steps, |step| bench.java(&format!("{flags} {step}")));
    // The first run fills the cache, and the second is the last to hash it.
    own();
    thread::sleep(SETTLING);
    own();
    let rounds = bench.repeat(workload.name, || [own(), java(""), java("-Xint")]);
    let row = |name: &str, figure: fn(&[Usage; 3]) -> f64| Row::new(name, &rounds, figure);
    let title = format!("{}: wall / java's", workload.name);
    row(&title, |[own, java, _]| own.wall_seconds / java.wall_seconds).above([
        row("wall / that of -Xint", |[own, _, slow]| own.wall_seconds / slow.wall_seconds)
            .aiming(AtMost(1.0)),
        row("oatmill (s)", |[own, ..]| own.wall_seconds),
        row("java (s)", |[_, java, _]| java.wall_seconds),
        row("oatmill (MB)", |[own, ..]| own.peak_megabytes),
        row("java (MB)", |[_, java, _]| java.peak_megabytes),
    ])
}

fn work(steps: &[&str], launch: impl Fn(&str) -> Command) -> Usage {
    let folder = scratch();
    let usages = steps.iter().map(|step| Usage::within(folder.path(), &launch(step)));
    usages.fold(Usage::default(), Usage::then)
}
