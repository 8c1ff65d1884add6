//! The operand stack, which exists only during translation: an entry just names a value.

use std::fmt;

use oatmill_ir::{Arena, ArenaVec, Value};
use oatmill_model::Kind;

use super::subroutine::Context;
use crate::rejection::{Rejection, Result, reject, require};

/// What a stack entry or a local holds, as far as the code's validity goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Content {
    Value(Kind),
    /// Where the call that began this context returns to.
    ReturnAddress(Context),
}

impl Content {
    pub(super) fn slots(self) -> usize {
        1 + usize::from(matches!(self, Self::Value(kind) if kind.is_wide()))
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value(Kind::Int) => "an int",
            Self::Value(Kind::Long) => "a long",
            Self::Value(Kind::Float) => "a float",
            Self::Value(Kind::Double) => "a double",
            Self::Value(Kind::Ref) => "a reference",
            Self::ReturnAddress(_) => "a return address",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    /// A result that nothing else names.
    Temporary(Value, Kind),
    /// A register, or a result that has been duplicated.
    Shared(Value, Kind),
    ReturnAddress(Context),
}

impl Entry {
    pub(super) fn content(self) -> Content {
        match self {
            Self::Temporary(_, kind) | Self::Shared(_, kind) => Content::Value(kind),
            Self::ReturnAddress(context) => Content::ReturnAddress(context),
        }
    }

    pub(super) fn value(self) -> Option<Value> {
        match self {
            Self::Temporary(value, _) | Self::Shared(value, _) => Some(value),
            Self::ReturnAddress(_) => None,
        }
    }

    fn shared(self) -> Self {
        match self {
            Self::Temporary(value, kind) => Self::Shared(value, kind),
            _ => self,
        }
    }

    /// Why it will not do where a value of this kind is needed.
    #[cold]
    pub(super) fn mismatch(self, needed: Kind) -> Rejection {
        let (needed, found) = (Content::Value(needed), self.content());
        Rejection::new(format_args!("{needed} is needed, but the stack holds {found}"))
    }
}

/// A long or a double is one entry, but counts as two slots.
pub(super) struct Stack<'a> {
    entries: ArenaVec<'a, Entry>,
    slots: usize,
    max_slots: usize,
}

impl<'a> Stack<'a> {
    pub(super) fn new(arena: &'a Arena, max_slots: u16) -> Self {
        let entries = ArenaVec::with_capacity_in(max_slots.min(16).into(), arena);
        Self { entries, slots: 0, max_slots: max_slots.into() }
    }

    /// From the bottom up.
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn free_slots(&self) -> usize {
        self.max_slots - self.slots
    }

    pub(super) fn reset(&mut self, entries: &[Entry]) -> Result<()> {
        self.entries.clear();
        self.slots = 0;
        entries.iter().try_for_each(|&entry| self.push(entry))
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry) -> Result<()> {
        self.slots += entry.content().slots();
        require!(self.slots <= self.max_slots, "the stack outgrows its {} slots", self.max_slots);
        self.entries.push(entry);
        Ok(())
    }

    #[inline]
    pub(super) fn pop_entry(&mut self) -> Result<Entry> {
        let Some(entry) = self.entries.pop() else { reject!("the stack is empty") };
        self.slots -= entry.content().slots();
        Ok(entry)
    }

    #[inline]
    pub(super) fn pop(&mut self, kind: Kind) -> Result<Value> {
        match self.pop_entry()? {
            Entry::Temporary(value, found) | Entry::Shared(value, found) if found == kind => {
                Ok(value)
            }
            entry => Err(entry.mismatch(kind)),
        }
    }

    /// Pops several values, which are listed deepest first.
    pub(super) fn pop_all(
        &mut self,
        kinds: &[Kind],
        values: &mut ArenaVec<'a, Value>,
    ) -> Result<()> {
        values.clear();
        for &kind in kinds.iter().rev() {
            values.push(self.pop(kind)?);
        }
        values.reverse();
        Ok(())
    }

    /// `pop` and `pop2`.
    pub(super) fn discard(&mut self, slots: u8) -> Result<()> {
        let start = self.start_of(slots)?;
        self.entries.truncate(start);
        self.slots -= usize::from(slots);
        Ok(())
    }

    /// The `dup` family: copies the top `slots` to below the next `under`.
    pub(super) fn duplicate(&mut self, slots: u8, under: u8) -> Result<()> {
        let (start, end) = (self.start_of(slots)?, self.entries.len());
        let destination = self.start_of(slots + under)?;
        for index in start..end {
            self.entries[index] = self.entries[index].shared();
            self.push(self.entries[index])?;
        }
        self.entries[destination..].rotate_right(end - start);
        Ok(())
    }

    pub(super) fn swap(&mut self) -> Result<()> {
        let (top, next) = (self.start_of(1)?, self.start_of(2)?);
        self.entries.swap(top, next);
        Ok(())
    }

    /// Makes the entries that name `register` name a `copy`, which is made only if there are any.
    pub(super) fn detach(&mut self, register: Value, mut copy: impl FnMut() -> Value) {
        let mut made = None;
        for entry in &mut self.entries {
            if let Entry::Shared(value, _) = entry
                && *value == register
            {
                *value = *made.get_or_insert_with(&mut copy);
            }
        }
    }

    /// The index of the first of the entries that fill the top `slots`.
    fn start_of(&self, slots: u8) -> Result<usize> {
        let (mut start, mut filled) = (self.entries.len(), 0);
        while filled < slots.into() {
            require!(start > 0, "the stack holds fewer than {slots} slots");
            start -= 1;
            filled += self.entries[start].content().slots();
        }
        require!(filled == slots.into(), "a long or a double on the stack would be cut in half");
        Ok(start)
    }
}
