//! The low 4 GiB, where everything that compiled code sees lies.

use std::ops::Range;

use oatmill_model::layout::{CARD_SHIFT, CARD_TABLE, OBJECT_ALIGNMENT};

pub(crate) const CARDS: Range<u32> = CARD_TABLE..CARD_TABLE + (1 << (32 - CARD_SHIFT));
pub(crate) const STUBS: Range<u32> = 0x0f00_0000..0x0f01_0000;
pub(crate) const IMAGES: Range<u32> = 0x1000_0000..0x3000_0000;
pub(crate) const RECORDS: Range<u32> = 0x3000_0000..0x3400_0000;
/// Above 2 GiB, so that a reference extended by its sign would be caught.
pub(crate) const HEAP: Range<u32> = 0x9000_0000..0x9400_0000;

/// An address within one of the ranges above, or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Address(pub(crate) u32);

impl Address {
    pub(crate) const NULL: Self = Self(0);

    pub(crate) fn plus(self, offset: impl TryInto<u32>) -> Self {
        Self(self.0 + offset.try_into().ok().expect("an offset has 32 bits"))
    }

    pub(crate) fn pointer<T>(self) -> *mut T {
        assert_ne!(self, Self::NULL);
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    pub(crate) fn get<T: Copy>(self, offset: impl TryInto<u32>) -> T {
        // SAFETY: only this module's mappings lie this low, so any other address faults. They hold
        // plain numbers, and Rust keeps no reference into them.
        unsafe { self.plus(offset).pointer::<T>().read_unaligned() }
    }

    pub(crate) fn set<T: Copy>(self, offset: impl TryInto<u32>, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.plus(offset).pointer::<T>().write_unaligned(value) }
    }

    pub(crate) fn fill(self, size: u32, byte: u8) {
        // SAFETY: as for `get`.
        unsafe { self.pointer::<u8>().write_bytes(byte, size as usize) }
    }

    pub(crate) fn copy_from(self, source: Self, size: u32) {
        // SAFETY: as for `get`. The two may overlap.
        unsafe { self.pointer::<u8>().copy_from(source.pointer(), size as usize) }
    }

    pub(crate) fn write(self, bytes: &[u8]) {
        // SAFETY: as for `get`.
        unsafe { self.pointer::<u8>().copy_from(bytes.as_ptr(), bytes.len()) }
    }
}

/// Zeroed memory that is handed out from the bottom up.
pub(crate) struct Region(Range<u32>);

impl Region {
    pub(crate) fn map(range: Range<u32>) -> Self {
        let start = Address(range.start).pointer();
        let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let flags = libc::MAP_PRIVATE
            | libc::MAP_ANONYMOUS
            | libc::MAP_FIXED_NOREPLACE
            | libc::MAP_NORESERVE;
        // SAFETY: the flags make it fail rather than replace a mapping.
        let mapped = unsafe { libc::mmap(start, range.len(), protection, flags, -1, 0) };
        assert_eq!(mapped, start, "cannot map {range:x?}");
        Self(range)
    }

    pub(crate) fn take(&mut self, size: u32) -> Address {
        let start = self.0.start;
        self.0.start += size.next_multiple_of(OBJECT_ALIGNMENT);
        assert!(self.0.start <= self.0.end, "the region is full");
        Address(start)
    }
}
