//! Times the stages of a program that is no compiler: it counts words, on a thread for each file.
//!
//! ```text
//! cargo run -p oatmill-timings --example word_count -- README.md docs/*.md
//! ```

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io, thread};

use oatmill_timings::{Stage, Timings};

static READ: Stage = Stage::new("Read");
static COUNT: Stage = Stage::new("Count");
static FOLD_CASE: Stage = Stage::new("FoldCase");
static RANK: Stage = Stage::new("Rank");

type Counts = HashMap<String, u64>;

fn read(file: &Path) -> io::Result<String> {
    let _reading = READ.enter();
    fs::read_to_string(file).inspect(|text| READ.add_work(text.len() as u64))
}

fn count(text: &str) -> Counts {
    let _counting = COUNT.enter();
    // A stage within another has a row of its own, and its time is not in the outer one's.
    let folded = {
        let _folding = FOLD_CASE.enter();
        text.to_lowercase()
    };
    let mut counts = Counts::new();
    for word in folded.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    COUNT.add_work(counts.values().sum());
    counts
}

fn rank(of_each_file: Vec<Counts>) -> Vec<(Reverse<u64>, String)> {
    let _ranking = RANK.enter();
    let mut totals = Counts::new();
    for (word, count) in of_each_file.into_iter().flatten() {
        *totals.entry(word).or_default() += count;
    }
    let mut ranked: Vec<_> =
        totals.into_iter().map(|(word, count)| (Reverse(count), word)).collect();
    ranked.sort_unstable();
    ranked
}

fn main() -> io::Result<()> {
    let timings = &Timings::new();
    let counts = thread::scope(|scope| {
        let start =
            |file: PathBuf| scope.spawn(move || timings.record(|| Ok(count(&read(&file)?))));
        let workers: Vec<_> = env::args_os().skip(1).map(PathBuf::from).map(start).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("none panics"))
            .collect::<io::Result<_>>()
    })?;
    for (Reverse(count), word) in timings.record(|| rank(counts)).iter().take(5) {
        println!("{count:8} {word}");
    }
    print!("\n{}", timings.breakdown());
    Ok(())
}
