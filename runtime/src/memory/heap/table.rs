//! Side tables that span the whole heap, of which only a small part is usually touched.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{io, slice};

use memmap2::{MmapMut, MmapOptions, UncheckedAdvice};

use crate::memory::Plain;

/// A slice that starts as zeros. Unlike a vector's, its untouched pages never cost anything.
pub(super) struct Table<T>(MmapMut, PhantomData<T>);

impl<T: Plain> Table<T> {
    pub(super) fn new(length: usize) -> io::Result<Self> {
        let map = MmapOptions::new().len(length * size_of::<T>()).no_reserve_swap().map_anon();
        map.map(|map| Self(map, PhantomData))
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

impl<T: Plain> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is private and aligned to a page, and any bits are a `T`.
        unsafe { slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / size_of::<T>()) }
    }
}

impl<T: Plain> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let length = self.len();
        // SAFETY: as for `deref`.
        unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), length) }
    }
}
