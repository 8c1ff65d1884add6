//! What the management API can learn of threads.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::ground::state;
use crate::threads::THREADS;
use crate::threads::prelude::*;
use crate::threads::{Peer, Status};

state! {
    /// The counts of `java.lang.Thread`s.
    census: Mutex<Census> = Mutex::new(Census { started: 0, live: 0, daemons: 0, peak: 0 }),
    /// Whether waits are timed, which costs two readings of the clock each.
    monitors_contention: AtomicBool = AtomicBool::new(false),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Census {
    pub(crate) started: i64,
    pub(crate) live: i32,
    pub(crate) daemons: i32,
    pub(crate) peak: i32,
}

/// What one thread notes of itself.
#[derive(Default)]
pub(crate) struct Statistics {
    /// Its waits to enter a monitor.
    pub(crate) blocked: Waits,
    /// Its calls of `wait`, `sleep` and `park`.
    pub(crate) waited: Waits,

    /// Whether it is a daemon, once it is in the census.
    counted_as: Cell<Option<bool>>,
}

/// A thread's waits of one kind.
#[derive(Default)]
pub(crate) struct Waits {
    count: Cell<i64>,
    time: Cell<Duration>,
    is_under_way: Cell<bool>,
    /// Since when that wait has been timed.
    since: Cell<Option<Instant>>,
}

/// Which of a thread's time counts, as Linux numbers its clocks.
#[derive(Clone, Copy)]
pub(crate) enum CpuClock {
    User = 1,
    Total = 2,
}

impl Waits {
    pub(crate) fn count(&self) -> i64 {
        self.count.get()
    }

    /// How long they have taken since the last reset, if they are timed.
    pub(crate) fn time(&self) -> Option<Duration> {
        THREADS
            .statistics
            .monitors_contention
            .load(Relaxed)
            .then(|| self.time.get() + self.current_time())
    }

    fn reset_time(&self) {
        self.time.set(Duration::ZERO);
        self.since.set(self.is_under_way.get().then(Instant::now));
    }

    pub(super) fn note(&self) {
        self.count.update(|count| count + 1);
    }

    /// Adds the time that `wait` takes.
    pub(super) fn timing(&self, wait: impl FnOnce()) {
        self.is_under_way.set(true);
        self.since.set(THREADS.statistics.monitors_contention.load(Relaxed).then(Instant::now));
        wait();
        self.time.update(|time| time + self.current_time());
        self.since.set(None);
        self.is_under_way.set(false);
    }

    fn current_time(&self) -> Duration {
        self.since.get().map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl Statistics {
    pub(crate) fn note_start(&self, is_daemon: bool) {
        self.counted_as.set(Some(is_daemon));
        let mut census = census();
        census.started += 1;
        census.live += 1;
        census.daemons += i32::from(is_daemon);
        census.peak = census.peak.max(census.live);
    }

    pub(crate) fn note_end(&self) {
        if let Some(is_daemon) = self.counted_as.take() {
            let mut census = census();
            census.live -= 1;
            census.daemons -= i32::from(is_daemon);
        }
    }

    pub(crate) fn reset_times(&self) {
        [&self.blocked, &self.waited].into_iter().for_each(Waits::reset_time);
    }

    pub(super) fn waits(&self, status: Status) -> &Waits {
        if matches!(status, Status::Blocked) { &self.blocked } else { &self.waited }
    }
}

impl Peer<'_> {
    pub(crate) fn system_id(self) -> libc::pid_t {
        self.system_id.load(Relaxed)
    }

    /// In nanoseconds.
    pub(crate) fn cpu_time(self, clock: CpuClock) -> i64 {
        const PER_THREAD: i32 = 4;
        match self.system_id() {
            0 => 0,
            id => crate::ground::platform::read_clock(!id << 3 | PER_THREAD | clock as i32),
        }
    }
}

/// The bytes that have ever been allocated. `all` are the threads of a stopped world.
pub(crate) fn total_allocated_bytes(all: &[&Thread]) -> i64 {
    Mutator::total_allocated_bytes(all.iter().map(|&thread| &**thread))
}

pub(crate) fn census() -> MutexGuard<'static, Census> {
    THREADS.statistics.census.lock().unwrap()
}

/// Whether waits are timed.
pub(crate) fn monitors_contention() -> &'static AtomicBool {
    &THREADS.statistics.monitors_contention
}
