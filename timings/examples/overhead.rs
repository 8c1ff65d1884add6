//! Prints what it costs to enter and leave a stage, with timing off and on.

use std::hint::black_box;
use std::time::Instant;

use oatmill_timings::{Stage, Timings};

static STAGE: Stage = Stage::new("Stage");

/// The best of several rounds, since other processes only ever add time.
fn nanoseconds_per_entry() -> f64 {
    const ENTRIES: u32 = 10_000;
    let round = |_| {
        let start = Instant::now();
        (0..ENTRIES).for_each(|_| drop(black_box(&STAGE).enter()));
        start.elapsed().as_nanos() as f64 / f64::from(ENTRIES)
    };
    (0..100).map(round).fold(f64::INFINITY, f64::min)
}

fn main() {
    println!("off: {:.1} ns", nanoseconds_per_entry());
    println!("on:  {:.1} ns", Timings::new().record(nanoseconds_per_entry));
}
