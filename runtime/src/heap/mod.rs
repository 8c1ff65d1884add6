//! Allocation and the collector, which is precise, generational and moving.
//!
//! Threads allocate from zeroed buffers that they cut from *eden*. A young collection copies what
//! lives there to a *survivor* space, and what lived there to the *old* space, where large objects
//! are born; so an object's place is its age, and its header needs no bits of ours. Dirty cards lead
//! to the old objects and the roots that may refer to young ones. A full collection marks
//! everything and slides it to the bottom of the old space.
//!
//! Both stop the world and run on the thread that found no room. Every allocation is a safepoint.

mod allocate;
mod cards;
mod full;
mod policy;
mod references;
mod roots;
mod shape;
mod space;
mod stored;
mod table;
mod verify;
mod young;

use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

pub(crate) use allocate::{
    duplicate, freeze, new_array, new_multi_array, new_object, new_object_array,
    new_primitive_array, try_duplicate, try_new_array,
};
pub(crate) use cards::mark_cards;
use policy::Policy;
pub(crate) use references::{Strength, has_pending, take_pending, wait_for_pending};
pub(crate) use roots::{Hold, add_roots, delete_global, hold_of, new_global};
pub(crate) use shape::Shape;
use space::Spaces;
pub(crate) use stored::{compact, restore, store};

use crate::config::config;
use crate::memory;
use crate::prelude::*;

static HEAP: OnceLock<Mutex<Heap>> = OnceLock::new();

struct Heap {
    spaces: Spaces,
    policy: Policy,
    young: Tally,
    full: Tally,
    /// The most that was in use when a collection began.
    peak: u32,
}

/// How much a collection takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Collection {
    Young,
    Full,
    /// A full one that also clears every soft reference.
    LastResort,
}

/// The collections of one kind so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    pub(crate) time: Duration,
}

/// The heap's sizes in bytes, and its history.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub(crate) used: u64,
    pub(crate) peak: u64,
    /// What it may fill before it next decides whether to grow.
    pub(crate) committed: u64,
    pub(crate) max: u64,
    pub(crate) young: Tally,
    pub(crate) full: Tally,
}

/// Reserves the heap and the card table, by the sizes in the configuration.
pub(crate) fn start() -> io::Result<()> {
    memory::reserve(memory::CARDS)?;
    memory::reserve(memory::HEAP)?;
    HEAP.get_or_init(|| {
        let (young, full) = Default::default();
        Mutex::new(Heap { spaces: Spaces::new(), policy: Policy::new(), young, full, peak: 0 })
    });
    Ok(())
}

fn heap() -> MutexGuard<'static, Heap> {
    HEAP.get().expect("the heap has started").lock().unwrap()
}

/// Hands back the allocation buffer of a thread that is ending.
pub(crate) fn retire_thread(thread: &Thread) {
    thread.allocation_top().store(0, Ordering::Relaxed);
    thread.allocation_end().store(0, Ordering::Relaxed);
}

/// Collects the whole heap, as `System.gc` asks.
pub(crate) fn collect(thread: &Thread) {
    thread.stop_the_world(|threads| heap().collect(threads, Collection::Full));
}

/// This is no safepoint.
pub(crate) fn usage() -> Usage {
    let heap = heap();
    let used = heap.spaces.used();
    Usage {
        used: used.into(),
        peak: heap.peak.max(used).into(),
        committed: heap.policy.committed().max(used).into(),
        max: heap.policy.max.into(),
        young: heap.young,
        full: heap.full,
    }
}

pub(crate) fn reset_peak() {
    heap().peak = 0;
}

impl Heap {
    /// The world is stopped.
    fn collect(&mut self, threads: &[&Thread], collection: Collection) {
        let started = Instant::now();
        let used_before = self.spaces.used();
        self.peak = self.peak.max(used_before);
        let is_stressed = self.policy.is_stressed();
        let [verifies_before, verifies_after] = ["-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"]
            .map(|option| is_stressed || config().has_option(option));
        crate::classes::release_resources();
        references::prepare();
        let roots = roots::Roots::of(threads);
        threads.iter().copied().for_each(retire_thread);
        if verifies_before {
            verify::verify(&self.spaces, &roots, "before a collection");
        }
        let (tally, soft_limit) = match collection {
            Collection::Young => (&mut self.young, None),
            Collection::Full => (&mut self.full, Some(self.policy.oldest_soft_use())),
            Collection::LastResort => (&mut self.full, Some(i64::MAX)),
        };
        match soft_limit {
            None => young::collect(&mut self.spaces, &roots, self.policy.survivor_size()),
            Some(limit) => full::collect(&mut self.spaces, &roots, limit),
        }
        self.spaces.recycle_nursery(is_stressed);
        references::set_soft_clock(self.policy.clock());
        if verifies_after {
            verify::verify(&self.spaces, &roots, "after a collection");
        }
        tally.count += 1;
        tally.time += started.elapsed();
        if config().logs_collections() {
            let [before, after] = [used_before, self.spaces.used()].map(|size| size >> 10);
            let note = if verifies_before || verifies_after { ", verified" } else { "" };
            eprintln!(
                "[gc] {collection:?}: {before} KiB to {after} KiB in {:.1?}{note}",
                started.elapsed()
            );
        }
        self.policy.adapt(collection, started, &mut self.spaces);
    }
}
