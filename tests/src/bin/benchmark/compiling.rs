//! Compiles with oatmill and with HotSpot's C1.

use std::path::Path;
use std::{fs, thread};

use oatmill_tests::{output_of, scratch};
use serde_json::Value;

use crate::bench::{Bench, Job};
use crate::table::Goal::{AtLeast, AtMost};
use crate::table::Row;
use crate::usage::Usage;

const HARNESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark/hotspot-ctw/run");
const LIBRARIES: [Job; 3] =
    [("java.base", "jrt:java.base"), ("guava", "{jars}/guava.jar"), ("rhino", "{jars}/js.jar")];

struct Round {
    c1_seconds: f64,
    c1_code_bytes: f64,
    code_bytes: f64,
    serial: Usage,
    parallel: Usage,
    quick: Usage,
    full: Usage,
}

pub(crate) fn beside_c1(bench: &Bench) -> Vec<Row> {
    let measure = |&(name, input): &Job| rows(name, &bench.repeat(name, || round(bench, input)));
    bench.wanted(&LIBRARIES, |job| job.0).into_iter().flat_map(measure).collect()
}

fn round(bench: &Bench, input: &str) -> Round {
    let folder = scratch();
    let compile = |flags| bench.compile_cold(folder.path(), &format!("{input} {flags}"));
    let serial = compile("-j1");
    let c1 = format!("c1 {}", input.trim_start_matches("jrt:"));
    let c1 = json(&output_of(&mut bench.command(Path::new(HARNESS), &c1)));
    let quick = compile("-j1 --opt quick");
    let full = compile("-j1 --opt full");
    compile("-j1 --timings-out report.json");
    let report = json(&fs::read_to_string(folder.path().join("report.json")).expect("a report"));
    Round {
        c1_seconds: number(&c1, "compiler_thread_cpu_s"),
        c1_code_bytes: number(&c1, "native_code_bytes"),
        code_bytes: number(&report, "code_bytes"),
        parallel: compile("-j2"),
        serial,
        quick,
        full,
    }
}

fn rows(name: &str, rounds: &[Round]) -> Vec<Row> {
    let row = |name: &str, figure: fn(&Round) -> f64| Row::new(name, rounds, figure);
    let default =
        row(&format!("Compile {name}: CPU / C1's"), |it| it.serial.cpu_seconds / it.c1_seconds);
    let mut rows = default.aiming(AtMost(0.6)).above([
        row("C1, compiler thread CPU (s)", |it| it.c1_seconds),
        row("oatmill -j1, process CPU (s)", |it| it.serial.cpu_seconds),
        row("oatmill -j2, wall (s)", |it| it.parallel.wall_seconds),
        row("wall at -j1 / wall at -j2", |it| it.serial.wall_seconds / it.parallel.wall_seconds)
            .aiming(AtLeast(1.9)),
        row("peak memory at -j2 (MB)", |it| it.parallel.peak_megabytes).aiming(AtMost(400.0)),
        row("code (MB)", |it| it.code_bytes / 1e6),
        row("code / C1's", |it| it.code_bytes / it.c1_code_bytes).aiming(AtMost(0.55)),
    ]);
    let quick = row(&format!("Compile {name} with --opt quick: CPU / C1's"), |it| {
        it.quick.cpu_seconds / it.c1_seconds
    });
    let seconds = row("oatmill -j1, process CPU (s)", |it| it.quick.cpu_seconds);
    rows.extend(quick.aiming(AtMost(0.25)).above([seconds]));
    rows.push(row(&format!("Compile {name} with --opt full: CPU / C1's"), |it| {
        it.full.cpu_seconds / it.c1_seconds
    }));
    rows
}

/// What a report costs. That is less than the machine's speed varies from one second to the next, so
/// the two compiles run at once, and take turns on one processor.
pub(crate) fn cost_of_timings(bench: &Bench) -> Vec<Row> {
    let ratio = |input: &str, flags: &str| {
        let compile = |flags| {
            let oatmill =
                bench.oatmill(&format!("compile --no-reuse -j1 -o code.oat {input} {flags}"));
            let mut pinned = bench.command(Path::new("taskset"), "--cpu-list 0");
            Usage::of(pinned.arg(oatmill.get_program()).args(oatmill.get_args())).cpu_seconds
        };
        thread::scope(|scope| {
            let plain = scope.spawn(|| compile(""));
            compile(flags) / plain.join().expect("it compiles")
        })
    };
    let measure = |&(name, input): &Job| {
        [("--timings", "--timings"), ("a JSON report", "--timings-out report.json")].map(
            |(what, flags)| {
                let rounds = bench.repeat(name, || ratio(input, flags));
                Row::new(format!("Compile {name} with {what} / without: CPU"), &rounds, |&it| it)
                    .aiming(AtMost(1.03))
            },
        )
    };
    bench.wanted(&LIBRARIES, |job| job.0).into_iter().flat_map(measure).collect()
}

/// `dump --stats` on java.base.
pub(crate) fn statistics(bench: &Bench) -> Vec<Row> {
    let folder = scratch();
    let oatmill = |arguments| Usage::within(folder.path(), &bench.oatmill(arguments));
    bench.compile_cold(folder.path(), "jrt:java.base");
    let rounds = bench.repeat("dump", || oatmill("dump code.oat --stats"));
    let sizes = json(&oatmill("dump code.oat --stats --json").printed);
    let mut kinds = sizes["kinds"].as_array().into_iter().flatten();
    let code = kinds.find(|kind| kind["name"] == "Code").expect("a kind named Code");
    let share = 1.0 - number(code, "bits") / 8.0 / number(&sizes, "file_bytes");
    vec![
        Row::new("dump --stats on java.base: wall (s)", &rounds, |it| it.wall_seconds)
            .aiming(AtMost(1.0)),
        Row::new("Share of that file which is not code", &[share], |it| *it),
    ]
}

fn json(text: &str) -> Value {
    text.parse().unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn number(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("no {key} in {json}"))
}
