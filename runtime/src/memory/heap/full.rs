//! The full collection, which marks every byte of each live object, and then [slides](super::slide)
//! them down.

use std::io;
use std::sync::Mutex;

use super::gang::{Gang, Worker};
use super::marks::Marks;
use super::references::{Discovery, Tracer};
use super::roots::Roots;
use super::slide::{Bases, Overhangs, Plan};
use super::space::{Space, Spaces};
use super::unloading::Groups;
use super::young::prefetch;
use super::{cards, interned, references};
use crate::memory::Shape;
use crate::memory::prelude::*;

/// What a collection works in. It is mapped once, since there may be no address space left when the
/// heap is full, and is empty between collections.
pub(super) struct Scratch {
    pub(super) marks: Marks,
    bases: Bases,
    overhangs: Overhangs,
}

impl Scratch {
    /// For so many bytes of the heap.
    pub(super) fn new(size: u64) -> io::Result<Self> {
        let (marks, bases) = (Marks::new(size)?, Bases::new(size)?);
        Ok(Self { marks, bases, overhangs: Overhangs::new(size)? })
    }
}

/// Soft references that were last used before `soft_limit` may be cleared. The groups that have
/// died are left without objects and roots.
pub(super) fn collect(
    spaces: &mut Spaces,
    roots: &mut Roots<'_>,
    (scratch, gang): (&mut Scratch, Gang),
    soft_limit: i64,
) -> Groups {
    let groups = mark(roots, scratch, gang, soft_limit);
    groups.dying().for_each(|group| roots.remove_group(group));

    let Scratch { marks, bases, overhangs } = scratch;
    let ranges = spaces.occupied().map(Space::range);
    let plan = Plan::new(marks, bases, &ranges);
    roots.each_strong_slot(|slot| plan.update(slot));
    roots.weak_slots().for_each(|slot| plan.update(slot));
    roots.update_threads(|root| plan.destination(root));
    interned::update_all(|string| marks.contains(string).then(|| plan.destination(string)));
    cards::clean_cards(spaces.old.range());
    plan.carry_out(&ranges, overhangs, &spaces.starts, gang);
    spaces.old.set_top(plan.end);

    marks.clear();
    bases.clear();
    overhangs.clear();
    groups
}

fn mark(roots: &Roots<'_>, scratch: &Scratch, gang: Gang, soft_limit: i64) -> Groups {
    let (groups, discovery) = (Mutex::new(Groups::new(roots.world)), Discovery::new(soft_limit));
    let mut marker =
        Marker { scratch, groups: &groups, has_rivals: false, reached: Vec::new(), discovery };
    roots.each_live_slot(|slot| marker.keep(slot));
    roots.update_threads(|root| {
        marker.reach(root);
        root
    });
    let next_group = || groups.lock().unwrap().next_unscanned();
    references::finish(&mut marker, roots, |marker| {
        loop {
            while let Some(group) = next_group() {
                roots.each_slot_of(group, |slot| marker.keep(slot));
            }
            if marker.reached.is_empty() {
                break;
            }
            gang.drain(marker);
        }
    });
    groups.into_inner().unwrap()
}

struct Marker<'a> {
    scratch: &'a Scratch,
    groups: &'a Mutex<Groups>,
    /// Whether other workers may be marking the same objects.
    has_rivals: bool,
    /// Objects that are yet to be marked, and are meanwhile being fetched into the cache.
    reached: Vec<CompressedRef>,
    discovery: Discovery,
}

impl Marker<'_> {
    #[inline(always)]
    fn reach(&mut self, object: WideAddress) {
        if !self.is_live(object) {
            prefetch(object);
            self.reached.push(object.compressed());
        }
    }

    #[inline(always)]
    fn mark(&mut self, object: WideAddress) {
        let shape = Shape::of(object);
        let size = shape.size_of(object);
        if self.scratch.marks.insert(object, size, self.has_rivals) {
            self.scratch.overhangs.record(object, size);
            if Groups::may_be_reached_by(shape) {
                self.groups.lock().unwrap().note_object(object, shape);
            }
            references::scan(self, object);
        }
    }
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    fn is_live(&self, object: WideAddress) -> bool {
        object.is_null() || self.scratch.marks.contains(object)
    }

    #[inline(always)]
    fn keep(&mut self, slot: WideAddress) {
        self.reach(slot.follow());
    }

    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }
}

impl Worker for Marker<'_> {
    type Task = CompressedRef;

    fn tasks(&mut self) -> &mut Vec<CompressedRef> {
        &mut self.reached
    }

    fn work(&mut self, count: usize) -> bool {
        for _ in 0..count {
            let Some(object) = self.reached.pop() else { return true };
            self.mark(object.address());
        }
        false
    }

    fn fork(&mut self) -> Self {
        self.has_rivals = true;
        Self { reached: Vec::new(), discovery: self.discovery.fork(), ..*self }
    }

    fn join(&mut self, helper: Self) {
        self.has_rivals = false;
        self.discovery.join(helper.discovery);
    }
}
