//! Which [groups](Group) a full collection reaches, and when their growth calls for one.
//!
//! A group is reached through an instance of one of its classes, through an anchor, by a frame that
//! runs its code, or by a group that needs it. Only then do its roots count.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use crate::ground::state;
use crate::memory::MEMORY;
use crate::memory::prelude::*;
use crate::memory::{Shape, World};

/// Groups may gain this weight between full collections, however little is live. It is what
/// HotSpot's metaspace starts with.
const LEAST_ALLOWANCE: u64 = 21 << 20;
/// Or else this share of the live heap, so that collecting takes a bounded share of the time.
const HEAP_SHARE: u64 = 4;

state! {
    /// The weight that has been added since the last full collection, and how much may be.
    gained: AtomicU64 = AtomicU64::new(0),
    allowance: AtomicU64 = AtomicU64::new(LEAST_ALLOWANCE),
    is_requested: AtomicBool = AtomicBool::new(false),
    is_enabled: AtomicBool = AtomicBool::new(true),
}

/// Has no later collection unload anything.
pub(crate) fn disable_unloading() {
    MEMORY.heap.unloading.is_enabled.store(false, Relaxed);
}

pub(in crate::memory) fn note_weight(bytes: u64) {
    if MEMORY.heap.unloading.gained.fetch_add(bytes, Relaxed) + bytes
        > MEMORY.heap.unloading.allowance.load(Relaxed)
    {
        request_unloading();
    }
}

/// Has the next thread that needs a new buffer collect in full. Any thread may ask, attached or not.
pub(crate) fn request_unloading() {
    MEMORY.heap.unloading.is_requested.store(true, Relaxed);
}

pub(super) fn is_requested() -> bool {
    MEMORY.heap.unloading.is_requested.load(Relaxed)
        && MEMORY.heap.unloading.is_enabled.load(Relaxed)
}

/// The groups of one full collection.
#[derive(Default)]
pub(super) struct Groups {
    candidates: Vec<Group>,
    by_anchor: FxHashMap<CompressedRef, Group>,
    /// Those that have been reached, and whose roots are yet to be.
    unscanned: Vec<Group>,
}

impl Groups {
    /// Takes each for dying until it is reached.
    pub(super) fn new(world: &dyn World) -> Self {
        let mut groups = Self::default();
        if !MEMORY.heap.unloading.is_enabled.load(Relaxed) {
            return groups;
        }
        let all = Group::all();
        for &group in &all {
            group.set_dying(true);
            let parts = group.parts().expect("it is not permanent");
            groups.by_anchor.extend(parts.anchors.iter().map(|root| (root.get(0), group)));
            if parts.is_pinned {
                groups.reach(group);
            }
        }
        if !all.is_empty() {
            world.each_running_group(&mut |group| groups.reach(group));
        }
        Self { candidates: all, ..groups }
    }

    #[inline(always)]
    fn reach(&mut self, group: Group) {
        if group.is_dying() {
            group.set_dying(false);
            self.unscanned.push(group);
        }
    }

    /// Whether an object of this shape must be [noted](Self::note_object).
    #[inline(always)]
    pub(super) fn may_be_reached_by(shape: &Shape) -> bool {
        shape.may_be_anchor || shape.group.is_dying()
    }

    /// Reaches those that a live object keeps alive.
    pub(super) fn note_object(&mut self, object: WideAddress, shape: &Shape) {
        self.reach(shape.group);
        if shape.may_be_anchor
            && let Some(&group) = self.by_anchor.get(&object.compressed())
        {
            self.reach(group);
        }
    }

    /// One whose roots are yet to be kept. Those that it needs will follow.
    pub(super) fn next_unscanned(&mut self) -> Option<Group> {
        let group = self.unscanned.pop()?;
        group.parts()?.needs.iter().for_each(|&needed| self.reach(needed));
        Some(group)
    }

    /// Those that have not been reached.
    pub(super) fn dying(&self) -> impl Iterator<Item = Group> {
        self.candidates.iter().copied().filter(|group| group.is_dying())
    }

    /// Frees those, once the heap has none of their objects and holds `live_bytes`.
    pub(super) fn unload(self, world: &dyn World, live_bytes: u64) {
        if MEMORY.heap.unloading.is_enabled.load(Relaxed) {
            world.purge(self.dying().next().is_some());
            // SAFETY: no object, frame or live group leads to them, and all else has been purged.
            unsafe { Group::free_dying() };
        }
        let weight: u64 = Group::all().into_iter().map(Group::weight).sum();
        MEMORY
            .heap
            .unloading
            .allowance
            .store(LEAST_ALLOWANCE.max(weight).max(live_bytes / HEAP_SHARE), Relaxed);
        MEMORY.heap.unloading.gained.store(0, Relaxed);
        MEMORY.heap.unloading.is_requested.store(false, Relaxed);
    }
}
