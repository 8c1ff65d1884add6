//! OATMILL [--rounds N] [PART | PART/JOB]...: measures a release build of `oatmill` beside HotSpot.
//!
//! Each part is printed as soon as it is measured, and the headlines of all again at the end.
//! Rounds alternate between the contenders so that all see the same machine, and a ratio is taken
//! within a round.

mod bench;
mod compiling;
mod computing;
mod interpreting;
mod large;
mod packaging;
mod probes;
mod profiling;
mod running;
mod sampling;
mod scaling;
mod starting;
mod steady;
mod table;
mod tiers;
mod tools;
mod unloading;
mod usage;
mod warming;

use std::env;
use std::path::Path;

use bench::Bench;
use table::Row;

const DEFAULT_ROUNDS: usize = 3;

struct Part {
    name: &'static str,
    measure: fn(&Bench) -> Vec<Row>,
    is_default: bool,
}

const PARTS: [Part; 26] = [
    Part { name: "compiling", measure: compiling::beside_c1, is_default: true },
    Part { name: "timing", measure: compiling::cost_of_timings, is_default: true },
    Part { name: "recompiling", measure: scaling::after_an_edit, is_default: true },
    Part { name: "growing", measure: scaling::at_ten_times, is_default: true },
    Part { name: "huge", measure: scaling::with_a_million_methods, is_default: true },
    Part { name: "dumping", measure: compiling::statistics, is_default: true },
    Part { name: "starting", measure: starting::measure, is_default: true },
    Part { name: "packaging", measure: packaging::measure, is_default: true },
    Part { name: "tools", measure: tools::measure, is_default: true },
    Part { name: "tools-25", measure: tools::beside_aot_cache, is_default: true },
    Part { name: "agents", measure: tools::under_agents, is_default: true },
    Part { name: "computing", measure: computing::measure, is_default: true },
    Part { name: "steady", measure: steady::measure, is_default: true },
    Part { name: "steady-stored", measure: steady::without_jit, is_default: true },
    Part { name: "probes", measure: probes::measure, is_default: true },
    Part { name: "tiers-long", measure: tiers::on_long_jobs, is_default: true },
    Part { name: "tiers-small", measure: tiers::on_small_jobs, is_default: true },
    Part { name: "warming", measure: warming::measure, is_default: true },
    Part { name: "profiling", measure: profiling::measure, is_default: true },
    Part { name: "interpreting", measure: interpreting::measure, is_default: true },
    Part { name: "sampling", measure: sampling::measure, is_default: true },
    Part { name: "unloading", measure: unloading::measure, is_default: true },
    Part { name: "parking", measure: large::virtual_threads, is_default: true },
    Part { name: "downcalls", measure: large::downcalls, is_default: true },
    Part { name: "collecting", measure: large::collecting, is_default: true },
    // It waits minutes for `java -Xint`.
    Part { name: "running", measure: running::measure, is_default: false },
];

fn main() {
    let mut words = env::args().skip(1);
    let oatmill = words.next().expect("the first argument is the oatmill to measure");
    let mut bench = Bench::new(Path::new(&oatmill), DEFAULT_ROUNDS);
    let mut wanted = Vec::new();
    while let Some(word) = words.next() {
        if word == "--rounds" {
            let rounds = words.next().and_then(|it| it.parse().ok()).filter(|&it| it > 0);
            bench.rounds = rounds.expect("--rounds takes a positive number");
        } else {
            let (name, job) = word.split_once('/').unwrap_or((&word, ""));
            let part = PARTS.iter().find(|part| part.name == name);
            let part =
                part.unwrap_or_else(|| panic!("the parts are {:?}", PARTS.map(|it| it.name)));
            wanted.push((part, job.to_owned()));
        }
    }
    if wanted.is_empty() {
        wanted.extend(PARTS.iter().filter(|it| it.is_default).map(|part| (part, String::new())));
    }

    let mut all = Vec::new();
    for (part, job) in &wanted {
        bench.only.clone_from(job);
        let rows = (part.measure)(&bench);
        table::print(part.name, &rows);
        all.extend(rows);
    }
    if wanted.len() > 1 {
        table::print("in all", all.iter().filter(|row| row.is_headline()));
    }
}
