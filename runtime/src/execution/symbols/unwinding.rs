//! How a debugger unwinds compiled frames, as DWARF's call frame instructions.

use std::ops::Range;

pub(super) use host::MACHINE;

use crate::execution::prelude::*;

/// Only an entry check comes before a prologue.
const PROLOGUE_REACH: u32 = 48;

const ADVANCE: u8 = 0x40;
const SAVED_AT: u8 = 0x80;
const FRAME_BASE: u8 = 0x0c;

/// The registers go by DWARF's numbers.
#[cfg(target_arch = "x86_64")]
mod host {
    use super::{FRAME_BASE, SAVED_AT};

    pub(crate) const MACHINE: object::elf::Machine = object::elf::EM_X86_64;
    /// `push rbp` and `mov rbp, rsp`.
    pub(super) const PROLOGUE: [&[u8]; 2] = [&[0x55], &[0x48, 0x89, 0xe5]];
    pub(super) const FRAME_POINTER: u8 = 6;
    pub(super) const STACK_POINTER: u8 = 7;
    pub(super) const RETURN_ADDRESS: u8 = 16;
    pub(super) const ON_ENTRY: &[u8] =
        &[FRAME_BASE, STACK_POINTER, 8, SAVED_AT | RETURN_ADDRESS, 1];
}

#[cfg(target_arch = "aarch64")]
mod host {
    use super::FRAME_BASE;

    pub(crate) const MACHINE: object::elf::Machine = object::elf::EM_AARCH64;
    /// `stp x29, x30, [sp, -16]!` and `mov x29, sp`.
    pub(super) const PROLOGUE: [&[u8]; 2] = [&[0xfd, 0x7b, 0xbf, 0xa9], &[0xfd, 0x03, 0x00, 0x91]];
    pub(super) const FRAME_POINTER: u8 = 29;
    pub(super) const STACK_POINTER: u8 = 31;
    pub(super) const RETURN_ADDRESS: u8 = 30;
    pub(super) const ON_ENTRY: &[u8] = &[FRAME_BASE, STACK_POINTER, 0];
}

/// The offset of the prologue of code that is in place.
pub(super) fn find_prologue(code: &Range<u32>) -> Option<u8> {
    // SAFETY: code may be read.
    let start: Vec<u8> =
        unsafe { Address(code.start).read_slice(PROLOGUE_REACH.min(code.end - code.start)) };
    let prologue = host::PROLOGUE.concat();
    start.windows(prologue.len()).position(|bytes| bytes == prologue).map(|offset| offset as u8)
}

/// A `.debug_frame` for stretches of code, and the offset of the prologue of each that has one.
pub(super) fn frames(functions: impl IntoIterator<Item = (Range<u32>, Option<u8>)>) -> Vec<u8> {
    let mut section = Vec::new();
    let mut add_entry = |parts: &[&[u8]]| {
        let entry = parts.concat();
        let end = (section.len() + size_of::<u32>() + entry.len()).next_multiple_of(8);
        section.extend(((end - section.len() - size_of::<u32>()) as u32).to_le_bytes());
        section.extend(entry);
        section.resize(end, 0);
    };
    // Version 1, no augmentation, code in bytes, and saved registers in steps of -8.
    let common = [1, 0, 1, 0x78, host::RETURN_ADDRESS];
    add_entry(&[&u32::MAX.to_le_bytes(), &common, host::ON_ENTRY]);
    for (code, prologue) in functions {
        let [start, size] = [code.start.into(), code.len() as u64].map(u64::to_le_bytes);
        let rules = prologue.map(making_frame).unwrap_or_default();
        add_entry(&[&0_u32.to_le_bytes(), &start, &size, &rules]);
    }
    section
}

fn making_frame(prologue: u8) -> Vec<u8> {
    let [push, chain] = host::PROLOGUE.map(|instruction| instruction.len() as u8);
    [
        [ADVANCE | (prologue + push), FRAME_BASE, host::STACK_POINTER, 16],
        [SAVED_AT | host::FRAME_POINTER, 2, SAVED_AT | host::RETURN_ADDRESS, 1],
        [ADVANCE | chain, FRAME_BASE, host::FRAME_POINTER, 16],
    ]
    .concat()
}
