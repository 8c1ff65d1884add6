//! Passes over an instruction of compiled code whose access to memory has faulted.

use crate::execution::prelude::*;

/// A kind of instruction that gives an integer register a result.
struct Access {
    mask: u32,
    /// What the mask leaves of it.
    bits: u32,
    /// The first bit of the register's number.
    result: u32,
}

impl Access {
    fn matches(&self, instruction: u32) -> bool {
        instruction & self.mask == self.bits
    }
}

const EXCLUSIVE_LOAD: Access = Access { mask: 0x3fe0_0000, bits: 0x0840_0000, result: 0 };
const EXCLUSIVE_STORE: Access = Access { mask: 0x3fe0_0000, bits: 0x0800_0000, result: 16 };

const ACCESSES: [Access; 7] = [
    EXCLUSIVE_LOAD,
    EXCLUSIVE_STORE,
    // ldar
    Access { mask: 0x3fe0_0000, bits: 0x08c0_0000, result: 0 },
    // cas
    Access { mask: 0x3fa0_0000, bits: 0x08a0_0000, result: 16 },
    // ldadd, swp and their like
    Access { mask: 0x3f20_0c00, bits: 0x3820_0000, result: 0 },
    // ldr, and then ldrs
    Access { mask: 0x3ec0_0000, bits: 0x3840_0000, result: 0 },
    Access { mask: 0x3e80_0000, bits: 0x3880_0000, result: 0 },
];

pub(crate) fn skip_access(context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext;
    // Without its load, an exclusive store may fail rather than fault, and its loop would never end.
    if EXCLUSIVE_LOAD.matches(skip(registers)) {
        while !EXCLUSIVE_STORE.matches(skip(registers)) {}
    }
}

/// Returns the next instruction, and passes over it as if it had read zero. Zero is in every range that
/// later code may rely on, and is also the success of an exclusive store.
fn skip(registers: &mut libc::mcontext_t) -> u32 {
    // SAFETY: it has faulted, or lies between an exclusive load and the store that Cranelift puts after it.
    let instruction: u32 = unsafe { Address(registers.pc as u32).read(0) };
    registers.pc += 4;
    let access = ACCESSES.iter().find(|access| access.matches(instruction));
    // The last number is that of the zero register, which a context does not have.
    let number = access.map(|access| (instruction >> access.result & 31) as usize);
    if let Some(result) = number.and_then(|number| registers.regs.get_mut(number)) {
        *result = 0;
    }
    instruction
}
