//! RISC-V. The thread is in `a0`, and thunks overwrite `t6`.

use oatmill_model::layout::helper_entry;
use object::elf;

use super::{CALLEE, Description, append_words, displacement, set_field};
use crate::Form;

const SCRATCH: u32 = 31;
const THREAD: u32 = 10;

const AUIPC: u32 = 0x17 | SCRATCH << 7;
const JR: u32 = 0x67 | SCRATCH << 15;
const LWU: u32 = 0x6003;
const LD: u32 = 0x3003;
const SW: u32 = 0x2023;

pub(super) static DESCRIPTION: Description = Description {
    machine: elf::EM_RISCV,
    elf_flags: elf::FileFlags(elf::EF_RISCV_RVC.0 | elf::EF_RISCV_FLOAT_ABI_DOUBLE.0),
    padding: 0,
    slot_thunk: |code| {
        let follow = load(LWU, SCRATCH, 0);
        append_words(code, &[AUIPC, follow, store(SW, THREAD, CALLEE), follow, JR]);
    },
    slot_thunk_relocation: (0, Form::RiscvPair),
    helper_thunk: |code, helper| append_words(code, &[load(LD, THREAD, helper_entry(helper)), JR]),
};

fn load(opcode: u32, base: u32, offset: u32) -> u32 {
    opcode | offset << 20 | base << 15 | SCRATCH << 7
}

fn store(opcode: u32, base: u32, offset: u32) -> u32 {
    opcode | (offset >> 5) << 25 | SCRATCH << 20 | base << 15 | (offset & 31) << 7
}

pub(super) fn patch_pair(code: &mut [u8], place: i64, target: i64) -> Option<()> {
    // The low part is signed, so the high part rounds to nearest.
    let distance = target - place;
    set_field(code, 12, 20, displacement((distance + 0x800) >> 12, 1, 20)?);
    set_field(&mut code[4..], 20, 12, distance as u32);
    Some(())
}
