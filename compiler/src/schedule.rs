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
use oatmill_oat::Blob;
use oatmill_timings::{Lap, Stage};

use crate::fault::Failure;
use crate::job::Crew;
use crate::plan::Task;
use crate::profile::Table;
use crate::reuse::{Basis, Notes, Reuse};
use crate::timing::{MethodLog, Timed};
use crate::window::Bodies;
use crate::worker::Worker;
use crate::{Blame, Error, Observer, Problem, Report, Target};

static SCHEDULE: Stage = Stage::new("Schedule");
pub(crate) static CLEANUP: Stage = Stage::new("Cleanup");

/// A method's weight is its bytes of bytecode, plus this for what every method costs.
const METHOD_WEIGHT: u32 = 16;
const BATCH_WEIGHT: u32 = 2048;
/// Enough for nearly any method. Pages that are never touched cost nothing.
const ARENA_BYTES: usize = 8 << 20;

/// Consecutive tasks, and their place among the batches.
struct Batch<'t, 'a> {
    number: usize,
    tasks: &'t [Task<'a>],
    weight: u32,
}

/// Cuts the tasks into batches. Those that a huge method makes heavy come first, so that none is
/// left for the end; the rest keep their order, so that results need not wait long for their turn.
fn batches<'t, 'a>(mut rest: &'t [Task<'a>]) -> Vec<Batch<'t, 'a>> {
    let mut batches = Vec::new();
    while !rest.is_empty() {
        let mut weight = 0_u32;
        let last = rest.iter().position(|task| {
            weight = weight.saturating_add(task.bytecode_size).saturating_add(METHOD_WEIGHT);
            weight >= BATCH_WEIGHT
        });
        let tasks;
        (tasks, rest) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
        batches.push(Batch { number: batches.len(), tasks, weight });
    }
    batches.sort_by_key(|batch| Reverse(batch.weight / (4 * BATCH_WEIGHT)));
    batches
}

/// What came of a batch.
struct Finished<'t, 'a> {
    tasks: &'t [Task<'a>],
    outcomes: Vec<Result<Option<Vec<Blob>>, Failure>>,
    printed: String,
    timed: Vec<(&'t Task<'a>, Timed)>,
    bases: Vec<Option<Basis>>,
}

/// Where results go, in order.
pub(crate) struct Collector<'r> {
    pub(crate) class_path: &'r ClassPath,
    pub(crate) observer: &'r mut dyn Observer,
    pub(crate) report: &'r mut Report,
    /// The blobs of each target.
    pub(crate) blobs: Vec<Vec<Blob>>,
    /// If code is to be reused, the basis of each task that gave any.
    pub(crate) bases: Vec<Option<Basis>>,
}

impl Collector<'_> {
    pub(crate) fn problem(&mut self, problem: &Problem) {
        self.report.errors += u64::from(problem.blame != Blame::Nobody);
        // That ends the job with an error of its own.
        if !self.class_path.has_lost_a_file() {
            self.observer.problem(problem);
        }
    }

    fn collect(&mut self, finished: Finished<'_, '_>) -> io::Result<()> {
        if !finished.printed.is_empty() {
            self.observer.printed(&finished.printed)?;
        }
        self.bases.extend(finished.bases);
        for (task, outcome) in finished.tasks.iter().zip(finished.outcomes) {
            let counts = &mut self.report.methods;
            match outcome {
                Ok(Some(blobs)) => {
                    self.report.count_compiled(task);
                    self.blobs.iter_mut().zip(blobs).for_each(|(all, blob)| all.push(blob));
                }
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
    log: MethodLog<'a>,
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
            && let Some(mut finished) = self.early.remove(&self.next_number)
        {
            self.next_number += 1;
            finished.timed.drain(..).for_each(|(task, timed)| self.log.add(task, timed));
            self.error = self.collector.collect(finished).err();
        }
        self.collector.observer.progress(self.done, self.total);
        self.unstarted.next().filter(|_| self.error.is_none())
    }
}

/// Compiles every task for every target.
pub(crate) fn run(
    Crew { options, pool, clock }: &Crew,
    profile: Option<&Table<'_>>,
    targets: &[&Target],
    tasks: &[Task<'_>],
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
        log: MethodLog::default(),
        error: None,
    }));
    let work = || {
        let (mut arena, mut worker) = {
            let _timing = SCHEDULE.enter();
            (Arena::with_capacity(ARENA_BYTES), Worker::new(options, targets.iter().copied()))
        };
        let notes = reuse.map(Notes::new);
        let trade = |finished| {
            let _timing = SCHEDULE.enter();
            exchange.lock().expect(UNPOISONED).trade(finished)
        };
        let mut run_batch = |Batch { number, tasks, .. }, bodies: &Bodies<'_>| {
            let (mut timed, mut bases) = (Vec::new(), Vec::new());
            let compile = |task| {
                let (outcome, lap) =
                    Lap::measure(|| worker.compile_noting(&arena, task, bodies, notes.as_ref()));
                let _timing = CLEANUP.enter();
                if let (Ok(Some(blobs)), Some(lap)) = (&outcome, lap) {
                    timed.push((task, Timed::new(task, blobs, lap, clock)));
                }
                if let Some(notes) = &notes {
                    bases.push(matches!(outcome, Ok(Some(_))).then(|| notes.basis()));
                }
                renew(&mut arena);
                outcome
            };
            let outcomes = tasks.iter().map(compile).collect();
            let printed = std::mem::take(&mut worker.runner.printed);
            (number, Finished { tasks, outcomes, printed, timed, bases })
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
        drop((arena, worker));
    };
    pool.broadcast(|_| clock.record("Compile", work));
    let Exchange { collector, log, error, .. } = exchange.into_inner().expect(UNPOISONED);
    log.finish(collector.report);
    error.map(Error::Observer).map_or(Ok(()), Err)
}

/// Empties an arena. Every method finds it in the same state, so that the bytes that a pass takes
/// do not depend on what the worker did before, and a huge method's memory is given back.
fn renew(arena: &mut Arena) {
    arena.reset();
    if arena.allocated_bytes() > ARENA_BYTES * 3 / 2 {
        *arena = Arena::with_capacity(ARENA_BYTES);
    }
}
