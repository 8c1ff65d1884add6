//! The low 4 GiB, which holds all that compiled code can see.

use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicU32, AtomicU64};

use oatmill_model::layout::{CARD_DIRTY, CARD_SHIFT, CARD_TABLE};
use rustix::fs::{MemfdFlags, ftruncate, memfd_create};
use serde::{Deserialize, Serialize};

use crate::ground::limits;

/// The largest that the host may have.
pub(crate) const PAGE_SIZE: u32 = if cfg!(target_arch = "aarch64") { 64 << 10 } else { 4 << 10 };

pub(crate) const CARDS: Range<u32> = CARD_TABLE..CARD_TABLE + (1 << (32 - CARD_SHIFT));
pub(crate) const STUBS: Range<u32> = 0x0200_0000..0x0201_0000;
pub(crate) const TRAMPOLINES: Range<u32> = STUBS.end..0x0204_0000;
pub(crate) const FOREIGN_STUBS: Range<u32> = TRAMPOLINES.end..JIT_SLOTS.start;
pub(crate) const JIT_SLOTS: Range<u32> = 0x0300_0000..0x0400_0000;
pub(crate) const JIT_CODE: Range<u32> = 0x0400_0000..0x0400_0000 + limits::MAX_JIT_CODE;
pub(crate) const IMAGES: Range<u32> = 0x0800_0000..0x2000_0000;
pub(crate) const RECORDS: Range<u32> = 0x2000_0000..0x3000_0000;
pub(crate) const HEAP: Range<u32> = 0x3000_0000..0xffff_0000;

/// A place in the low 4 GiB, or null. Like a raw pointer it proves nothing, so outside this floor
/// it takes `unsafe` to read or write there.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[repr(transparent)]
pub(crate) struct Address(pub(crate) u32);

/// A number.
///
/// # Safety
///
/// Any bits are a value, and no value proves anything.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty),*) => { $(
        // SAFETY: it is a number.
        unsafe impl Plain for $ty {}
    )* };
}
plain!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, Address);

impl Address {
    pub(crate) const NULL: Self = Self(0);

    pub(crate) fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline]
    pub(crate) fn plus(self, offset: u32) -> Self {
        Self(self.0.wrapping_add(offset))
    }

    #[inline]
    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    #[inline]
    pub(super) fn card(self) -> Self {
        Self(CARD_TABLE + (self.0 >> CARD_SHIFT))
    }

    #[inline]
    pub(crate) fn mark_card(self) {
        self.card().set(0, CARD_DIRTY);
    }
}

/// The collector's own accesses. It knows what lies where, so the floor as a whole vouches for them.
impl Address {
    #[inline]
    pub(super) fn get<T: Plain>(self, offset: u32) -> T {
        // SAFETY: see above.
        unsafe { self.read(offset) }
    }

    #[inline]
    pub(super) fn set<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: see above.
        unsafe { self.write(offset, value) }
    }

    /// Stores a reference, with the write barrier.
    #[inline]
    pub(super) fn set_ref(self, offset: u32, value: Self) {
        self.set(offset, value);
        self.plus(offset).mark_card();
    }

    pub(super) fn fill(self, size: u32, byte: u8) {
        // SAFETY: see above.
        unsafe { self.pointer::<u8>().write_bytes(byte, size as usize) }
    }
}

/// # Safety
///
/// For each of these, the place holds values of the type and may be given those that are stored. If
/// it lies in an object, no safepoint has come since its address was taken.
#[expect(unsafe_op_in_unsafe_fn, reason = "each is one access, under the block's contract")]
impl Address {
    /// It is volatile, since Java code may race on the place.
    #[inline]
    pub(crate) unsafe fn read<T: Copy>(self, offset: u32) -> T {
        self.plus(offset).pointer::<T>().read_volatile()
    }

    #[inline]
    pub(crate) unsafe fn write<T: Copy>(self, offset: u32, value: T) {
        self.plus(offset).pointer::<T>().write_volatile(value)
    }

    #[inline]
    pub(crate) unsafe fn atomic<'a>(self, offset: u32) -> &'a AtomicU32 {
        AtomicU32::from_ptr(self.plus(offset).pointer())
    }

    #[inline]
    pub(crate) unsafe fn wide_atomic<'a>(self, offset: u32) -> &'a AtomicU64 {
        AtomicU64::from_ptr(self.plus(offset).pointer())
    }

    /// The two may overlap. There is no write barrier.
    pub(crate) unsafe fn copy_from(self, source: Self, size: u32) {
        self.pointer::<u8>().copy_from(source.pointer(), size as usize)
    }

    pub(crate) unsafe fn read_slice<T: Plain>(self, count: u32) -> Vec<T> {
        std::slice::from_raw_parts(self.pointer(), count as usize).to_vec()
    }

    pub(crate) unsafe fn write_slice<T: Plain>(self, values: &[T]) {
        self.pointer::<T>().copy_from(values.as_ptr(), values.len())
    }
}

macro_rules! typed_addresses {
    ($($(#[$doc:meta])* struct $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize)]
        #[repr(transparent)]
        pub(crate) struct $name(pub(super) Address);

        impl $name {
            /// # Safety
            ///
            /// The number is the address of such a thing.
            #[inline]
            pub(crate) const unsafe fn from_bits(bits: u32) -> Self {
                Self(Address(bits))
            }

            #[inline]
            pub(crate) fn bits(self) -> u32 {
                self.0.0
            }

            #[inline]
            pub(crate) fn address(self) -> Address {
                self.0
            }
        }
    )*};
}

typed_addresses! {
    /// Where a record lies, such as a class's or a method's, or null. A record never moves.
    struct RecordAddress;
    /// Machine code that may be jumped to: a method's entry, a handler or a stub.
    struct CodeAddress;
}

impl RecordAddress {
    pub(crate) const NULL: Self = Self(Address::NULL);

    pub(crate) fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// Whether its group [is dying](super::Group::is_dying).
    pub(crate) fn is_dying(self) -> bool {
        self.0.is_dying()
    }
}

/// Maps zeros over a range that must still be free. Pages cost nothing until they are touched.
pub(crate) fn reserve(range: Range<u32>) -> io::Result<()> {
    let start = Address(range.start).pointer();
    let flags =
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: the flags make it fail rather than replace a mapping.
    let mapped =
        unsafe { libc::mmap(start, range.len(), libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if mapped == start { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Puts a private view of a part of a file in the place of a range.
///
/// # Safety
///
/// The range is reserved and unused.
pub(crate) unsafe fn map_over(
    range: Range<u32>,
    protection: i32,
    file: impl AsFd,
    offset: u64,
) -> io::Result<()> {
    let (start, flags) = (Address(range.start).pointer(), libc::MAP_PRIVATE | libc::MAP_FIXED);
    let (descriptor, offset) = (file.as_fd().as_raw_fd(), offset.cast_signed());
    // SAFETY: the caller vouches for what is replaced.
    let mapped = unsafe { libc::mmap(start, range.len(), protection, flags, descriptor, offset) };
    if mapped == start { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Maps zeros that can be run over a range that must still be free, and returns a second view of
/// them that can be written, and whether the processor is an emulator.
pub(crate) fn map_twice(range: Range<u32>) -> io::Result<(&'static mut [u8], bool)> {
    reserve(range.clone())?;
    let (start, size) = (Address(range.start).pointer::<libc::c_void>(), range.len());
    let map = |flags, descriptor| {
        let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, flags | libc::MAP_SHARED);
        let place = if flags & libc::MAP_FIXED == 0 { std::ptr::null_mut() } else { start };
        // SAFETY: the mapping is new, or replaces only what was reserved above.
        let mapped = unsafe { libc::mmap(place, size, protection, flags, descriptor, 0) };
        if mapped == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(mapped) }
    };
    // perf names code only in anonymous memory, which an `mremap` of no bytes maps a second time.
    // An emulator refuses that.
    let mut writable = map(libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1)?;
    // SAFETY: as above, and the first view is not used once it is unmapped.
    unsafe {
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        let is_emulated = libc::mremap(writable, 0, size, flags, start) != start;
        if is_emulated {
            libc::munmap(writable, size);
            let file = memfd_create("oatmill-jit", MemfdFlags::CLOEXEC)?;
            ftruncate(&file, size as u64)?;
            map(libc::MAP_FIXED, file.as_raw_fd())?;
            writable = map(0, file.as_raw_fd())?;
        }
        match libc::mprotect(start, size, libc::PROT_READ | libc::PROT_EXEC) {
            0 => Ok((std::slice::from_raw_parts_mut(writable.cast(), size), is_emulated)),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// Has `malloc` reserve its arenas in one step. By default it extends a thread's arena a page at a
/// time, with a system call for each, and classes are loaded by threads other than the first.
pub(crate) fn tune_malloc() {
    const ARENA_SIZE: i32 = 64 << 20;
    let step = if limits::ADDRESS_SPACE.is_some() { ARENA_SIZE / 4 } else { ARENA_SIZE };
    // SAFETY: it only sets a number.
    unsafe { libc::mallopt(libc::M_TOP_PAD, step) };
    // By default there are eight arenas for each processor.
    if let Some(gibs) = limits::ADDRESS_SPACE.map(|limit| limit >> 30) {
        // SAFETY: as above.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, gibs.clamp(1, 64) as i32) };
    }
}
