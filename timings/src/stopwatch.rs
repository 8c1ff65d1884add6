//! The time of a whole job.

use std::time::{Duration, Instant};

use rustix::time::ClockId;

use crate::cpu_clock;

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
    Duration::from_nanos(cpu_clock::read(ClockId::ProcessCPUTime))
}
