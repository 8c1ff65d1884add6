//! How large the spaces may grow, and when to collect which.

use std::time::{Duration, Instant};

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::Collection;
use super::space::{CAPACITY, SURVIVOR_SHARE, Spaces, max_eden};
use crate::ground::config::config;

const FIRST_EDEN: u64 = 4 << 20;
/// Eden grows beyond this only to a quarter of what is live, or of the heap's first size.
const USUAL_MAX_EDEN: u64 = 192 << 20;
/// The old space may fill this much before its first collection.
const FIRST_OLD: u64 = 32 << 20;
const BUFFER: u64 = 32 << 10;
/// Eden's size is reviewed once young collections have taken as long as it would take the system to
/// supply as much again, and this much more. So a short job never pays for memory that it could
/// not earn back.
const PATIENCE: Duration = Duration::from_millis(20);
const SUPPLYING_A_MIB: Duration = Duration::from_millis(2);
/// If young collections took more than one part in so many of the time, eden grows so many times.
const GROWTH: [(u32, u64); 2] = [(4, 4), (40, 2)];
/// The heap counts as full when a collection frees less than one part in so many, since the
/// program would then do little but collect.
const LEAST_FREE_SHARE: u64 = 64;
/// The last bytes of the heap are for making and catching an `OutOfMemoryError`.
const ERROR_RESERVE: u64 = 512 << 10;
/// Under stress, every so many collections one is full.
const STRESS_FULL_PERIOD: u32 = 8;
/// Under stress, a buffer is this share of what is live, so verifying takes linear time overall.
const STRESS_BUFFER_SHARE: u64 = 1024;

pub(super) struct Policy {
    pub(super) max: u64,
    pub(super) eden_size: u64,
    /// The next collection is a full one once the old space holds more.
    pub(super) old_limit: u64,
    least_old_limit: u64,
    /// What was left by the last collection.
    live: u64,
    review: Review,
    stress: Option<Stress>,
    born: Instant,
    resumed: Instant,
}

/// The time since eden's size was last reviewed.
struct Review {
    start: Instant,
    collecting: Duration,
}

struct Stress {
    period: u32,
    slow_allocations: u32,
    collections: u32,
}

impl Policy {
    pub(super) fn new() -> Self {
        let config = config();
        let [initial, max] = [&config.flags.initial_heap_size, &config.flags.max_heap_size]
            .map(|it| it.get().min(CAPACITY));
        let now = Instant::now();
        let mut policy = Self {
            max,
            eden_size: 0,
            old_limit: 0,
            least_old_limit: FIRST_OLD.max(initial),
            live: 0,
            review: Review { start: now, collecting: Duration::ZERO },
            stress: config.gc_stress.map(|period| Stress {
                period,
                slow_allocations: 0,
                collections: 0,
            }),
            born: now,
            resumed: now,
        };
        policy.resize_eden(FIRST_EDEN.max(initial / 4));
        policy.set_old_limit();
        policy
    }

    pub(super) fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    pub(super) fn committed(&self) -> u64 {
        self.old_limit.saturating_add(self.eden_size).min(self.max)
    }

    pub(super) fn survivor_size(&self) -> u64 {
        self.eden_size / SURVIVOR_SHARE
    }

    pub(super) fn buffer_size(&self) -> u64 {
        let stressed =
            (self.live / STRESS_BUFFER_SHARE + 256).next_multiple_of(OBJECT_ALIGNMENT.into());
        if self.is_stressed() { stressed.min(BUFFER) } else { BUFFER }
    }

    /// Whether an object is born in the old space, to spare copying it.
    pub(super) fn is_large(&self, size: u64) -> bool {
        size > self.eden_size / 2
    }

    /// How many more bytes the heap may hold.
    pub(super) fn room(&self, spaces: &Spaces, with_reserve: bool) -> u64 {
        let limit = if with_reserve { self.max } else { self.max - ERROR_RESERVE };
        limit.saturating_sub(spaces.used())
    }

    /// The room that a collection must leave, beyond what was asked for, to have been of use.
    pub(super) fn least_room(&self) -> u64 {
        self.max / LEAST_FREE_SHARE
    }

    /// Counts a slow allocation, and says whether stress has it collect first.
    pub(super) fn is_stress_due(&mut self) -> bool {
        self.stress.as_mut().is_some_and(|stress| {
            stress.slow_allocations += 1;
            stress.slow_allocations >= stress.period
        })
    }

    /// What to try first to make room for an object of this size.
    pub(super) fn choose(&self, spaces: &Spaces, size: u64) -> Collection {
        let born_old = if self.is_large(size) { size } else { 0 };
        let is_turn = |stress: &Stress| (stress.collections + 1).is_multiple_of(STRESS_FULL_PERIOD);
        let is_full = spaces.old.used().saturating_add(born_old) > self.old_limit
            || self.stress.as_ref().is_some_and(is_turn);
        if is_full { Collection::Full } else { Collection::Young }
    }

    /// The milliseconds by which soft references age.
    pub(super) fn clock(&self) -> i64 {
        self.born.elapsed().as_millis() as i64
    }

    /// A soft reference that was last used before this time is no longer worth its memory. A use
    /// notes the time of the collection before it.
    pub(super) fn oldest_soft_use(&self) -> i64 {
        let last_collection = (self.resumed - self.born).as_millis() as i64;
        let free_mib = (self.max.saturating_sub(self.live) >> 20).cast_signed() + 1;
        match config().flags.soft_millis_per_mib.get() {
            0 => last_collection + 1,
            millis => last_collection - free_mib.saturating_mul(millis),
        }
    }

    /// Learns from a collection that began at `started` and has just ended.
    pub(super) fn adapt(&mut self, collection: Collection, started: Instant, spaces: &mut Spaces) {
        let now = Instant::now();
        self.live = spaces.used();
        if collection != Collection::Young {
            self.set_old_limit();
            spaces.old.release_beyond(self.old_limit);
        } else {
            self.review.collecting += now - started;
            self.review_eden(now);
        }
        if let Some(stress) = &mut self.stress {
            stress.slow_allocations = 0;
            stress.collections += 1;
        }
        self.resumed = now;
    }

    fn review_eden(&mut self, now: Instant) {
        let Review { start, collecting } = self.review;
        if collecting > PATIENCE + SUPPLYING_A_MIB * (self.eden_size >> 20) as u32 {
            let growth = GROWTH.iter().find(|&&(share, _)| collecting * share > now - start);
            self.resize_eden(self.eden_size * growth.map_or(1, |&(_, times)| times));
            self.review = Review { start: now, collecting: Duration::ZERO };
        }
    }

    fn resize_eden(&mut self, size: u64) {
        let usual = USUAL_MAX_EDEN.max(self.live.max(self.least_old_limit) / 4);
        let limit = if self.is_stressed() { FIRST_EDEN } else { usual };
        self.eden_size = size.min(limit).min(max_eden(self.max));
    }

    /// The old space may double, but take no more than half of the room that is left.
    fn set_old_limit(&mut self) {
        let wanted = self.live.saturating_mul(2).max(self.least_old_limit);
        self.old_limit = wanted.min(self.live.midpoint(self.max));
    }
}
