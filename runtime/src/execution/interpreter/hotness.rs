//! Counts a method's entries and turns of its loops, and acts at each threshold.

use std::sync::atomic::{AtomicU32, Ordering};

use super::profile::Profile;
use super::program::Program;
use crate::execution::jit::{self, Thresholds};

/// The counts between alarms once every threshold has been passed.
const PERIODS: std::ops::RangeInclusive<u16> = 16..=1024;

/// A 16-bit counter. The high half is the count at its next alarm, and the low half how many ticks
/// pass before the one that raises it.
///
/// Threads update it without a lock. As both halves are written at once, a lost update can only
/// delay an alarm.
#[derive(Debug, Default)]
pub(super) struct Hotness(AtomicU32);

impl Hotness {
    pub(super) fn new(thresholds: Thresholds) -> Self {
        let hotness = Self::default();
        match thresholds.warm {
            0 => hotness.set(1, 1),
            _ => hotness.set_after(0, thresholds),
        }
        hotness
    }

    /// Counts one, or else answers that [`Self::alarm`] must.
    #[inline(always)]
    pub(super) fn tick(&self) -> bool {
        let word = self.0.load(Ordering::Relaxed);
        let is_quiet = word as u16 != 0;
        if is_quiet {
            self.0.store(word - 1, Ordering::Relaxed);
        }
        is_quiet
    }

    /// Halves the wait for the next alarm.
    pub(super) fn hasten(&self) {
        let word = self.0.load(Ordering::Relaxed);
        self.0.store(word - u32::from((word as u16).div_ceil(2)), Ordering::Relaxed);
    }

    /// Sets the next alarm, and returns the count, which stops at the last threshold.
    fn alarm(&self, thresholds: Thresholds) -> Option<u16> {
        let word = self.0.load(Ordering::Relaxed);
        // Another thread may have come first.
        let count = (word as u16 == 0).then_some((word >> u16::BITS) as u16)?;
        self.set_after(count, thresholds);
        Some(count)
    }

    fn set_after(&self, count: u16, Thresholds { warm, hot }: Thresholds) {
        match [warm, hot].into_iter().filter(|&threshold| threshold > count).min() {
            Some(next) => self.set(next, next - count),
            None => self.set(count, count.clamp(*PERIODS.start(), *PERIODS.end())),
        }
    }

    fn set(&self, count: u16, ticks: u16) {
        self.0.store(u32::from(count) << u16::BITS | u32::from(ticks - 1), Ordering::Relaxed);
    }
}

/// Serves an alarm of the program's counter, and answers whether the method is ready for the JIT.
pub(super) fn alarm(program: &Program) -> Option<bool> {
    let thresholds = jit::thresholds()?;
    let count = program.hotness.alarm(thresholds)?;
    if count >= thresholds.warm {
        Profile::attach(program);
    }
    program.study.note_alarm();
    Some(count >= thresholds.hot && !program.study.is_under_way())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first four ticks that raise an alarm, each with the count that it reports.
    fn alarms(warm: u16, hot: u16) -> Vec<(u32, u16)> {
        let thresholds = Thresholds { warm, hot };
        let hotness = Hotness::new(thresholds);
        let raised = (1..).filter(|_| !hotness.tick());
        raised.map(|tick| (tick, hotness.alarm(thresholds).unwrap())).take(4).collect()
    }

    #[test]
    fn alarms_come_at_each_threshold_and_then_now_and_then() {
        assert_eq!(alarms(500, 2000), [(500, 500), (2000, 2000), (3024, 2000), (4048, 2000)]);
        assert_eq!(alarms(0, 0), [(1, 1), (17, 1), (33, 1), (49, 1)]);
        assert_eq!(alarms(0, 2), [(1, 1), (2, 2), (18, 2), (34, 2)]);
        let most = u16::MAX;
        assert_eq!(alarms(1, most), [(1, 1), (65535, most), (66559, most), (67583, most)]);
    }

    #[test]
    fn a_thread_that_comes_second_to_an_alarm_skips_no_threshold() {
        let thresholds = Thresholds { warm: 1, hot: 10 };
        let hotness = Hotness::new(thresholds);
        assert_eq!([hotness.tick(), hotness.tick()], [false; 2]);
        assert_eq!([hotness.alarm(thresholds), hotness.alarm(thresholds)], [Some(1), None]);
    }
}
