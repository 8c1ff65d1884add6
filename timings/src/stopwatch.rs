//! The time of a whole job.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Measures wall time and the CPU time of the whole process.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    wall: Instant,
    cpu: Duration,
}

/// A reading of a [`Stopwatch`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Elapsed {
    /// The time that passed.
    pub wall: Duration,
    /// User and system time, summed over all threads.
    pub cpu: Duration,
}

impl Stopwatch {
    /// Starts at zero.
    pub fn start() -> Self {
        Self { wall: Instant::now(), cpu: process_cpu_time() }
    }

    /// The time since the start.
    pub fn elapsed(&self) -> Elapsed {
        Elapsed { wall: self.wall.elapsed(), cpu: process_cpu_time().saturating_sub(self.cpu) }
    }
}

fn process_cpu_time() -> Duration {
    read(ClockId::ProcessCPUTime)
}

/// Unlike the wall clock, this takes a system call.
pub(crate) fn thread_cpu_time() -> Duration {
    read(ClockId::ThreadCPUTime)
}

fn read(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}
