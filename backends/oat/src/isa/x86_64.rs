//! x86-64. The thread is in `r15`, and a slot thunk overwrites `rax`.

use oatmill_model::layout::helper_entry;
use object::elf;

use super::{CALLEE, Description, displacement, set_field};
use crate::Form;

pub(super) static DESCRIPTION: Description = Description {
    machine: elf::EM_X86_64,
    elf_flags: elf::FileFlags(0),
    padding: crate::x86::BREAKPOINT,
    slot_thunk: |code| {
        code.extend([0x8b, 0x05, 0, 0, 0, 0]); // mov eax, [rip + state]
        code.extend([0x41, 0x89, 0x47, CALLEE as u8]); // mov [r15 + callee], eax
        code.extend([0x8b, 0x00]); // mov eax, [rax]
        code.extend([0xff, 0xe0]); // jmp rax
    },
    slot_thunk_relocation: (2, Form::X86Relative),
    helper_thunk: |code, helper| {
        code.extend([0x41, 0xff, 0xa7]); // jmp [r15 + helper]
        code.extend(helper_entry(helper).to_le_bytes());
    },
};

pub(super) fn patch_relative(code: &mut [u8], place: i64, target: i64) -> Option<()> {
    set_field(code, 0, 32, displacement(target - (place + 4), 1, 32)?);
    Some(())
}
