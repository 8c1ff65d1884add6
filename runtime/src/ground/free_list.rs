//! The free parts of a range of addresses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// It joins neighbours and allocates by best fit, both in logarithmic time.
#[derive(Debug, Default)]
pub(crate) struct FreeList {
    /// The end of each hole, by its start.
    ends: BTreeMap<u32, u32>,
    /// The size and the start of each.
    by_size: BTreeSet<(u32, u32)>,
    total: u32,
}

impl FreeList {
    pub(crate) const fn new() -> Self {
        Self { ends: BTreeMap::new(), by_size: BTreeSet::new(), total: 0 }
    }

    /// The bytes that are free.
    pub(crate) fn total(&self) -> u32 {
        self.total
    }

    pub(crate) fn largest(&self) -> u32 {
        self.by_size.last().map_or(0, |hole| hole.0)
    }

    pub(crate) fn take(&mut self, size: u32) -> Option<Range<u32>> {
        if size == 0 {
            return Some(0..0);
        }
        let &(_, start) = self.by_size.range((size, 0)..).next()?;
        let end = self.remove(start)?;
        self.give(start + size..end);
        Some(start..start + size)
    }

    pub(crate) fn give(&mut self, Range { mut start, end }: Range<u32>) {
        if start == end {
            return;
        }
        let end = self.remove(end).unwrap_or(end);
        if let Some((&below, _)) = self.ends.range(..start).next_back().filter(|it| *it.1 == start)
        {
            self.remove(below);
            start = below;
        }
        self.ends.insert(start, end);
        self.by_size.insert((end - start, start));
        self.total += end - start;
    }

    /// Takes the hole that starts here, and returns its end.
    fn remove(&mut self, start: u32) -> Option<u32> {
        let end = self.ends.remove(&start)?;
        self.by_size.remove(&(end - start, start));
        self.total -= end - start;
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_hole_is_taken_and_neighbours_are_joined() {
        let mut free = FreeList::new();
        [0..40, 50..60].into_iter().for_each(|hole| free.give(hole));
        assert_eq!([free.take(8), free.take(41)], [Some(50..58), None]);
        [40..50, 50..58].into_iter().for_each(|hole| free.give(hole));
        assert_eq!((free.total(), free.largest()), (60, 60));
        assert_eq!([free.take(60), free.take(1)], [Some(0..60), None]);
    }
}
