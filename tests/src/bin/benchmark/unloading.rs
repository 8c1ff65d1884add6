//! Whether a program that keeps dropping classes stays at one speed and one size.

use oatmill_tests::{output_of, scratch};

use crate::bench::Bench;
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

/// A million classes, of which one in 11 gets hot.
const CHURN: &str = "-cp . Churn 1000000 11 1";
/// The tenths of a run that are compared. The first pays for warming up.
const EARLY: usize = 1;
const LATE: usize = 9;

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let folder = scratch();
    let javac = oatmill_tests::jdk_home().join("bin/javac");
    output_of(bench.command(&javac, "-d . {benchmark}/Churn.java").current_dir(folder.path()));
    let rounds = bench.repeat("churn", || {
        [bench.run(CHURN), bench.java(CHURN)].map(|command| Usage::within(folder.path(), &command))
    });
    let figure = |usage: &Usage, tenth: usize, column: usize| -> f64 {
        let figure = usage.printed.lines().nth(tenth).and_then(|line| line.split(' ').nth(column));
        figure.and_then(|it| it.parse().ok()).expect("it prints two numbers for each tenth")
    };
    let growth = |what: &str, column| {
        let name = format!("A million dropped classes: late / early {what}");
        let ratio = |[own, _]: &[Usage; 2]| figure(own, LATE, column) / figure(own, EARLY, column);
        Row::new(name, &rounds, ratio).aiming(AtMost(1.2))
    };
    let mut rows = growth("time", 0).above([
        Row::new("wall (s)", &rounds, |[own, _]| own.wall_seconds),
        Row::new("java, wall (s)", &rounds, |[_, java]| java.wall_seconds),
    ]);
    rows.extend(growth("peak memory", 1).above([
        Row::new("peak memory (MB)", &rounds, |[own, _]| own.peak_megabytes),
        Row::new("java, peak memory (MB)", &rounds, |[_, java]| java.peak_megabytes),
    ]));
    rows
}
