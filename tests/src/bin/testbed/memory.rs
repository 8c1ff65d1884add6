//! The low 4 GiB, where everything that compiled code sees lies. Each region is the same part of one
//! file, so that a guest under qemu can map it too.

use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicBool, Ordering};

use oatmill_model::Isa;
use oatmill_model::layout::{CARD_SHIFT, CARD_TABLE, OBJECT_ALIGNMENT, REFERENCE_SHIFT};

pub(crate) const CARDS: Range<u32> = CARD_TABLE..CARD_TABLE + (1 << (32 - CARD_SHIFT));
/// It is left unmapped.
pub(crate) const STUBS: Range<u32> = 0x0f00_0000..0x0f01_0000;
pub(crate) const IMAGES: Range<u32> = 0x1000_0000..0x1400_0000;
pub(crate) const RECORDS: Range<u32> = 0x3000_0000..0x3400_0000;
pub(crate) const STACK: Range<u32> = 0x4000_0000..0x4010_0000;
/// The stack of the guest's signal handler.
pub(crate) const SIGNAL_STACK: Range<u32> = 0x5000_0000..0x5000_8000;
/// No region lies at an eighth of these addresses, so a word in memory shows whether it is a reference.
pub(crate) const HEAP: Range<u32> = 0xc000_0000..0xc400_0000;
pub(crate) const REGIONS: [Range<u32>; 6] = [CARDS, IMAGES, RECORDS, STACK, SIGNAL_STACK, HEAP];

/// Whether the target orders bytes the other way from the testbed.
static IS_SWAPPED: AtomicBool = AtomicBool::new(false);

/// A file in memory, which the guest inherits.
pub(crate) fn anonymous_file() -> File {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"testbed".as_ptr(), 0) };
    assert!(descriptor >= 0, "cannot make a file in memory");
    // SAFETY: nothing else owns the descriptor.
    unsafe { File::from_raw_fd(descriptor) }
}

/// Maps all the regions, and returns their file.
pub(crate) fn map(isa: Isa) -> File {
    IS_SWAPPED.store(isa.is_big_endian() != cfg!(target_endian = "big"), Ordering::Relaxed);
    let file = anonymous_file();
    file.set_len(HEAP.end.into()).unwrap();
    for range in REGIONS {
        let (start, offset) = (Address(range.start).pointer(), range.start.into());
        let execution = if range == IMAGES { libc::PROT_EXEC } else { 0 };
        let protection = libc::PROT_READ | libc::PROT_WRITE | execution;
        let flags = libc::MAP_SHARED | libc::MAP_FIXED_NOREPLACE;
        // SAFETY: the flags make it fail rather than replace a mapping.
        let mapped =
            unsafe { libc::mmap(start, range.len(), protection, flags, file.as_raw_fd(), offset) };
        assert_eq!(mapped, start, "cannot map {range:x?}");
    }
    file
}

/// So many low bytes of a number, as the target has them in memory.
pub(crate) fn in_target_order(value: u64, width: usize) -> Vec<u8> {
    let mut bytes = value.to_le_bytes()[..width].to_vec();
    if IS_SWAPPED.load(Ordering::Relaxed) != cfg!(target_endian = "big") {
        bytes.reverse();
    }
    bytes
}

/// A value of which all bits are valid, and whose bytes are ordered as a whole.
pub(crate) trait Number: Copy {
    /// As the target has it in memory.
    fn encoded(self) -> Self;

    fn decoded(self) -> Self {
        self.encoded()
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            fn encoded(self) -> Self {
                let is_swapped = IS_SWAPPED.load(Ordering::Relaxed);
                if is_swapped { Self::from_be_bytes(self.to_le_bytes()) } else { self }
            }
        }
    )*};
}
numbers!(u8, u16, i32, u32, u64, f64);

impl Number for Address {
    fn encoded(self) -> Self {
        Self(self.word().encoded())
    }

    fn decoded(self) -> Self {
        let word = self.0.decoded();
        let object = word.checked_mul(OBJECT_ALIGNMENT).filter(|it| HEAP.contains(it));
        Self(object.unwrap_or(word))
    }
}

/// An address within one of the ranges above, or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Address(pub(crate) u32);

impl From<Address> for u64 {
    fn from(address: Address) -> Self {
        address.0.into()
    }
}

impl Address {
    pub(crate) const NULL: Self = Self(0);

    /// What compiled code holds for it, which for an object is its reference.
    pub(crate) fn word(self) -> u32 {
        if HEAP.contains(&self.0) { self.0 >> REFERENCE_SHIFT } else { self.0 }
    }

    pub(crate) fn from_wide(address: u64) -> Self {
        Self(address.try_into().unwrap_or_else(|_| panic!("{address:#x} lies in no region")))
    }

    pub(crate) fn plus(self, offset: impl TryInto<u32>) -> Self {
        Self(self.0 + offset.try_into().ok().expect("an offset has 32 bits"))
    }

    pub(crate) fn minus(self, offset: u32) -> Self {
        Self(self.0 - offset)
    }

    pub(crate) fn pointer<T>(self) -> *mut T {
        assert_ne!(self, Self::NULL);
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    pub(crate) fn get<T: Number>(self, offset: impl TryInto<u32>) -> T {
        // SAFETY: only this module's mappings lie this low, so any other address faults. They hold
        // plain numbers, Rust keeps no reference into them, and the guest is stopped.
        unsafe { self.plus(offset).pointer::<T>().read_unaligned() }.decoded()
    }

    /// An address that is kept in 64 bits.
    pub(crate) fn wide(self, offset: impl TryInto<u32>) -> Self {
        Self::from_wide(self.get(offset))
    }

    pub(crate) fn set<T: Number>(self, offset: impl TryInto<u32>, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.plus(offset).pointer::<T>().write_unaligned(value.encoded()) }
    }

    pub(crate) fn fill(self, size: u32, byte: u8) {
        // SAFETY: as for `get`.
        unsafe { self.pointer::<u8>().write_bytes(byte, size as usize) }
    }

    pub(crate) fn copy_from(self, source: Self, size: u32) {
        // SAFETY: as for `get`. The two may overlap.
        unsafe { self.pointer::<u8>().copy_from(source.pointer(), size as usize) }
    }

    pub(crate) fn read(self, size: usize) -> Vec<u8> {
        // SAFETY: as for `get`.
        unsafe { std::slice::from_raw_parts(self.pointer(), size) }.to_vec()
    }

    pub(crate) fn write(self, bytes: &[u8]) {
        // SAFETY: as for `get`.
        unsafe { self.pointer::<u8>().copy_from(bytes.as_ptr(), bytes.len()) }
    }
}

/// Zeroed memory that is handed out from the bottom up.
pub(crate) struct Region(pub(crate) Range<u32>);

impl Region {
    pub(crate) fn take(&mut self, size: u32) -> Address {
        let start = self.0.start;
        self.0.start += size.next_multiple_of(OBJECT_ALIGNMENT);
        assert!(self.0.start <= self.0.end, "the region is full");
        Address(start)
    }
}
