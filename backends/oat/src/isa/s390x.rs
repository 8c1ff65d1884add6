//! IBM Z. The thread is in `r2`, and thunks overwrite `r1`.

use oatmill_model::layout::helper_entry;
use object::elf;

use super::{CALLEE, Description, displacement};
use crate::Form;

const BR_R1: [u8; 2] = [0x07, 0xf1];

pub(super) static DESCRIPTION: Description = Description {
    machine: elf::EM_S390,
    elf_flags: elf::FileFlags(0),
    padding: 0,
    slot_thunk: |code| {
        code.extend([0xc4, 0x1e, 0, 0, 0, 0]); // llgfrl %r1, state
        code.extend([0x50, 0x10, 0x20, CALLEE as u8]); // st %r1, callee(%r2)
        code.extend([0xe3, 0x10, 0x10, 0, 0, 0x16]); // llgf %r1, 0(%r1)
        code.extend(BR_R1);
    },
    slot_thunk_relocation: (2, Form::S390xRelative),
    helper_thunk: |code, helper| {
        let [.., high, low] = helper_entry(helper).to_be_bytes();
        code.extend([0xe3, 0x10, 0x20 | high, low, 0, 0x04]); // lg %r1, helper(%r2)
        code.extend(BR_R1);
    },
};

pub(super) fn patch_relative(code: &mut [u8], place: i64, target: i64) -> Option<()> {
    let field = code.first_chunk_mut()?;
    let target = target + i64::from(i32::from_be_bytes(*field));
    *field = displacement(target - (place - 2), 2, 32)?.to_be_bytes();
    Some(())
}
