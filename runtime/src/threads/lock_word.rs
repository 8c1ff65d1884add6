//! The second word of an object's header.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, Ordering};

use oatmill_model::layout::ObjectHeader;

use crate::threads::prelude::*;

const TAG_BITS: u32 = 2;
const THIN: u32 = 1;
/// What is left for a thread's number is as much as Linux has for one.
const REENTRY_BITS: u32 = 8;
pub(super) const MAX_THIN_REENTRIES: u32 = (1 << REENTRY_BITS) - 1;
pub(super) const MAX_OWNER: u32 = u32::MAX >> (TAG_BITS + REENTRY_BITS);
pub(super) const HASH_BITS: u32 = u32::BITS - TAG_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LockWord {
    /// The hash is zero until one is asked for.
    Unlocked { hash: u32 },
    /// Held by the owner of this number. The object has no hash, and nobody waits for it.
    Thin { owner: u32, reentries: u32 },
    /// All is in the monitor at this address.
    Inflated(RecordAddress),
}

impl LockWord {
    /// The tag that is added to a monitor's address. No other has this bit.
    pub(crate) const INFLATED: u32 = 2;
    /// What entering a thin lock again adds to it.
    pub(crate) const ONE_REENTRY: u32 = 1 << TAG_BITS;
    /// All the bits of that count.
    pub(crate) const MOST_REENTRIES: u32 = MAX_THIN_REENTRIES * Self::ONE_REENTRY;

    #[inline]
    pub(super) fn of(object: Object) -> Self {
        object.with_raw(Self::at)
    }

    #[inline]
    pub(super) fn at(object: RawRef<'_>) -> Self {
        Self::from_bits(word(object).load(Ordering::Acquire))
    }

    #[inline]
    pub(super) fn from_bits(bits: u32) -> Self {
        let rest = bits >> TAG_BITS;
        match bits % (1 << TAG_BITS) {
            THIN => {
                Self::Thin { owner: rest >> REENTRY_BITS, reentries: rest & MAX_THIN_REENTRIES }
            }
            Self::INFLATED => {
                // SAFETY: a lock word with this tag has a monitor.
                Self::Inflated(unsafe { RecordAddress::from_bits(bits - Self::INFLATED) })
            }
            _ => Self::Unlocked { hash: rest },
        }
    }

    #[inline]
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Unlocked { hash } => hash << TAG_BITS,
            Self::Thin { owner, reentries } => {
                (owner << REENTRY_BITS | reentries) << TAG_BITS | THIN
            }
            Self::Inflated(monitor) => monitor.bits() + Self::INFLATED,
        }
    }

    /// Gives the object `new` if it still has this word.
    #[inline]
    pub(super) fn replace(self, object: Object, new: Self) -> bool {
        object.with_raw(|object| {
            word(object)
                .compare_exchange(self.bits(), new.bits(), Ordering::SeqCst, Ordering::Relaxed)
                .is_ok()
        })
    }

    #[inline]
    pub(super) fn store(self, object: RawRef<'_>) {
        word(object).store(self.bits(), Ordering::Release);
    }
}

#[inline]
fn word(object: RawRef<'_>) -> &AtomicU32 {
    // SAFETY: every object has the word.
    unsafe { object.address().atomic(offset_of!(ObjectHeader, lock) as u32) }
}
