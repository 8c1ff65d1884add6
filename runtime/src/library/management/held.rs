//! The monitors that a stopped thread holds, each with the frame that entered it.
//!
//! An object's header says who holds it and how often, and a frame's [`LockSite`] says how many it has
//! entered. The two are matched first by reading again what the frame read, and then by which
//! frames still refer to the object. A monitor that neither settles gets no frame.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::lock_sites::LockSite;
use crate::execution::stack::JavaFrame;
use crate::library::prelude::*;
use crate::threads;

/// Threads run much the same code, so they share these.
#[derive(Default)]
pub(super) struct Sites(FxHashMap<(RecordAddress, Option<u32>), LockSite>);

/// One entry into a monitor.
pub(super) struct Held<'r> {
    pub(super) object: RawRef<'r>,
    /// Among all of the thread's frames, hidden ones too.
    pub(super) depth: Option<usize>,
}

/// A thread whose monitors are wanted.
pub(super) struct Holder<'a, 'r> {
    pub(super) stack: CallStack<'a>,
    /// Its number in lock words.
    pub(super) owner: u32,
    /// Its `java.lang.Thread`.
    pub(super) object: RawRef<'r>,
    /// A monitor that it has given up to wait, or has yet to get.
    pub(super) awaited: Option<RawRef<'r>>,
    /// Any monitors that it is known to hold.
    pub(super) known: &'a [RawRef<'r>],
}

/// A lock that a frame holds by its bytecode. The compiler may have found it needless.
struct Slot<'a, 'r> {
    depth: usize,
    /// What its physical frame refers to.
    references: &'a [RawRef<'r>],
    object: Option<RawRef<'r>>,
}

/// For each object that was looked at, the entries that have no slot yet.
struct Unplaced<'r> {
    owner: u32,
    entries: BTreeMap<RawRef<'r>, usize>,
}

impl<'r> Holder<'_, 'r> {
    /// Innermost first.
    pub(super) fn monitors(&self, sites: &mut Sites) -> Vec<Held<'r>> {
        let mut stack = Vec::new();
        self.stack.walk_physically(|physical| {
            stack.push((physical.frames.to_vec(), physical.references(self.object.proof())));
            ControlFlow::<()>::Continue(())
        });
        let frames = stack.iter().flat_map(|(frames, references)| {
            frames.iter().map(|&frame| (frame, references.as_slice()))
        });
        let mut unplaced = Unplaced { owner: self.owner, entries: BTreeMap::new() };
        let mut slots = self.slots(&frames.collect::<Vec<_>>(), sites, &mut unplaced);
        for &object in stack.iter().flat_map(|frame| &frame.1).chain(self.known) {
            unplaced.of(object);
        }
        unplaced.entries.retain(|_, entries| *entries > 0);
        while unplaced.place_by_references(&mut slots) {}

        let placed = slots.iter().rev();
        let placed =
            placed.filter_map(|it| Some(Held { object: it.object?, depth: Some(it.depth) }));
        let others = unplaced.entries.into_iter().filter(|&(_, entries)| entries > 0);
        placed.chain(others.map(|(object, _)| Held { object, depth: None })).collect()
    }

    /// Goes from the outermost frame in, and passes arguments as the calls did.
    fn slots<'a>(
        &self,
        frames: &[(JavaFrame, &'a [RawRef<'r>])],
        sites: &mut Sites,
        unplaced: &mut Unplaced<'r>,
    ) -> Vec<Slot<'a, 'r>> {
        let mut slots = Vec::new();
        let mut call = Some((b"run".to_vec(), vec![Some(self.object)]));
        for (depth, &(frame, references)) in frames.iter().enumerate().rev() {
            let method = frame.method;
            let passed = call.filter(|(name, _)| method.reference().name.0 == name);
            let mut arguments = passed.map_or_else(|| vec![None], |(_, arguments)| arguments);
            if let Some(receiver @ None) = arguments.first_mut().filter(|_| !method.is_static()) {
                *receiver = sole_instance(references, method.class());
            }
            let key = (method.record(), frame.position);
            let site = &*sites.0.entry(key).or_insert_with(|| LockSite::of(frame));
            for guess in
                site.locks.iter().map(|source| source.read(&arguments, self.object.proof()))
            {
                if guess.is_none() || guess != self.awaited {
                    let object = guess.filter(|&object| unplaced.take(object));
                    slots.push(Slot { depth, references, object });
                }
            }
            call = site.call.as_ref().map(|(name, sources)| {
                (
                    name.clone(),
                    sources
                        .iter()
                        .map(|source| source.read(&arguments, self.object.proof()))
                        .collect(),
                )
            });
        }
        slots
    }
}

fn sole_instance<'r>(references: &[RawRef<'r>], class: Class) -> Option<RawRef<'r>> {
    let mut instances = references.iter().copied().filter(|it| it.class().is_subtype_of(class));
    instances.next().filter(|&first| instances.all(|other| other == first))
}

impl<'r> Unplaced<'r> {
    fn of(&mut self, object: RawRef<'r>) -> &mut usize {
        self.entries.entry(object).or_insert_with(|| {
            let own = threads::holder(object).filter(|&(owner, _)| owner == self.owner);
            own.map_or(0, |(_, entries)| entries as usize)
        })
    }

    fn take(&mut self, object: RawRef<'r>) -> bool {
        let entries = self.of(object);
        entries.checked_sub(1).map(|rest| *entries = rest).is_some()
    }

    /// A frame refers to what it must unlock. Says whether that has settled any more slots.
    fn place_by_references(&mut self, slots: &mut [Slot<'_, 'r>]) -> bool {
        let mut has_placed = false;
        for (object, entries) in self.entries.iter_mut().filter(|entry| *entry.1 > 0) {
            let could_be = |slot: &&mut Slot<'_, 'r>| {
                slot.object.is_none() && slot.references.contains(object)
            };
            let open: Vec<_> = slots.iter_mut().filter(could_be).collect();
            if open.len() <= *entries || open.iter().all(|slot| slot.depth == open[0].depth) {
                for slot in open.into_iter().take(*entries) {
                    slot.object = Some(*object);
                    *entries -= 1;
                    has_placed = true;
                }
            }
        }
        has_placed
    }
}
