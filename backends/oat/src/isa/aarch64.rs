//! AArch64. The thread is in `x21`. Thunks overwrite `x16`.

use oatmill_model::layout::helper_entry;
use object::elf;

use super::{CALLEE, Description, append_words, displacement, set_field};
use crate::Form;

const SCRATCH: u32 = 16;
const THREAD: u32 = 21;

const ADRP: u32 = 0x9000_0000 | SCRATCH;
const ADD: u32 = 0x9100_0000 | SCRATCH << 5 | SCRATCH;
const BR: u32 = 0xd61f_0000 | SCRATCH << 5;
const LDR_W: u32 = 0xb940_0000;
const STR_W: u32 = 0xb900_0000;
const LDR_X: u32 = 0xf940_0000;

const PAGE_BITS: u32 = 12;

pub(super) static DESCRIPTION: Description = Description {
    machine: elf::EM_AARCH64,
    elf_flags: elf::FileFlags(0),
    padding: 0,
    slot_thunk: |code| {
        let load = access(LDR_W, SCRATCH, 0);
        append_words(code, &[ADRP, ADD, load, access(STR_W, THREAD, CALLEE), load, BR]);
    },
    slot_thunk_relocation: (0, Form::Aarch64PagePair),
    helper_thunk: |code, helper| {
        append_words(code, &[access(LDR_X, THREAD, helper_entry(helper)), BR]);
    },
};

/// Loads or stores the scratch register. An opcode's top two bits give the scale of its offset.
fn access(opcode: u32, base: u32, offset: u32) -> u32 {
    opcode | (offset >> (opcode >> 30)) << 10 | base << 5 | SCRATCH
}

pub(super) fn patch_branch(code: &mut [u8], place: i64, target: i64) -> Option<()> {
    set_field(code, 0, 26, displacement(target - place, 4, 26)?);
    Some(())
}

pub(super) fn patch_page_pair(code: &mut [u8], place: i64, target: i64) -> Option<()> {
    let pages = displacement((target >> PAGE_BITS) - (place >> PAGE_BITS), 1, 21)?;
    set_field(code, 29, 2, pages);
    set_field(code, 5, 19, pages >> 2);
    set_field(&mut code[4..], 10, PAGE_BITS, target as u32);
    Some(())
}
