//! A warm method's profiling data.
//!
//! Its branches and dispatched calls are rewritten in place to forms that count. So a cold method
//! pays nothing, and frames that are running already count too. Counts tolerate lost updates.

use std::sync::atomic::{AtomicU16, AtomicU32, Ordering};

use super::instruction::{Instruction, Opcode};
use super::program::Program;
use crate::execution::prelude::*;

/// As in ART, a call that fills them all is megamorphic.
const CACHE_SLOTS: usize = 5;

#[derive(Debug)]
pub(super) struct Profile {
    /// For each instruction that has a record, the index of that in its list.
    places: Box<[u32]>,
    pub(super) branches: Box<[Branch]>,
    pub(super) calls: Box<[InlineCache]>,
    /// The index of the loop's `Count` whose code has been asked for and has not come, or zero.
    pub(super) awaited_loop: AtomicU32,
}

impl Profile {
    /// The program's profile, which it is given if it has none.
    pub(super) fn attach(program: &Program) -> &Self {
        let mut is_new = false;
        let profile = program.profile.get_or_init(|| {
            is_new = true;
            Box::new(Self::new(program))
        });
        if is_new {
            program.code.iter().for_each(Instruction::start_counting);
        }
        profile
    }

    fn new(program: &Program) -> Self {
        let (mut branches, mut calls) = (Vec::new(), Vec::new());
        let places = program.code.iter().zip(0..).map(|(instruction, index)| {
            let test = instruction.opcode();
            if test.is_test() {
                branches.push(Branch { index, test, counts: Counts::new() });
                branches.len() as u32 - 1
            } else if test.is_call() && program.site(instruction).dispatching_class().is_some() {
                calls.push(InlineCache::new(index));
                calls.len() as u32 - 1
            } else {
                u32::MAX
            }
        });
        Self {
            places: places.collect(),
            branches: branches.into(),
            calls: calls.into(),
            awaited_loop: 0.into(),
        }
    }

    #[inline]
    pub(super) fn branch(&self, index: usize) -> &Branch {
        &self.branches[self.places[index] as usize]
    }

    #[inline]
    pub(super) fn call(&self, index: usize) -> &InlineCache {
        &self.calls[self.places[index] as usize]
    }
}

/// Counts that keep their ratios when one overflows. None goes back to zero.
#[derive(Debug)]
pub(super) struct Counts<const N: usize>([AtomicU16; N]);

impl<const N: usize> Counts<N> {
    fn new() -> Self {
        Self([const { AtomicU16::new(0) }; N])
    }

    #[inline]
    pub(super) fn add(&self, which: usize) {
        match self.0[which].load(Ordering::Relaxed).checked_add(1) {
            Some(count) => self.0[which].store(count, Ordering::Relaxed),
            None => self.halve(),
        }
    }

    #[cold]
    fn halve(&self) {
        for count in &self.0 {
            count.store(count.load(Ordering::Relaxed).div_ceil(2), Ordering::Relaxed);
        }
    }

    pub(super) fn get(&self) -> [u32; N] {
        self.0.each_ref().map(|count| count.load(Ordering::Relaxed).into())
    }
}

/// What a `CountedIf` stands for.
#[derive(Debug)]
pub(super) struct Branch {
    /// That of its instruction.
    pub(super) index: u32,
    pub(super) test: Opcode,
    /// How often it fell through, and how often it jumped.
    pub(super) counts: Counts<2>,
}

/// The classes of a call's receivers.
#[derive(Debug)]
pub(super) struct InlineCache {
    /// That of its instruction.
    pub(super) index: u32,
    /// Their records, and then zeros.
    classes: [AtomicU32; CACHE_SLOTS],
    counts: Counts<CACHE_SLOTS>,
}

impl InlineCache {
    fn new(index: u32) -> Self {
        Self { index, classes: Default::default(), counts: Counts::new() }
    }

    #[inline]
    pub(super) fn note(&self, record: RecordAddress) {
        let record = record.bits();
        let takes = |slot: &AtomicU32| match slot.load(Ordering::Relaxed) {
            0 => (slot.compare_exchange(0, record, Ordering::Release, Ordering::Relaxed))
                .map_or_else(|winner| winner == record, |_| true),
            known => known == record,
        };
        if let Some(place) = self.classes.iter().position(takes) {
            self.counts.add(place);
        }
    }

    /// Forgets dying classes. A call that is megamorphic stays so, and its classes are never read.
    pub(super) fn purge(&self) {
        let (records, counts) =
            (self.classes.each_ref().map(|it| it.load(Ordering::Relaxed)), self.counts.get());
        if records.contains(&0) {
            let mut kept = records.into_iter().zip(counts).filter(|it| !Address(it.0).is_dying());
            for (slot, counter) in self.classes.iter().zip(&self.counts.0) {
                let (record, count) = kept.next().unwrap_or_default();
                slot.store(record, Ordering::Relaxed);
                counter.store(count as u16, Ordering::Relaxed);
            }
        }
    }

    /// Their records, the most frequent first, or `None` if the call is megamorphic.
    pub(super) fn receivers(&self) -> Option<Vec<RecordAddress>> {
        // SAFETY: only `note` fills a slot.
        let records = self
            .classes
            .iter()
            .map(|slot| unsafe { RecordAddress::from_bits(slot.load(Ordering::Acquire)) });
        let mut seen: Vec<_> =
            records.take_while(|it| !it.is_null()).zip(self.counts.get()).collect();
        seen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        (seen.len() < CACHE_SLOTS).then(|| seen.into_iter().map(|(record, _)| record).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_keep_their_ratio_and_remember_a_single_event() {
        let counts = Counts::<4>::new();
        counts.add(2);
        (0..2_000_000).for_each(|turn| counts.add(usize::from(turn % 10 != 0)));
        let [tenth, rest, once, never] = counts.get();
        assert!(rest.abs_diff(9 * tenth) < 30, "{tenth} to {rest}");
        assert_eq!((once, never), (1, 0));
    }

    #[test]
    fn a_cache_ranks_its_classes_until_it_is_full() {
        let cache = InlineCache::new(0);
        let after = |records: &[u32]| {
            // SAFETY: the cache reads no record.
            records
                .iter()
                .for_each(|&record| unsafe { cache.note(RecordAddress::from_bits(record)) });
            cache.receivers().map(|all| all.iter().map(|record| record.bits()).collect::<Vec<_>>())
        };
        assert_eq!(after(&[]), Some(vec![]));
        assert_eq!(after(&[8, 8]), Some(vec![8]));
        assert_eq!(after(&[16, 24, 32, 24, 24]), Some(vec![24, 8, 16, 32]));
        assert_eq!(after(&[40]), None);
        assert_eq!(after(&[48, 8]), None);
    }
}
