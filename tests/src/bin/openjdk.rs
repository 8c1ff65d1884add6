//! Runs OpenJDK's own tests on an oatmill binary.

use std::num::NonZero;
use std::path::{PathBuf, absolute};
use std::process::ExitCode;
use std::thread::available_parallelism;

use clap::Parser;
use oatmill_tests::openjdk::{FOLDERS, Sample, Suite, Vm};
use oatmill_tests::shared_cache;

/// Runs the tests of OpenJDK that need only a plain VM, with java as the oracle
#[derive(Parser)]
struct Arguments {
    /// The binary under test
    oatmill: PathBuf,
    /// A folder for the built tests, java's verdicts and the logs, which later runs use again
    kept: PathBuf,
    /// Folders or files within OpenJDK's test folder
    #[arg(default_values = FOLDERS)]
    folders: Vec<String>,
    /// Run only about one test in N
    #[arg(long, value_name = "N")]
    sample: Option<NonZero<u64>>,
    /// Which sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    seed: u64,
    /// How oatmill is to run each test. May repeat
    #[arg(long = "way", value_name = "WAY", default_values = ["stored", "eager", "speculative"])]
    ways: Vec<Vm>,
    /// Ask java only about the tests that fail
    #[arg(long)]
    lazy: bool,
    /// What each test's time limit is multiplied by
    #[arg(long, default_value_t = 4.0)]
    timeout_factor: f64,
    /// How many tests run at once
    #[arg(short, long, default_value_t = available_parallelism().unwrap_or(NonZero::<usize>::MIN))]
    jobs: NonZero<usize>,
}

fn main() -> std::io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let kept = absolute(arguments.kept)?;
    let suite = Suite {
        oatmill: absolute(arguments.oatmill)?,
        cache: shared_cache(&kept),
        kept,
        folders: arguments.folders,
        sample: arguments.sample.map(|it| Sample { seed: arguments.seed, one_in: it.get() }),
        ways: arguments.ways,
        is_lazy: arguments.lazy,
        timeout_factor: arguments.timeout_factor,
        jobs: arguments.jobs.get(),
    };
    let tally = suite.run(|line| println!("{line}"))?;
    println!("\n{tally}");
    Ok(if tally.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
