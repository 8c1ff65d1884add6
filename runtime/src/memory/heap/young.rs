//! The young collection, which copies the nursery's live objects depth first.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::buffer::{Buffer, Frontier};
use super::cards::ObjectStarts;
use super::gang::{Gang, Worker};
use super::references::{Discovery, Tracer};
use super::roots::Roots;
use super::space::{Spaces, objects_in};
use super::{cards, interned, references};
use crate::memory::Shape;
use crate::memory::prelude::*;

/// It takes the place of a copied object's class, and the reference to the copy that of its lock
/// word. No class record is at this address.
const FORWARDED: u32 = 1;
/// Objects up to this size are copied faster by a loop than by a call.
const SMALL: u64 = 64;
/// How many slots before its turn an object is fetched again, as the first fetch may be long past.
const LOOKAHEAD: usize = 8;
/// A worker takes the cards of so many bytes at a time.
const STRIPE: u64 = 1 << 20;

struct Copier<'a> {
    /// Eden, which is the start of the nursery.
    eden: Range<u64>,
    /// Where the survivors of this collection may lie. Those that do not fit are promoted.
    destination: Range<u64>,
    survivors: Buffer<'a>,
    old: Buffer<'a>,
    starts: &'a ObjectStarts,
    /// Whether other workers may be copying the same objects.
    has_rivals: bool,
    /// Slots whose objects are yet to be moved, and are meanwhile being fetched into the cache.
    slots: Vec<WideAddress>,
    /// Copies of `java.lang.ref.Reference`s that are yet to be scanned.
    references: Vec<WideAddress>,
    discovery: Discovery,
}

pub(super) fn collect(spaces: &mut Spaces, roots: &Roots<'_>, gang: Gang, survivor_size: u64) {
    let start = spaces.next_survivors.range().start;
    let destination = start..start + survivor_size;
    let survivors = Frontier::new(destination.clone(), None);
    let old = Frontier::new(spaces.old.range().end..spaces.nursery.start, Some(&spaces.starts));
    let mut copier = Copier {
        eden: spaces.nursery.start..spaces.eden.range().end,
        destination,
        survivors: Buffer::new(&survivors),
        old: Buffer::new(&old),
        starts: &spaces.starts,
        has_rivals: false,
        // Cards come first: they are cleaned as they are read, and tracing may dirty them again.
        slots: slots_on_dirty_cards(spaces, gang),
        references: Vec::new(),
        discovery: Discovery::new(i64::MIN),
    };
    roots.each_dirty_slot(|slot| copier.keep(slot));
    roots.update_threads(|root| if copier.must_move(root) { copier.evacuate(root) } else { root });
    references::finish(&mut copier, roots, |copier| gang.drain(copier));
    interned::update_young(|string| copy_of(string.get(0)));
    drop(copier);
    spaces.next_survivors.set_top(survivors.top());
    spaces.old.set_top(old.top());
}

/// Those of the old space that lead into the nursery. An old reference object thus holds its referent
/// strongly, until a full collection.
fn slots_on_dirty_cards(spaces: &Spaces, gang: Gang) -> Vec<WideAddress> {
    let (old, nursery) = (spaces.old.range(), spaces.nursery.start);
    let scan = |slots: &mut Vec<_>, stripe: usize| {
        let start = old.start + stripe as u64 * STRIPE;
        let mut rest = start..old.end.min(start + STRIPE);
        while let Some(run) = cards::take_dirty(rest.clone()) {
            for object in objects_in(spaces.starts.covering(run.start).0..run.end) {
                Shape::of(object).each_slot_near(object, run.clone(), |slot| {
                    if slot.follow().0 >= nursery {
                        slots.push(slot);
                    }
                });
            }
            rest.start = run.end;
        }
    };
    let found = gang.each(spaces.old.used().div_ceil(STRIPE) as usize, scan).into_iter();
    found.flatten().collect()
}

/// Starts to fetch an object's header, which a collection mostly finds in no cache.
#[inline(always)]
pub(super) fn prefetch(object: WideAddress) {
    // SAFETY: it is only a hint.
    unsafe {
        std::arch::asm!(
            cfg_select! {
                target_arch = "aarch64" => "prfm pldl1keep, [{}]",
                target_arch = "x86_64" => "prefetcht0 [{}]",
            },
            in(reg) object.0,
            options(readonly, nostack, preserves_flags),
        );
    }
}

/// Where the object with this header has gone, if it has been copied.
#[inline(always)]
fn copy_of(header: u64) -> Option<WideAddress> {
    (header as u32 == FORWARDED).then(|| CompressedRef((header >> u32::BITS) as u32).address())
}

impl Copier<'_> {
    #[inline(always)]
    fn is_young(&self, address: WideAddress) -> bool {
        address.0 >= self.eden.start
    }

    #[inline(always)]
    fn must_move(&self, object: WideAddress) -> bool {
        self.is_young(object) && !self.destination.contains(&object.0)
    }

    /// Has the slot kept later, if it leads into the nursery.
    #[inline(always)]
    fn put_off(&mut self, slot: WideAddress) {
        let object = slot.follow();
        if self.is_young(object) {
            prefetch(object);
            self.slots.push(slot);
        }
    }

    /// The address of the object's one copy.
    #[inline(always)]
    fn evacuate(&mut self, object: WideAddress) -> WideAddress {
        // SAFETY: an object starts with a header of this size.
        let place = unsafe { object.wide_atomic(0) };
        let header = place.load(Relaxed);
        if let Some(copy) = copy_of(header) {
            return copy;
        }
        let shape = Shape::of_record(Address(header as u32));
        let size = shape.size_of(object);
        let survivor = if object.0 < self.eden.end { self.survivors.take(size) } else { None };
        let copy =
            survivor.or_else(|| self.old.take(size)).expect("the old space has room for all");

        // No other worker reads the copy, so it may be claimed before it is made.
        let forwarded = u64::from(copy.compressed().0) << u32::BITS | u64::from(FORWARDED);
        if !self.has_rivals {
            place.store(forwarded, Relaxed);
        } else if let Err(found) = place.compare_exchange(header, forwarded, Relaxed, Relaxed) {
            if survivor.is_some() { &mut self.survivors } else { &mut self.old }.undo(copy, size);
            return copy_of(found).expect("only a copy changes a header");
        }
        if size <= SMALL {
            for offset in (0..size as u32).step_by(size_of::<u64>()).skip(1) {
                copy.set(offset, object.get::<u64>(offset));
            }
        } else {
            // SAFETY: the room was taken for this object.
            unsafe { copy.copy_from(object, size) };
        }
        copy.set(0, header);
        if survivor.is_none() {
            self.starts.record(copy, size);
        }
        if shape.referent.is_some() {
            self.references.push(copy);
        } else {
            shape.each_strong_slot(copy, |slot| self.put_off(slot));
        }
        copy
    }
}

impl Tracer for Copier<'_> {
    fn is_live(&self, object: WideAddress) -> bool {
        !self.must_move(object) || copy_of(object.get(0)).is_some()
    }

    #[inline(always)]
    fn keep(&mut self, slot: WideAddress) {
        let mut object = slot.follow();
        if self.must_move(object) {
            object = self.evacuate(object);
            slot.point_at(object);
        }
        if self.is_young(object) && !self.is_young(slot) {
            slot.mark_card();
        }
    }

    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }
}

impl Worker for Copier<'_> {
    type Task = WideAddress;

    fn tasks(&mut self) -> &mut Vec<WideAddress> {
        &mut self.slots
    }

    fn work(&mut self, count: usize) -> bool {
        for _ in 0..count {
            if let Some(slot) = self.slots.pop() {
                if let Some(later) = self.slots.len().checked_sub(LOOKAHEAD) {
                    prefetch(self.slots[later].follow());
                }
                self.keep(slot);
            } else {
                let Some(reference) = self.references.pop() else { return true };
                references::scan(self, reference);
            }
        }
        false
    }

    fn fork(&mut self) -> Self {
        self.has_rivals = true;
        Self {
            eden: self.eden.clone(),
            destination: self.destination.clone(),
            survivors: self.survivors.fork(),
            old: self.old.fork(),
            slots: Vec::new(),
            references: Vec::new(),
            discovery: self.discovery.fork(),
            ..*self
        }
    }

    fn join(&mut self, helper: Self) {
        self.has_rivals = false;
        self.discovery.join(helper.discovery);
    }
}
