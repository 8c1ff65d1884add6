//! One thread's CPU time, at nearly the price of the wall clock.
//!
//! Asking the system for CPU time costs ten times as much as reading the wall clock. But the two
//! part only while the thread is off its processor, and that is for a time slice or more. So the
//! wall clock is used, and the system is asked only after a stretch that could hide a wait.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// A wait of so many nanoseconds or more is always taken from the stretch that it lies in.
pub(crate) const LONG: u64 = 200_000;
/// Shorter waits must not pile up against the next long stretch.
const MAX_READING_AGE: u64 = 2_000_000;

/// Nanoseconds of the system's monotonic clock.
pub(crate) type Moment = u64;

pub(crate) struct CpuClock {
    /// The end of the last stretch.
    now: Moment,
    /// When the system was last asked, and its answer.
    reading: (Moment, u64),
    /// The same moment in both forms.
    origin: (Moment, Instant),
}

impl CpuClock {
    pub(crate) fn start() -> Self {
        let (cpu, instant, now) =
            (read(ClockId::ThreadCPUTime), Instant::now(), read(ClockId::Monotonic));
        Self { now, reading: (now, cpu), origin: (now, instant) }
    }

    /// Starts a stretch, and forgets the time since the last.
    pub(crate) fn resume(&mut self) {
        self.take_reading();
    }

    /// Ends a stretch and starts the next. Returns its nanoseconds of CPU time.
    #[inline]
    pub(crate) fn split(&mut self) -> u64 {
        let start = std::mem::replace(&mut self.now, read(ClockId::Monotonic));
        let elapsed = self.now - start;
        if elapsed < LONG && self.now - self.reading.0 < MAX_READING_AGE {
            return elapsed;
        }
        elapsed.saturating_sub(self.waited())
    }

    /// When the current stretch began.
    #[inline]
    pub(crate) fn now(&self) -> Moment {
        self.now
    }

    pub(crate) fn instant(&self, moment: Moment) -> Instant {
        self.origin.1 + Duration::from_nanos(moment - self.origin.0)
    }

    /// How long the thread has been off its processor since the last reading.
    #[cold]
    fn waited(&mut self) -> u64 {
        let (now, (then, cpu)) = (self.now, self.reading);
        (now - then).saturating_sub(self.take_reading().saturating_sub(cpu))
    }

    /// A busy system tends to switch threads when it is asked, so the call lies in no stretch.
    fn take_reading(&mut self) -> u64 {
        let cpu = read(ClockId::ThreadCPUTime);
        self.now = read(ClockId::Monotonic);
        self.reading = (self.now, cpu);
        cpu
    }
}

/// In nanoseconds.
#[inline]
pub(crate) fn read(clock: ClockId) -> u64 {
    let time = clock_gettime(clock);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
