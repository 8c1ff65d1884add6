//! Who holds a lock. A virtual thread has another number in lock words than its carrier, and takes
//! that with it if it is unmounted while it holds any.

use std::sync::atomic::Ordering::Relaxed;

use super::lock_word::{LockWord, MAX_OWNER};
use crate::threads::THREADS;
use crate::threads::prelude::*;

/// So many numbers are left for threads of the system and the virtual ones that they carry.
const RESERVED: u32 = 1 << 18;

/// A holder of locks that is not running.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) number: u32,
    held_locks: u32,
}

impl Owner {
    pub(crate) fn holds_any(self) -> bool {
        self.held_locks != 0
    }
}

impl Thread {
    /// The number under which it takes locks just now.
    #[inline]
    pub(crate) fn owner(&self) -> u32 {
        match LockWord::from_bits(self.lock_id().load(Relaxed)) {
            LockWord::Thin { owner, .. } => owner,
            _ => unreachable!("a lock id is a thin lock"),
        }
    }

    /// Has it take locks for another owner, and returns the last.
    #[inline]
    pub(crate) fn switch_owner(&self, Owner { number, held_locks }: Owner) -> Owner {
        let last = Owner { number: self.owner(), held_locks: self.held_locks.replace(held_locks) };
        self.lock_id().store(LockWord::Thin { owner: number, reentries: 0 }.bits(), Relaxed);
        last
    }

    /// One that holds nothing.
    #[inline]
    pub(crate) fn new_owner(&self) -> Owner {
        let spare = Some(self.spare_owner.take()).filter(|&number| number != 0);
        Owner { number: spare.unwrap_or_else(|| THREADS.alarm.alarms.claim()), held_locks: 0 }
    }

    /// Takes back one that holds nothing, and awaits nothing.
    #[inline]
    pub(crate) fn retire_owner(&self, owner: Owner) {
        match self.spare_owner.replace(owner.number) {
            0 => {}
            number => THREADS.alarm.alarms.release(number),
        }
    }

    /// Whether the present owner could leave with its number, and its locks.
    pub(crate) fn can_part_with_owner(&self) -> bool {
        self.owner() <= MAX_OWNER - RESERVED
            && self.unscoped_locks.borrow().is_empty()
            && !self.orders.are_pending.get()
    }
}
