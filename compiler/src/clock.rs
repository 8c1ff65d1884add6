//! A job's time.

use oatmill_timings::{Stage, Stopwatch, Timings};

use crate::Report;

/// Measures a whole job and, if asked, its stages.
#[derive(Debug)]
pub(crate) struct Clock {
    stopwatch: Stopwatch,
    timings: Option<Timings>,
}

impl Clock {
    pub(crate) fn start(times_stages: bool) -> Self {
        Self { stopwatch: Stopwatch::start(), timings: times_stages.then(Timings::new) }
    }

    /// Accounts for the time of `work`, which must not wait for other threads.
    pub(crate) fn record<R>(&self, work: impl FnOnce() -> R) -> R {
        match &self.timings {
            Some(timings) => timings.record(work),
            None => work(),
        }
    }

    /// Like [`Self::record`], for work that is all one stage's.
    pub(crate) fn time<R>(&self, stage: &'static Stage, work: impl FnOnce() -> R) -> R {
        self.record(|| {
            let _timing = stage.enter();
            work()
        })
    }

    pub(crate) fn stop(self, report: &mut Report) {
        let elapsed = self.stopwatch.elapsed();
        report.wall_seconds = elapsed.wall.as_secs_f64();
        report.cpu_seconds = elapsed.cpu.as_secs_f64();
        report.stages = self.timings.map(|timings| timings.breakdown()).unwrap_or_default();
    }
}
