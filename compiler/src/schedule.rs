//! Shares the methods among the workers, and collects the results in the order of the class path.
//!
//! A batch is a few milliseconds of work: small enough that all workers end together, and large
//! enough that they seldom meet at the lock.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use oatmill_classpath::ClassPath;
use oatmill_ir::Arena;
use oatmill_oat::{Blob, Linker};
use oatmill_timings::{Growth, LapTimer, Stage};

use crate::arenas::Arenas;
use crate::fault::Failure;
use crate::job::Context;
use crate::output::LINK;
use crate::pending_output::PendingOutput;
use crate::plan::Task;
use crate::profile::Table;
use crate::reuse::{Basis, Notes, Records, Reuse};
use crate::timing::{self, MethodLog};
use crate::verification::Unproven;
use crate::window::Bodies;
use crate::worker::Worker;
use crate::{Blame, Error, Observer, Problem, Report, Target};

static SCHEDULE: Stage = Stage::new("Schedule");
pub(crate) static CLEANUP: Stage = Stage::new("Cleanup");

/// A method's weight is its bytes of bytecode, plus this for what every method costs.
const METHOD_WEIGHT: u32 = 16;
const BATCH_WEIGHT: u32 = 2048;

/// Consecutive tasks, and their place among the batches.
struct Batch<'t, 'a> {
    number: usize,
    /// That of its first task among all.
    first: usize,
    tasks: &'t [Task<'a>],
    weight: u32,
}

/// Cuts the tasks into batches. Those that a huge method makes heavy come first, so that none is
/// left for the end; the rest keep their order, so that results need not wait long for their turn.
fn batches<'t, 'a>(mut rest: &'t [Task<'a>]) -> Vec<Batch<'t, 'a>> {
    let (mut batches, total) = (Vec::new(), rest.len());
    while !rest.is_empty() {
        let mut weight = 0_u32;
        let last = rest.iter().position(|task| {
            weight = weight.saturating_add(task.bytecode_size).saturating_add(METHOD_WEIGHT);
            weight >= BATCH_WEIGHT
        });
        let (first, tasks);
        first = total - rest.len();
        (tasks, rest) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
        batches.push(Batch { number: batches.len(), first, tasks, weight });
    }
    batches.sort_by_key(|batch| Reverse(batch.weight / (4 * BATCH_WEIGHT)));
    batches
}

/// What came of a batch.
struct Finished<'t, 'a> {
    tasks: &'t [Task<'a>],
    outcomes: Vec<Result<Option<Code>, Failure>>,
    output: PendingOutput,
}

/// One method's.
struct Code {
    /// One for each target.
    blobs: Vec<Blob>,
    /// What it rests on, if a later job may use it.
    basis: Option<Basis>,
    is_reused: bool,
}

/// Where results go, in order.
pub(crate) struct Collector<'r> {
    pub(crate) class_path: &'r ClassPath,
    pub(crate) observer: &'r mut dyn Observer,
    pub(crate) report: &'r mut Report,
    pub(crate) unproven: Unproven<'r>,
    /// One for each target.
    pub(crate) linkers: Vec<Linker>,
    /// The code for later jobs.
    pub(crate) records: Option<Records>,
}

impl Collector<'_> {
    pub(crate) fn problem(&mut self, problem: &Problem) {
        self.report.errors += u64::from(problem.blame != Blame::Nobody);
        // That ends the job with an error of its own.
        if !self.class_path.has_lost_a_file() {
            self.observer.problem(problem);
        }
    }

    fn collect(&mut self, mut finished: Finished<'_, '_>) -> io::Result<()> {
        finished.output.replay(self.observer)?;
        for (task, outcome) in finished.tasks.iter().zip(finished.outcomes) {
            let counts = &mut self.report.methods;
            match outcome {
                Ok(Some(code)) => self.take(task, code),
                Ok(None) => counts.skipped += u64::from(task.is_counted),
                Err(failure) => {
                    *match failure {
                        Failure::Rejected(_) => &mut counts.rejected,
                        Failure::Fault { .. } => &mut counts.failed,
                    } += u64::from(task.is_counted);
                    let subject = format!("{}: {}", task.host.origin(), task.method.reference());
                    self.problem(&Problem::new(subject, failure));
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, task: &Task<'_>, Code { mut blobs, basis, is_reused }: Code) {
        self.report.count_compiled(task);
        self.report.reused_methods += u64::from(is_reused && task.is_counted);
        if let Some((records, basis)) = self.records.as_mut().zip(basis) {
            records.add(&basis, &blobs);
        }
        let _timing = LINK.enter();
        LINK.add_work(blobs.len() as u64);
        for (linker, blob) in self.linkers.iter_mut().zip(&mut blobs) {
            if self.unproven.contains(task) {
                blob.mark_unproven();
            }
            linker.add(blob);
        }
    }
}

/// All that the workers share.
struct Exchange<'c, 'r, 't, 'a> {
    unstarted: std::vec::IntoIter<Batch<'t, 'a>>,
    /// The batches that have ended before an earlier one, by number.
    early: BTreeMap<usize, Finished<'t, 'a>>,
    next_number: usize,
    done: u64,
    total: u64,
    collector: &'c mut Collector<'r>,
    error: Option<io::Error>,
}

impl<'t, 'a> Exchange<'_, '_, 't, 'a> {
    /// Takes a finished batch, and gives one to work on.
    fn trade(&mut self, finished: Option<(usize, Finished<'t, 'a>)>) -> Option<Batch<'t, 'a>> {
        if let Some((number, finished)) = finished {
            self.done += finished.tasks.iter().filter(|task| task.is_counted).count() as u64;
            self.early.insert(number, finished);
        }
        while self.error.is_none()
            && let Some(finished) = self.early.remove(&self.next_number)
        {
            self.next_number += 1;
            self.error = self.collector.collect(finished).err();
        }
        self.collector.observer.progress(self.done, self.total);
        self.unstarted.next().filter(|_| self.error.is_none())
    }
}

/// Compiles every task for every target.
pub(crate) fn run<'t, 'a>(
    Context { options, pool, clock }: &Context,
    profile: Option<&Table<'_>>,
    targets: &[&Target],
    tasks: &'t [Task<'a>],
    reuse: Option<&Reuse<'_>>,
    collector: &mut Collector<'_>,
) -> Result<(), Error> {
    const UNPOISONED: &str = "a panic under the lock ends the job";
    let exchange = Mutex::new(clock.time(&SCHEDULE, || Exchange {
        unstarted: batches(tasks).into_iter(),
        early: BTreeMap::new(),
        next_number: 0,
        done: 0,
        total: tasks.iter().filter(|task| task.is_counted).count() as u64,
        collector,
        error: None,
    }));
    let growth = Mutex::new(Growth::default());
    let work = || {
        let (mut arenas, mut worker) = {
            let _timing = SCHEDULE.enter();
            (Arenas::new(), Worker::new(options, targets.iter().copied()))
        };
        let (notes, mut timer, mut log) =
            (reuse.map(Notes::new), LapTimer::new(), MethodLog::default());
        let trade = |finished| {
            let _timing = SCHEDULE.enter();
            exchange.lock().expect(UNPOISONED).trade(finished)
        };
        let mut run_batch = |Batch { number, first, tasks, .. }, bodies: &Bodies<'_>| {
            arenas.expect(tasks.iter().map(|task| task.bytecode_size));
            let compile = |(task, index): (&'t Task<'a>, _)| {
                if let Some((basis, blobs)) = reuse.and_then(|reuse| reuse.recall(index)) {
                    return Ok(Some(Code { blobs, basis: Some(basis), is_reused: true }));
                }
                let arena = arenas.get(task.bytecode_size);
                let (outcome, lap) =
                    timer.measure(|| worker.compile_noting(arena, task, bodies, notes.as_ref()));
                let _timing = CLEANUP.enter();
                if let (Ok(Some(blobs)), Some(lap)) = (&outcome, lap) {
                    log.add(task, blobs, lap, clock, &growth);
                }
                arenas.renew(task.bytecode_size);
                let basis = || notes.as_ref().filter(|_| task.is_reusable()).map(Notes::basis);
                Ok(outcome?.map(|blobs| Code { blobs, basis: basis(), is_reused: false }))
            };
            let outcomes = tasks.iter().zip(first..).map(compile).collect();
            let output = std::mem::take(&mut worker.runner.output);
            (number, Finished { tasks, outcomes, output })
        };
        let (mut next, mut callees) = (trade(None), Arena::new());
        while let Some(batch) = &next {
            callees.reset();
            let bodies = Bodies::new(&callees, batch.tasks[0].host.class_path()).following(profile);
            while let Some(batch) = next.take_if(|_| !bodies.is_full()) {
                next = trade(Some(run_batch(batch, &bodies)));
            }
        }
        let _timing = CLEANUP.enter();
        let log = log.close(worker.backend_times());
        drop((arenas, worker, callees));
        log
    };
    let logs = pool.broadcast(|_| clock.record("Compile", work));
    let Exchange { collector, error, .. } = exchange.into_inner().expect(UNPOISONED);
    clock.time(&CLEANUP, || {
        timing::sum_up(logs, collector.report);
        collector.report.superlinear = growth.into_inner().expect(UNPOISONED).superlinear();
    });
    error.map(Error::Observer).map_or(Ok(()), Err)
}
