//! Where all lies that compiled code can see: records and code in the low 4 GiB, and then the heap.

use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd};
use std::ptr::with_exposed_provenance_mut;

use oatmill_model::layout::{CARD_SHIFT, CARD_TABLE, REFERENCE_REACH};
use rustix::fs::{MemfdFlags, ftruncate, memfd_create};

use super::Address;
use crate::ground::limits::{self, MAX_JIT_CODE};

/// The largest that the host may have.
pub(crate) const PAGE_SIZE: u32 = if cfg!(target_arch = "aarch64") { 64 << 10 } else { 4 << 10 };

pub(crate) const JIT_SLOTS: Range<u32> = 0x0600_0000..0x0800_0000;
pub(crate) const FOREIGN_STUBS: Range<u32> = JIT_SLOTS.end..0x08fc_0000;
pub(crate) const JIT_CODE: Range<u32> = STUBS.start - MAX_JIT_CODE..STUBS.start;
pub(crate) const STUBS: Range<u32> = 0x17fc_0000..0x17fd_0000;
pub(crate) const TRAMPOLINES: Range<u32> = STUBS.end..IMAGES.start;
pub(crate) const IMAGES: Range<u32> = 0x1800_0000..RECORDS.start;
pub(crate) const RECORDS: Range<u32> = 0x3800_0000..0x6000_0000;
pub(crate) const HEAP: Range<u64> = RECORDS.end as u64..REFERENCE_REACH;

const _: () = assert!(CARD_TABLE + (HEAP.end >> CARD_SHIFT) as u32 <= JIT_SLOTS.start);
const _: () = assert!(FOREIGN_STUBS.end <= JIT_CODE.start);

/// Maps zeros over a range that must still be free. Pages cost nothing until they are touched.
pub(crate) fn reserve(range: Range<impl Into<u64>>) -> io::Result<()> {
    let [start, end] = [range.start, range.end].map(|it| it.into() as usize);
    let (start, size) = (with_exposed_provenance_mut(start), end - start);
    let flags =
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: the flags make it fail rather than replace a mapping.
    let mapped =
        unsafe { libc::mmap(start, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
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
