//! What a process costs.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use oatmill_tests::output_of;

/// Whole processes, as the kernel accounts for them.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) wall_seconds: f64,
    pub(crate) cpu_seconds: f64,
    pub(crate) peak_megabytes: f64,
}

impl Usage {
    /// Runs a program and its arguments in `folder`. They must succeed.
    pub(crate) fn of(words: impl IntoIterator<Item = impl AsRef<OsStr>>, folder: &Path) -> Self {
        let mut time = Command::new("time");
        time.args(["--format=%U %S %M", "--output=usage"]).args(words).current_dir(folder);
        let start = Instant::now();
        output_of(&mut time);
        let wall_seconds = start.elapsed().as_secs_f64();
        let usage = fs::read_to_string(folder.join("usage")).expect("GNU time wrote its output");
        let figures: Vec<f64> =
            usage.split_whitespace().map(|figure| figure.parse().expect("a number")).collect();
        let peak_megabytes = figures[2] * 1024.0 / 1e6;
        Self { wall_seconds, cpu_seconds: figures[0] + figures[1], peak_megabytes }
    }

    /// The cost of both, one after the other.
    pub(crate) fn then(self, next: Self) -> Self {
        Self {
            wall_seconds: self.wall_seconds + next.wall_seconds,
            cpu_seconds: self.cpu_seconds + next.cpu_seconds,
            peak_megabytes: self.peak_megabytes.max(next.peak_megabytes),
        }
    }
}
