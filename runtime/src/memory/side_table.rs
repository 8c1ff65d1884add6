//! The way from low memory, which holds no native pointer, to the runtime's own data.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

/// Its pages cost nothing until they are used.
const CAPACITY: usize = 1 << 22;

/// Numbers things, so that a record can name one in 32 bits. Reading takes no lock.
pub(crate) struct SideTable<T> {
    entries: [AtomicPtr<T>; CAPACITY],
    length: AtomicU32,
    /// The indexes below `length` that may be used again. Unlike an empty vector, an empty set is all
    /// zeros, which keeps a static table out of the executable.
    spare: Mutex<BTreeSet<u32>>,
}

impl<T: Sync + 'static> SideTable<T> {
    pub(crate) const fn new() -> Self {
        Self {
            entries: [const { AtomicPtr::new(ptr::null_mut()) }; CAPACITY],
            length: AtomicU32::new(0),
            spare: Mutex::new(BTreeSet::new()),
        }
    }

    /// The new entry's index, or `None` if the table is full.
    pub(crate) fn push(&self, value: &'static T) -> Option<u32> {
        let spare = self.spare.lock().unwrap().pop_first();
        let index = spare.unwrap_or_else(|| self.length.fetch_add(1, Ordering::Relaxed));
        self.fill(index, value).map(|()| index)
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&'static T> {
        // SAFETY: an entry is null, or a shared reference that is removed before it ends.
        unsafe { self.entries.get(index as usize)?.load(Ordering::Acquire).as_ref() }
    }

    pub(crate) fn len(&self) -> u32 {
        self.length.load(Ordering::Relaxed)
    }

    /// Removes the entries that fail a test.
    pub(crate) fn retain(&self, is_kept: impl Fn(&T) -> bool) {
        let mut spare = self.spare.lock().unwrap();
        for index in (0..self.len()).filter(|&it| self.get(it).is_some_and(|it| !is_kept(it))) {
            self.entries[index as usize].store(ptr::null_mut(), Ordering::Release);
            spare.insert(index);
        }
    }

    /// Keeps so many entries of an empty table for [`Self::fill`].
    pub(crate) fn set_aside(&self, count: u32) {
        self.length.store(count, Ordering::Relaxed);
    }

    pub(crate) fn fill(&self, index: u32, value: &'static T) -> Option<()> {
        self.entries.get(index as usize)?.store(ptr::from_ref(value).cast_mut(), Ordering::Release);
        Some(())
    }
}
