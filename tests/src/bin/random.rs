//! Compares an oatmill binary with `java` on any number of random methods.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::available_parallelism;

use clap::Parser;
use oatmill_compiler::Pass;
use oatmill_tests::random::{Campaign, Way};
use oatmill_tests::{jdk_home, scratch, shared_cache};

/// Compares oatmill with java on random programs, and shrinks the first that differs
#[derive(Parser)]
struct Arguments {
    /// The binary under test
    oatmill: PathBuf,
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many methods to make
    #[arg(long, default_value_t = 10_000)]
    methods: usize,
    /// How many of them each process takes
    #[arg(long, default_value = "2000")]
    batch: NonZero<usize>,
    /// Run only in this way, such as class-jit or dex-without-GVN-LICM; may repeat
    #[arg(long)]
    way: Vec<Way>,
    /// How many batches run at once
    #[arg(short, long, default_value_t = available_parallelism().unwrap_or(NonZero::<usize>::MIN))]
    jobs: NonZero<usize>,
}

fn main() -> ExitCode {
    let (Arguments { oatmill, seed, methods, batch, way, jobs }, folder) =
        (Arguments::parse(), scratch());
    let passes = Pass::all().filter(|pass| !pass.is_mandatory()).map(|pass| pass.name().into());
    let campaign = Campaign {
        oatmill,
        jdk: jdk_home(),
        cache: shared_cache(folder.path()),
        passes: passes.collect(),
        seed,
        methods,
        batch: batch.get(),
        ways: way,
        jobs: jobs.get(),
    };
    let total = AtomicUsize::new(0);
    let outcome = campaign.run(|seeds, methods| {
        let total = total.fetch_add(methods, Ordering::Relaxed) + methods;
        println!("Seeds {seeds:?} pass: {total} methods so far");
    });
    outcome
        .inspect_err(|report| eprintln!("{report}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
