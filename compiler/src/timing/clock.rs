//! A job's time.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use oatmill_timings::{Stage, Stopwatch, Timings};
use tracing::level_filters::LevelFilter;
use tracing::{Dispatch, Span, dispatcher};

use super::{Activity, Interval, WorkerTiming};
use crate::{Options, Report};

/// Busy periods of one phase with less than so many seconds between them show as one.
const MAX_GAP: f64 = 1e-3;

/// Measures a whole job and, if asked, its stages and its threads.
#[derive(Debug)]
pub(crate) struct Clock {
    stopwatch: Stopwatch,
    start: Instant,
    timings: Option<Timings>,
    periods: Mutex<Vec<Activity>>,
    /// The caller's subscriber, which the workers would not inherit, and the job's span there.
    listener: Option<(Dispatch, Span)>,
}

impl Clock {
    pub(crate) fn start(options: &Options) -> Self {
        let counting =
            || options.counts_instructions.then(Timings::counting_instructions).flatten();
        let listen = || (dispatcher::get_default(Dispatch::clone), tracing::info_span!("job"));
        Self {
            stopwatch: Stopwatch::start(),
            start: Instant::now(),
            timings: options.timings.then(|| counting().unwrap_or_default()),
            periods: Mutex::default(),
            listener: (LevelFilter::current() != LevelFilter::OFF).then(listen),
        }
    }

    /// Accounts for the time that `work` takes on this thread.
    pub(crate) fn record<R>(&self, phase: &'static str, work: impl FnOnce() -> R) -> R {
        let work = || match &self.listener {
            Some((subscriber, job)) => dispatcher::with_default(subscriber, || job.in_scope(work)),
            None => work(),
        };
        let Some(timings) = &self.timings else { return work() };
        let start = Instant::now();
        let result = timings.record(work);
        let period = Activity { name: phase, interval: self.interval(start, Instant::now()) };
        self.periods.lock().unwrap_or_else(PoisonError::into_inner).push(period);
        result
    }

    /// Like [`Self::record`], for work that is all one stage's.
    pub(crate) fn time<R>(&self, stage: &'static Stage, work: impl FnOnce() -> R) -> R {
        self.record(stage.name(), || {
            let _timing = stage.enter();
            work()
        })
    }

    /// A time on this thread.
    pub(super) fn interval(&self, start: Instant, end: Instant) -> Interval {
        let [start, end] = [start, end].map(|instant| (instant - self.start).as_secs_f64());
        Interval { worker: rayon::current_thread_index(), start, end }
    }

    pub(crate) fn stop(self, report: &mut Report) {
        let elapsed = self.stopwatch.elapsed();
        report.wall_seconds = elapsed.wall.as_secs_f64();
        report.cpu_seconds = elapsed.cpu.as_secs_f64();
        if let Some(timings) = self.timings {
            report.stages = timings.breakdown();
            let periods = self.periods.into_inner().unwrap_or_else(PoisonError::into_inner);
            report.workers = workers(report, &periods);
            report.timeline.extend(joined(periods));
        }
    }
}

fn workers(report: &Report, periods: &[Activity]) -> Vec<WorkerTiming> {
    let mut workers = vec![WorkerTiming::default(); report.threads];
    let place = |interval: Interval| interval.worker.filter(|&worker| worker < report.threads);
    for &Activity { interval, .. } in periods {
        if let Some(worker) = place(interval) {
            workers[worker].busy_seconds += interval.end - interval.start;
        }
    }
    for worker in report.by_method.iter().filter_map(|method| place(method.interval)) {
        workers[worker].methods += 1;
    }
    workers
}

/// Reading takes a period for each class, and those are too many and too short to look at.
fn joined(mut periods: Vec<Activity>) -> Vec<Activity> {
    periods.sort_by_key(|period| period.interval.worker);
    periods.dedup_by(|next, last| {
        let continues = (next.name, next.interval.worker) == (last.name, last.interval.worker)
            && next.interval.start - last.interval.end < MAX_GAP;
        if continues {
            last.interval.end = next.interval.end;
        }
        continues
    });
    periods
}
