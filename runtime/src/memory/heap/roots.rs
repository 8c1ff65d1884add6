//! The references outside the heap: those of threads, fixed words, and JNI's global references.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{LazyLock, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use super::cards::{self, CARD_SIZE};
use crate::ground::state;
use crate::memory;
use crate::memory::MEMORY;
use crate::memory::prelude::*;
use crate::memory::shape::REFERENCE_SIZE;
use crate::memory::{Reader, World, Writer};

state! {
    words: LazyLock<Mutex<Words>> = LazyLock::new(Mutex::default),
}

#[derive(Default)]
struct Words {
    /// By the start of a card, a bit for each of its words that is a root.
    strong: FxHashMap<Address, u128>,
    /// The words of global references that are in use.
    strong_globals: FxHashSet<Address>,
    weak_globals: FxHashSet<Address>,
    spare_globals: Vec<Address>,
}

/// Whether a global reference keeps its object alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Strong,
    /// Its word becomes null when a phantom reference would be cleared, so a handle of this kind
    /// must be read by its [reference](Object::compressed).
    Weak,
}

/// Makes so many words outside the heap roots of the group that owns them. This is no safepoint.
///
/// # Safety
///
/// They hold references, and are stored to with the write barrier, so that a young collection can
/// pass over clean cards.
pub(crate) unsafe fn add_roots(first: Address, count: u32) {
    let mut words = MEMORY.heap.roots.words.lock().unwrap();
    for (card, bits) in by_card(first.0..first.0 + count * REFERENCE_SIZE) {
        *words.strong.entry(card).or_default() |= bits;
    }
}

/// Makes any roots in a range plain words again. This is no safepoint.
///
/// # Safety
///
/// What they hold is not used again.
pub(crate) unsafe fn remove_roots(range: Range<u32>) {
    MEMORY.heap.roots.words.lock().unwrap().remove(range);
}

/// The cards that a range touches, each with a bit for those of its words that are in the range.
fn by_card(mut range: Range<u32>) -> impl Iterator<Item = (Address, u128)> {
    std::iter::from_fn(move || {
        let start = Some(range.start).filter(|&start| start < range.end)?;
        let card = start - start % CARD_SIZE;
        range.start = range.end.min(card + CARD_SIZE);
        let run = u128::MAX >> (u128::BITS - (range.start - start) / REFERENCE_SIZE);
        Some((Address(card), run << ((start - card) / REFERENCE_SIZE)))
    })
}

fn each_word(card: Address, mut bits: u128, mut visit: impl FnMut(WideAddress)) {
    while bits != 0 {
        visit(card.wide().plus(bits.trailing_zeros() * REFERENCE_SIZE));
        bits &= bits - 1;
    }
}

/// JNI's global references are left out, since only C knew of them.
pub(super) fn store(out: &mut Writer) {
    out.put(&MEMORY.heap.roots.words.lock().unwrap().strong);
}

pub(super) fn restore(input: &mut Reader) {
    MEMORY.heap.roots.words.lock().unwrap().strong = input.get();
}

/// A handle that any thread may use until [`delete_global`], or `None` if there is no room for
/// one. This is no safepoint.
pub(crate) fn new_global(object: Object, hold: Hold) -> Option<Object<'static>> {
    let mut words = MEMORY.heap.roots.words.lock().unwrap();
    let word =
        words.spare_globals.pop().or_else(|| Some(memory::allocate_record(REFERENCE_SIZE)?.0))?;
    word.wide().set_ref(0, object.compressed());
    match hold {
        Hold::Strong => words.strong_globals.insert(word),
        Hold::Weak => words.weak_globals.insert(word),
    };
    // SAFETY: the word is a root until it is deleted, which takes `unsafe`.
    NonNull::new(word.pointer()).map(|word| unsafe { Object::from_word(word) })
}

/// Ends a handle from [`new_global`], and ignores any other.
///
/// # Safety
///
/// The handle is not used again.
pub(crate) unsafe fn delete_global(global: Object) {
    let mut words = MEMORY.heap.roots.words.lock().unwrap();
    if let Some(word) = word_of(global)
        && (words.strong_globals.remove(&word) || words.weak_globals.remove(&word))
    {
        words.spare_globals.push(word);
    }
}

/// What kind of global reference a handle is, if any.
pub(crate) fn hold_of(handle: Object) -> Option<Hold> {
    let word = word_of(handle)?;
    let words = MEMORY.heap.roots.words.lock().unwrap();
    let strong = words.strong_globals.contains(&word).then_some(Hold::Strong);
    strong.or(words.weak_globals.contains(&word).then_some(Hold::Weak))
}

fn word_of(handle: Object) -> Option<Address> {
    handle.word().addr().get().try_into().ok().map(Address)
}

/// The address of each word that keeps an object alive, but for those of threads, and that object.
pub(crate) fn root_slots(proof: NoSafepoint<'_>) -> Vec<(Address, RawRef<'_>)> {
    let mut slots = Vec::new();
    let note = |slot: WideAddress| {
        slots.extend(RawRef::at(slot.get(0), proof).map(|it| (Address(slot.0 as u32), it)));
    };
    MEMORY.heap.roots.words.lock().unwrap().strong_slots_of(|_| true, note);
    slots
}

impl Words {
    fn remove(&mut self, range: Range<u32>) {
        for (card, bits) in by_card(range) {
            if let Entry::Occupied(mut entry) = self.strong.entry(card) {
                *entry.get_mut() &= !bits;
                if *entry.get() == 0 {
                    entry.remove();
                }
            }
        }
    }

    fn strong_slots_of(
        &self,
        is_wanted: impl Fn(Address) -> bool,
        mut visit: impl FnMut(WideAddress),
    ) {
        for (&card, &bits) in self.strong.iter().filter(|entry| is_wanted(*entry.0)) {
            each_word(card, bits, &mut visit);
        }
        self.strong_globals.iter().map(|word| word.wide()).for_each(visit);
    }
}

/// All roots, while the world is stopped.
pub(super) struct Roots<'a> {
    pub(super) world: &'a dyn World,
    words: MutexGuard<'static, Words>,
}

impl<'a> Roots<'a> {
    pub(super) fn of(world: &'a dyn World) -> Self {
        Self { world, words: MEMORY.heap.roots.words.lock().unwrap() }
    }

    /// Replaces each reference that a thread holds, but for null ones.
    pub(super) fn update_threads(&self, mut update: impl FnMut(WideAddress) -> WideAddress) {
        self.world.update_roots(&mut |root| {
            if !root.compressed().is_null() {
                root.0.update(|reference| update(reference.address()).compressed());
            }
        });
    }

    /// Visits the address of each word that keeps its object alive.
    pub(super) fn each_strong_slot(&self, visit: impl FnMut(WideAddress)) {
        self.words.strong_slots_of(|_| true, visit);
    }

    /// The same, but passes over those of dying groups.
    pub(super) fn each_live_slot(&self, visit: impl FnMut(WideAddress)) {
        self.words.strong_slots_of(|card| !card.is_dying(), visit);
    }

    /// Visits those of one group.
    pub(super) fn each_slot_of(&self, group: Group, mut visit: impl FnMut(WideAddress)) {
        let Some(parts) = group.parts() else { return };
        for (card, _) in parts.chunks.iter().cloned().flat_map(by_card) {
            each_word(card, self.words.strong.get(&card).copied().unwrap_or(0), &mut visit);
        }
    }

    pub(super) fn remove_group(&mut self, group: Group) {
        let Some(parts) = group.parts() else { return };
        parts.chunks.iter().for_each(|chunk| self.words.remove(chunk.clone()));
    }

    /// Visits all but the fixed words on clean cards, and cleans the others' cards first.
    pub(super) fn each_dirty_slot(&self, visit: impl FnMut(WideAddress)) {
        let take_card = |card: Address| {
            let (card, is_dirty) = (card.wide().0, cards::is_dirty(card.wide()));
            if is_dirty {
                cards::clean_cards(card..card + cards::CARD);
            }
            is_dirty
        };
        self.words.strong_slots_of(take_card, visit);
    }

    pub(super) fn weak_slots(&self) -> impl Iterator<Item = WideAddress> {
        self.words.weak_globals.iter().map(|word| word.wide())
    }

    /// Whether a young collection finds the word whatever its card says.
    pub(super) fn is_global(&self, slot: WideAddress) -> bool {
        self.words.strong_globals.contains(&Address(slot.0 as u32))
    }
}
