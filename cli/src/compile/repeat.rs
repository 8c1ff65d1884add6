//! `--repeat`: one report of several runs of a job.
//!
//! Each further run is a process of its own. In this one it would find the JDK hashed and the heap
//! warm, and be faster than any real compile.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, iter};

use oatmill_compiler::{Options, Report, printable};
use oatmill_timings::{Breakdown, Samples, Timings};

use crate::failure::Failure;
use crate::timings::{ReportFile, read_report};

/// Either one tells a process that it is a further run, and where its report goes.
const TIME_VARIABLE: &str = "OATMILL_SAMPLE_TIME";
const INSTRUCTIONS_VARIABLE: &str = "OATMILL_SAMPLE_INSTRUCTIONS";

/// If this process is a further run, fits the options to that and returns the file for its report.
pub(super) fn as_further_run(options: &mut Options) -> Option<ReportFile> {
    let counting = env::var_os(INSTRUCTIONS_VARIABLE);
    options.counts_instructions = counting.is_some();
    ReportFile::new(PathBuf::from(counting.or_else(|| env::var_os(TIME_VARIABLE))?)).ok()
}

/// Gives the first run's report the stages and the CPU time of `count` runs.
pub(super) fn complete(report: &mut Report, count: u8) -> Result<(), Failure> {
    let others = (1..count).map(|_| run_again(TIME_VARIABLE)).collect::<Result<Vec<_>, _>>()?;
    let runs = || iter::once(&*report).chain(&others);
    let cpu_seconds = Samples(&Vec::from_iter(runs().map(|run| run.cpu_seconds))).median();
    let mut stages = Breakdown::of_runs(runs().map(|run| &run.stages));
    if Timings::counting_instructions().is_some() {
        stages.take_instructions(&run_again(INSTRUCTIONS_VARIABLE)?.stages);
    }
    (report.stages, report.cpu_seconds) = (stages, cpu_seconds);
    Ok(())
}

fn run_again(variable: &str) -> Result<Report, Failure> {
    let failed = |cause: &dyn std::fmt::Display| Failure::Job(format!("cannot repeat: {cause}"));
    let folder = tempfile::tempdir().map_err(|error| failed(&error))?;
    let file = folder.path().join("run.summary.json");
    let run = env::current_exe().and_then(|oatmill| {
        let mut command = Command::new(oatmill);
        command.args(env::args_os().skip(1)).env(variable, &file).stdout(Stdio::null()).output()
    });
    match run.map_err(|error| failed(&error))? {
        run if run.status.success() => read_report(&file).map_err(|cause| failed(&cause)),
        run => Err(failed(&printable(String::from_utf8_lossy(&run.stderr).trim()))),
    }
}
