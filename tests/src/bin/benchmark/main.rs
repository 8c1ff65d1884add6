//! OATMILL [--rounds N] [--against OTHER] [PART | PART/JOB]...: measures a release build of `oatmill`
//! beside HotSpot, and compares its figures with those of any other build.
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
mod turn;
mod unloading;
mod usage;
mod warming;

use std::path::Path;
use std::sync::Arc;
use std::{env, thread};

use bench::Bench;
use table::Row;
use turn::Turn;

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

impl Part {
    fn rows(&self, job: &str, bench: &mut Bench, turn: Option<Turn>) -> Vec<Row> {
        let turn = turn.map(Arc::new);
        bench.turn = turn.as_ref().map(Arc::downgrade).unwrap_or_default();
        bench.only = job.to_owned();
        (self.measure)(bench)
    }

    /// The first build's rows, with the second's figures beside its own.
    fn compared_rows(&self, job: &str, [own, other]: [&mut Bench; 2]) -> Vec<Row> {
        let [first, second] = Turn::pair();
        thread::scope(|scope| {
            let others = scope.spawn(|| {
                second.wait();
                self.rows(job, other, Some(second))
            });
            let rows = self.rows(job, own, Some(first));
            let others = others.join().expect("the other build can do this part");
            rows.into_iter().zip(others).map(|(row, other)| row.against(other)).collect()
        })
    }
}

fn main() {
    let mut words = env::args().skip(1);
    let oatmill = words.next().expect("the first argument is the oatmill to measure");
    let (mut rounds, mut other, mut wanted) = (DEFAULT_ROUNDS, None, Vec::new());
    while let Some(word) = words.next() {
        if word == "--rounds" {
            let number = words.next().and_then(|it| it.parse().ok()).filter(|&it| it > 0);
            rounds = number.expect("--rounds takes a positive number");
        } else if word == "--against" {
            other = Some(words.next().expect("--against takes another build of oatmill"));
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

    let bench = |oatmill: String| Bench::new(Path::new(&oatmill), rounds);
    let (mut own, mut other) = (bench(oatmill), other.map(bench));
    let mut all = Vec::new();
    for (part, job) in &wanted {
        let rows = match &mut other {
            Some(other) => part.compared_rows(job, [&mut own, other]),
            None => part.rows(job, &mut own, None),
        };
        table::print(part.name, &rows);
        all.extend(rows);
    }
    if wanted.len() > 1 {
        all.retain(Row::is_headline);
        table::print("in all", &all);
    }
}
