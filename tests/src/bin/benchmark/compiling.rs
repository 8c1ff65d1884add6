//! Compiles java.base with oatmill and with HotSpot's C1, and prints how they compare.

use std::path::Path;
use std::process::Command;

use oatmill_tests::{output_of, scratch};
use serde_json::Value;

use crate::sorted;
use crate::usage::Usage;

const ROUNDS: usize = 5;

struct Round {
    c1: Value,
    serial: Usage,
    parallel: Usage,
    timed: Usage,
    quick: Usage,
    report: Value,
}

/// A line of the result: what it is, its target, and how to work it out from a round.
type Row = (&'static str, &'static str, fn(&Round) -> f64);

const ROWS: &[Row] = &[
    ("C1, compiler thread CPU (s)", "", |round| c1_seconds(round)),
    ("oatmill -j1, process CPU (s)", "", |round| round.serial.cpu_seconds),
    ("oatmill -j2, wall (s)", "", |round| round.parallel.wall_seconds),
    ("C1, code (MB)", "", |round| number(&round.c1, "native_code_bytes") / 1e6),
    ("oatmill, code (MB)", "", |round| number(&round.report, "code_bytes") / 1e6),
    ("CPU at -j1 / C1's", "<= 1.0", |round| round.serial.cpu_seconds / c1_seconds(round)),
    ("CPU with --opt quick / C1's", "", |round| round.quick.cpu_seconds / c1_seconds(round)),
    ("wall at -j1 / wall at -j2", ">= 1.8", |round| {
        round.serial.wall_seconds / round.parallel.wall_seconds
    }),
    ("code / C1's", "<= 0.5", |round| {
        number(&round.report, "code_bytes") / number(&round.c1, "native_code_bytes")
    }),
    ("peak memory at -j2 (MB)", "< 400", |round| round.parallel.peak_megabytes),
    ("CPU with --timings / without", "< 1.03", |round| {
        round.timed.cpu_seconds / round.serial.cpu_seconds
    }),
];

pub(crate) fn print(oatmill: &Path) {
    let rounds: Vec<Round> = (1..=ROUNDS)
        .inspect(|round| eprintln!("round {round} of {ROUNDS}"))
        .map(|_| round(oatmill))
        .collect();
    println!("{:<32}{:>9}{:>9}{:>9}  target", "java.base", "median", "least", "most");
    for (name, target, figure) in ROWS {
        let figures = sorted(rounds.iter().map(figure));
        println!(
            "{name:<32}{:>9.3}{:>9.3}{:>9.3}  {target}",
            figures[ROUNDS / 2],
            figures[0],
            figures[ROUNDS - 1]
        );
    }
}

fn round(oatmill: &Path) -> Round {
    let folder = scratch();
    let compile = |flags: &[&str]| {
        let flags = ["compile", "--strict", "-o", "base.oat"].iter().chain(flags).map(Path::new);
        Usage::of([oatmill].into_iter().chain(flags), folder.path())
    };
    let harness = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark/hotspot-ctw/run");
    Round {
        c1: output_of(Command::new(harness).args(["c1", "java.base"]))
            .parse()
            .expect("the harness prints JSON"),
        serial: compile(&["-j1"]),
        timed: compile(&["-j1", "--timings", "--timings-out", "report.json"]),
        parallel: compile(&["-j2"]),
        quick: compile(&["-j1", "--opt", "quick"]),
        report: std::fs::read_to_string(folder.path().join("report.json"))
            .expect("a report")
            .parse()
            .expect("JSON"),
    }
}

fn c1_seconds(round: &Round) -> f64 {
    number(&round.c1, "compiler_thread_cpu_s")
}

fn number(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("no {key} in {json}"))
}
