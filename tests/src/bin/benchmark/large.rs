//! What today's large programs ask for: cheap threads, calls of C, and a heap of gigabytes.

use std::path::Path;

use oatmill_tests::{jdk_home, output_of, scratch};

use crate::bench::{Bench, jdk_25};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

/// A run on oatmill and one on `java`.
type Round = [Usage; 2];
type Figure = fn(&Usage) -> f64;

pub(crate) fn virtual_threads(bench: &Bench) -> Vec<Row> {
    let rounds = compare(bench, &jdk_25(), "Parking", "");
    let memory = ratio(
        "A million parked virtual threads: memory",
        "MB",
        &rounds,
        |it| it.peak_megabytes,
        1.5,
    );
    memory
        .into_iter()
        .chain(ratio("A hand-off between two: time", "ns", &rounds, printed, 1.5))
        .collect()
}

pub(crate) fn downcalls(bench: &Bench) -> Vec<Row> {
    let rounds = compare(bench, &jdk_25(), "Downcalls", "--enable-native-access=ALL-UNNAMED");
    ratio("A foreign downcall: time", "ns", &rounds, printed, 1.5)
}

pub(crate) fn collecting(bench: &Bench) -> Vec<Row> {
    let rounds = compare(bench, &jdk_home(), "Forest", "-Xmx8g -XX:+UseParallelGC");
    let wall =
        ratio("Allocating over 4 GiB of live data: wall", "s", &rounds, |it| it.wall_seconds, 1.25);
    wall.into_iter().chain(ratio("Its longest pause", "ms", &rounds, printed, 1.25)).collect()
}

fn compare(bench: &Bench, jdk: &Path, main: &str, options: &str) -> Vec<Round> {
    let (folder, source) = (scratch(), format!("-d . {{benchmark}}/large/{main}.java"));
    output_of(bench.command(&jdk.join("bin/javac"), &source).current_dir(folder.path()));
    let arguments = format!("{options} -cp . {main}");
    let mut own = bench.run(&arguments);
    output_of(
        bench
            .run(&format!("--dry-run {arguments}"))
            .env("JAVA_HOME", jdk)
            .current_dir(folder.path()),
    );
    let commands = [&*own.env("JAVA_HOME", jdk), &bench.command(&jdk.join("bin/java"), &arguments)];
    bench.repeat(main, || commands.map(|command| Usage::within(folder.path(), command)))
}

fn printed(usage: &Usage) -> f64 {
    usage.printed.trim().parse().expect("it prints one number")
}

fn ratio(title: &str, unit: &str, rounds: &[Round], figure: Figure, most: f64) -> Vec<Row> {
    let ratio =
        Row::new(format!("{title} / java's"), rounds, |[own, java]| figure(own) / figure(java));
    ratio
        .aiming(AtMost(most))
        .above([Row::new(format!("java ({unit})"), rounds, |[_, java]| figure(java))])
}
