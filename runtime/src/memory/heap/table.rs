//! Side tables that span the whole heap, of which only a small part is usually touched.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::{io, slice};

use memmap2::{MmapMut, MmapOptions, UncheckedAdvice};

/// # Safety
///
/// Any bits are a value.
pub(super) unsafe trait Entry {}

// SAFETY: it is a number.
unsafe impl Entry for AtomicU32 {}
// SAFETY: it is a number.
unsafe impl Entry for AtomicU64 {}

/// A slice that starts as zeros. Unlike a vector's, its untouched pages never cost anything.
pub(super) struct Table<T>(MmapMut, PhantomData<T>);

impl<T: Entry> Table<T> {
    pub(super) fn new(length: u64) -> io::Result<Self> {
        let size = length as usize * size_of::<T>();
        MmapOptions::new().len(size).no_reserve_swap().map_anon().map(|map| Self(map, PhantomData))
    }

    /// Makes it as it was when new.
    pub(super) fn clear(&mut self) {
        // SAFETY: nothing else refers to the pages, which turn to zeros.
        if unsafe { self.0.unchecked_advise(UncheckedAdvice::DontNeed) }.is_err() {
            // The program has locked its memory.
            self.0.fill(0);
        }
    }
}

impl<T: Entry> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is private, writable and aligned to a page, and any bits are a `T`.
        unsafe { slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / size_of::<T>()) }
    }
}
