//! Leads the calls of a method's stored code to whatever its record has now.

use std::sync::atomic::{AtomicU32, Ordering};

use super::host;
use crate::execution::EXECUTION;
use crate::execution::code::image::patch;
use crate::execution::prelude::*;
use crate::ground::state;
use crate::memory::TRAMPOLINES;

const TRAMPOLINE_SIZE: u32 = 32;
/// The most that a diversion writes over.
pub(in crate::execution::code) const JUMP_SIZE: usize = 5;

state! {
    count: AtomicU32 = AtomicU32::new(0),
}

/// Writes a jump at `start`, to a trampoline that calls through the record. It does nothing if
/// there is no trampoline left, or none in reach.
///
/// # Safety
///
/// The world is stopped, and no frame will run the method's first five bytes.
pub(in crate::execution::code) unsafe fn divert(
    start: CodeAddress,
    record: RecordAddress,
) -> Option<()> {
    let count = &EXECUTION.code.machine.diversions.count;
    let place = Some(TRAMPOLINES.start + count.load(Ordering::Relaxed) * TRAMPOLINE_SIZE);
    let place =
        place.filter(|it| TRAMPOLINES.contains(it) && start.bits() - it < host::CALL_REACH)?;
    // SAFETY: nothing leads there yet.
    let write = || unsafe { Address(place).write_slice(&host::trampoline(record)) };
    patch(place..place + TRAMPOLINE_SIZE, write).ok()?;
    count.fetch_add(1, Ordering::Relaxed);
    let jump = host::jump(place.wrapping_sub(start.bits()).cast_signed());
    // SAFETY: the caller vouches for it.
    patch(start.bits()..start.bits() + size_of_val(&jump[..]) as u32, || unsafe {
        start.address().write_slice(&jump)
    })
    .ok()
}
