//! `--repeat`: one report of several runs of a job.

use oatmill_compiler::{Error, Options, Report};
use oatmill_timings::{Breakdown, Timings};

/// Runs the job again until there are `count` reports. The result is the run with the median CPU
/// time, with the stages of them all.
pub(super) fn complete(
    first: Report,
    count: usize,
    options: &Options,
    mut run: impl FnMut(Options) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let mut runs = vec![first];
    while runs.len() < count {
        runs.push(run(options.clone())?);
    }
    let mut stages = Breakdown::of_runs(runs.iter().map(|run| &run.stages));
    if Timings::counting_instructions().is_some() {
        let mut counting = options.clone();
        counting.counts_instructions = true;
        stages.take_instructions(&run(counting)?.stages);
    }
    runs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
    let mut report = runs.swap_remove(runs.len() / 2);
    report.stages = stages;
    Ok(report)
}
