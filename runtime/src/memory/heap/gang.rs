//! Spreads a phase of a collection over the processors.
//!
//! The thread that collects starts each phase alone. Only one that outlasts its patience gets
//! helpers, which end with it. So a short collection costs no thread, and no atomic instruction.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::ground::config::{config, processors};

/// It is several times what it takes to start a thread.
const PATIENCE: Duration = Duration::from_micros(500);
pub(super) const MAX_THREADS: u64 = 64;
/// How many tasks a worker does before it looks whether another has none.
const BATCH: usize = 256;
/// Fewer tasks are not shared. They are mostly the end of a list, which only one can follow.
const LEAST_SHARED: usize = 8;
const STACK_SIZE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Gang {
    threads: usize,
    patience: Duration,
    batch: usize,
}

/// One thread's part in tracing, where each task may give more.
pub(super) trait Worker: Send + Sized {
    type Task: Send;

    fn tasks(&mut self) -> &mut Vec<Self::Task>;
    /// Does at most so many tasks, and returns whether it has run out.
    fn work(&mut self, count: usize) -> bool;
    /// A worker without tasks. Both must then take care of races, until all helpers have been joined.
    fn fork(&mut self) -> Self;
    /// Takes over what a helper has found, once all have ended.
    fn join(&mut self, helper: Self);
}

impl Gang {
    pub(super) fn new() -> Self {
        let flags = &config().flags;
        let asked = flags.parallel_gc_threads.given().filter(|&count| count > 0);
        // As in HotSpot, each processor after the eighth counts for less.
        let all = processors() as u64;
        let usual = if flags.use_serial_gc.get() { 1 } else { all.min(3 + all * 5 / 8) };
        let threads = asked.unwrap_or(usual).clamp(1, MAX_THREADS) as usize;
        match asked.and(config().gc_stress) {
            Some(_) => Self { threads, patience: Duration::ZERO, batch: LEAST_SHARED },
            None => Self { threads, patience: PATIENCE, batch: BATCH },
        }
    }

    /// Has `work` called with each number below `count`, which are begun in order. Returns the state
    /// of each thread that took part.
    pub(super) fn each<S: Default + Send>(
        self,
        count: usize,
        work: impl Fn(&mut S, usize) + Sync,
    ) -> Vec<S> {
        let (next, started, mut own) = (AtomicUsize::new(0), Instant::now(), S::default());
        let numbers =
            || std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&it| it < count);
        for number in numbers() {
            work(&mut own, number);
            if started.elapsed() >= self.patience {
                break;
            }
        }
        let left = count.saturating_sub(next.load(Relaxed));
        let helpers = (1..self.threads.min(left)).map(|_| S::default()).collect();
        let mut states = run(&mut own, helpers, |state| numbers().for_each(|it| work(state, it)));
        states.push(own);
        states
    }

    /// Has all of a worker's tasks done, and all that they give.
    pub(super) fn drain<W: Worker>(self, leader: &mut W) {
        let started = Instant::now();
        loop {
            if leader.work(self.batch) {
                return;
            }
            let can_share = self.threads > 1 && leader.tasks().len() >= LEAST_SHARED;
            if can_share && started.elapsed() >= self.patience {
                break;
            }
        }
        let (pool, helpers) = (Pool::new(), (1..self.threads).map(|_| leader.fork()).collect());
        let helpers = run(leader, helpers, |worker| pool.serve(worker, self.batch));
        helpers.into_iter().for_each(|helper| leader.join(helper));
    }
}

/// Does `work` for `own`, and for each helper that can be given a thread. Gives the helpers back.
fn run<S: Send>(own: &mut S, mut helpers: Vec<S>, work: impl Fn(&mut S) + Sync) -> Vec<S> {
    thread::scope(|scope| {
        for helper in &mut helpers {
            let thread = thread::Builder::new().name("GC Thread".into()).stack_size(STACK_SIZE);
            // The others do the work of one that cannot start.
            _ = thread.spawn_scoped(scope, || work(helper));
        }
        work(own);
    });
    helpers
}

/// The tasks that workers have given up for others.
struct Pool<T> {
    state: Mutex<PoolState<T>>,
    changed: Condvar,
    /// How many more workers wait than there are packets.
    demand: AtomicUsize,
}

struct PoolState<T> {
    packets: Vec<Vec<T>>,
    /// How many workers have tasks. At first that is the leader.
    busy: usize,
    waiting: usize,
}

impl<T> Pool<T> {
    fn new() -> Self {
        let state = PoolState { packets: Vec::new(), busy: 1, waiting: 0 };
        Self { state: Mutex::new(state), changed: Condvar::new(), demand: AtomicUsize::new(0) }
    }

    /// Returns once no worker has a task.
    fn serve(&self, worker: &mut impl Worker<Task = T>, batch: usize) {
        let mut was_busy = !worker.tasks().is_empty();
        loop {
            while !worker.work(batch) {
                let tasks = worker.tasks();
                if self.demand.load(Relaxed) > 0 && tasks.len() >= LEAST_SHARED {
                    // The oldest tasks lead to the most.
                    self.give(tasks.drain(..tasks.len() / 2).collect());
                }
            }
            let Some(packet) = self.take(was_busy) else { return };
            worker.tasks().extend(packet);
            was_busy = true;
        }
    }

    fn give(&self, packet: Vec<T>) {
        let mut state = self.state.lock().unwrap();
        state.packets.push(packet);
        self.note_demand(&state);
        self.changed.notify_one();
    }

    fn take(&self, was_busy: bool) -> Option<Vec<T>> {
        let mut state = self.state.lock().unwrap();
        state.busy -= usize::from(was_busy);
        state.waiting += 1;
        self.note_demand(&state);
        state = self.changed.wait_while(state, |it| it.packets.is_empty() && it.busy > 0).unwrap();
        state.waiting -= 1;
        let packet = state.packets.pop();
        match packet {
            Some(_) => state.busy += 1,
            None => self.changed.notify_all(),
        }
        packet
    }

    fn note_demand(&self, state: &PoolState<T>) {
        self.demand.store(state.waiting.saturating_sub(state.packets.len()), Relaxed);
    }
}
