//! What a process costs.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use oatmill_tests::{output_of, scratch};

/// Whole processes, as the kernel accounts for them.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) wall_seconds: f64,
    pub(crate) cpu_seconds: f64,
    pub(crate) peak_megabytes: f64,
    pub(crate) printed: String,
}

impl Usage {
    /// Runs a command in an empty folder. It must succeed.
    pub(crate) fn of(command: &Command) -> Self {
        Self::within(scratch().path(), command)
    }

    pub(crate) fn within(folder: &Path, command: &Command) -> Self {
        let mut time = Command::new("time");
        time.args(["--format=%U %S %M", "--output=usage"]).arg(command.get_program());
        time.args(command.get_args());
        time.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let (wall_seconds, printed) = timed(folder, &mut time);
        let usage = fs::read_to_string(folder.join("usage")).expect("GNU time wrote its output");
        let figures: Vec<f64> =
            usage.split_whitespace().map(|figure| figure.parse().expect("a number")).collect();
        let peak_megabytes = figures[2] * 1024.0 / 1e6;
        Self { wall_seconds, cpu_seconds: figures[0] + figures[1], peak_megabytes, printed }
    }

    /// The cost of both, one after the other.
    pub(crate) fn then(self, next: Self) -> Self {
        Self {
            wall_seconds: self.wall_seconds + next.wall_seconds,
            cpu_seconds: self.cpu_seconds + next.cpu_seconds,
            peak_megabytes: self.peak_megabytes.max(next.peak_megabytes),
            printed: self.printed + &next.printed,
        }
    }
}

/// The seconds that a command takes with no other process around it, and what it prints.
pub(crate) fn timed(folder: &Path, command: &mut Command) -> (f64, String) {
    let start = Instant::now();
    let printed = output_of(command.current_dir(folder));
    (start.elapsed().as_secs_f64(), printed)
}
