//! Threads that allocate and lock for as long as `OATMILL_SOAK_SECONDS` says.

use std::env;

use oatmill_tests::compile_sources;

use crate::sandbox::{Sandbox, own_file};

/// How far the live heap and the resident memory may rise after the first rounds, in KiB.
const SLACK: [u64; 2] = [1 << 10, 8 << 10];
/// In a shorter run, the heap and the stock of monitors are still finding their sizes.
const SETTLING_SECONDS: u32 = 60;
const MAX_RESIDENT: u64 = 128 << 10;

#[test]
fn eight_threads_end_with_a_verified_heap_and_flat_memory() {
    let sandbox = Sandbox::new();
    compile_sources(&[own_file("inputs/Soak.java")], &sandbox.path("made")).remove(0).unwrap();
    let seconds = env::var("OATMILL_SOAK_SECONDS").map_or(3, |it| it.parse().unwrap());
    let options = "--aot -Xmx24m -XX:+VerifyAfterGC -verbose:gc";
    let run = sandbox.launch(&format!("{options} -cp made/0 Soak {seconds}"), 0);
    println!("transfers, live KiB, resident KiB\n{}", run.stdout);

    let last = run.stderr.lines().rfind(|line| line.starts_with("[gc] Full")).unwrap();
    assert!(last.ends_with(", verified"), "{last}");
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect();
    let rounds: Vec<Vec<u64>> = run.stdout.lines().map(numbers).collect();
    assert!(rounds.len() == 10 && rounds[9][0] > rounds[0][0]);
    let most =
        |rounds: &[Vec<u64>], column: usize| rounds.iter().map(|it| it[column]).max().unwrap();
    let [live, resident] = [1, 2].map(|it| most(&rounds, it) - most(&rounds[..3], it));
    assert!(live <= SLACK[0], "the live heap has grown");
    assert!(resident <= SLACK[1] || seconds < SETTLING_SECONDS, "the resident memory has grown");
    assert!(most(&rounds, 2) <= MAX_RESIDENT);
}
