//! OATMILL [TABLE]: measures a release build of `oatmill` beside HotSpot, and prints the table
//! `compiling`, the table `running`, or both.
//!
//! Rounds alternate between the contenders so that all see the same machine, and each figure is
//! the median of the rounds.

mod compiling;
mod running;
mod usage;

use std::env;
use std::path::Path;

type Table = (&'static str, fn(&Path));

const TABLES: [Table; 2] = [("compiling", compiling::print), ("running", running::print)];

fn main() {
    let oatmill = env::args_os().nth(1).expect("the argument is the oatmill to measure");
    let oatmill = Path::new(&oatmill).canonicalize().expect("oatmill is built");
    let wanted = env::args().nth(2);
    let is_wanted = |(name, _): &&Table| wanted.as_ref().is_none_or(|wanted| wanted == name);
    let tables: Vec<_> = TABLES.iter().filter(is_wanted).collect();
    assert!(!tables.is_empty(), "the tables are compiling and running");
    tables.iter().for_each(|(_, print)| print(&oatmill));
}

fn sorted(figures: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures
}
