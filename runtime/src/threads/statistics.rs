//! What the management API can learn of threads.

use std::cell::Cell;
use std::sync::Mutex;

use super::monitor;
use crate::jdk::management::{EXCLUSIVE_OWNER, OWNABLE_SYNCHRONIZER, PARK_BLOCKER};
use crate::jdk::threads::{Status, THREAD_NUMBER, THREAD_STATUS};
use crate::prelude::*;

/// The counts of `java.lang.Thread`s.
pub(crate) static CENSUS: Mutex<Census> =
    Mutex::new(Census { started: 0, live: 0, daemons: 0, peak: 0 });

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
    pub(crate) times_blocked: Cell<i64>,
    pub(crate) times_waited: Cell<i64>,
    /// Zero until the system's thread has started.
    system_id: Cell<libc::pid_t>,
    /// Whether it is a daemon, once it is in the census.
    counted_as: Cell<Option<bool>>,
    /// The last monitor that it had to wait for. The handle is good only during that wait.
    pub(super) monitor: Cell<Option<Object>>,
}

/// Which of a thread's time counts, as Linux numbers its clocks.
#[derive(Clone, Copy)]
pub(crate) enum CpuClock {
    User = 1,
    Total = 2,
}

/// What a thread waits for.
pub(crate) struct Obstacle {
    pub(crate) lock: Object,
    /// The number of the thread that holds it.
    pub(crate) owner: Option<u32>,
}

impl Statistics {
    pub(super) fn note_system_thread(&self) {
        // SAFETY: it has no preconditions.
        self.system_id.set(unsafe { libc::gettid() });
    }

    pub(super) fn note_start(&self, is_daemon: bool) {
        self.counted_as.set(Some(is_daemon));
        let mut census = CENSUS.lock().unwrap();
        census.started += 1;
        census.live += 1;
        census.daemons += i32::from(is_daemon);
        census.peak = census.peak.max(census.live);
    }

    pub(super) fn note_end(&self) {
        if let Some(is_daemon) = self.counted_as.take() {
            let mut census = CENSUS.lock().unwrap();
            census.live -= 1;
            census.daemons -= i32::from(is_daemon);
        }
    }

    pub(super) fn note_wait(&self, status: Status) {
        let count = if matches!(status, Status::Blocked) {
            &self.times_blocked
        } else {
            &self.times_waited
        };
        count.set(count.get() + 1);
    }

    /// In nanoseconds.
    pub(crate) fn cpu_time(&self, clock: CpuClock) -> i64 {
        const PER_THREAD: i32 = 4;
        match self.system_id.get() {
            0 => 0,
            id => crate::natives::read_clock(!id << 3 | PER_THREAD | clock as i32),
        }
    }
}

impl Thread {
    /// The thread is stopped, and `object` is its `java.lang.Thread`.
    pub(crate) fn obstacle(&self, caller: &Self, object: Object) -> Option<Obstacle> {
        let status = THREAD_STATUS.get(caller, object).int();
        let is_any = |statuses: &[Status]| statuses.iter().any(|&other| other as i32 == status);
        if is_any(&[Status::Blocked, Status::Waiting, Status::TimedWaiting]) {
            let lock = caller.handle(self.statistics.monitor.get()?.address())?;
            return Some(Obstacle { lock, owner: monitor::owner(lock) });
        }
        let lock = PARK_BLOCKER.get(caller, object).object();
        let lock = lock.filter(|_| is_any(&[Status::Parked, Status::TimedParked]))?;
        let owner = OWNABLE_SYNCHRONIZER
            .has_instance(lock)
            .then(|| EXCLUSIVE_OWNER.get(caller, lock).object());
        let owner = owner.flatten().map(|owner| THREAD_NUMBER.get(caller, owner).long() as u32);
        Some(Obstacle { lock, owner })
    }
}
