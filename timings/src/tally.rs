//! What one stage has gathered.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::{Count, Counter, Effect};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) nanoseconds: u64,
    pub(crate) instructions: u64,
    pub(crate) calls: u64,
    pub(crate) work: u64,
    pub(crate) effect: Option<Effect>,
    /// A stage has few.
    counts: Vec<(&'static Counter, u64)>,
}

impl Tally {
    pub(crate) fn is_empty(&self) -> bool {
        (self.nanoseconds, self.calls, self.work, self.effect) == (0, 0, 0, None)
    }

    #[inline]
    pub(crate) fn add_count(&mut self, counter: &'static Counter, count: u64) {
        match self.counts.iter_mut().find(|(known, _)| std::ptr::eq(*known, counter)) {
            Some((_, sum)) => *sum += count,
            None => self.counts.push((counter, count)),
        }
    }

    /// What was done and then what was missed, each the largest first.
    pub(crate) fn counts(&self) -> Vec<Count> {
        let mut sums = BTreeMap::new();
        for (counter, count) in &self.counts {
            *sums.entry((counter.name(), counter.outcome())).or_default() += count;
        }
        let sum =
            |((name, outcome), count): ((&str, _), _)| Count { name: name.into(), outcome, count };
        let mut counts: Vec<_> = sums.into_iter().map(sum).collect();
        counts.sort_by_key(|it| (it.outcome, std::cmp::Reverse(it.count)));
        counts
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.nanoseconds += other.nanoseconds;
        self.instructions += other.instructions;
        self.calls += other.calls;
        self.work = self.work.saturating_add(other.work);
        if let Some(effect) = other.effect {
            *self.effect.get_or_insert_default() += effect;
        }
        other.counts.iter().for_each(|&(counter, count)| self.add_count(counter, count));
    }
}
