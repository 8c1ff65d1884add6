//! Passes over an instruction of compiled code whose access to memory has faulted.

use crate::execution::prelude::*;

/// The instructions that give an integer register a result: a mask, what it leaves of them, and the
/// first bit of that register's number. Zero is in every range that later code may rely on, and is
/// also the success that the loop around an exclusive store waits for.
const RESULTS: [(u32, u32, u32); 6] = [
    // ldxr and ldar
    (0x3f60_0000, 0x0840_0000, 0),
    // stxr
    (0x3fe0_0000, 0x0800_0000, 16),
    // cas
    (0x3fa0_0000, 0x08a0_0000, 16),
    // ldadd, swp and their like
    (0x3f20_0c00, 0x3820_0000, 0),
    // ldr, and then ldrs
    (0x3ec0_0000, 0x3840_0000, 0),
    (0x3e80_0000, 0x3880_0000, 0),
];

pub(crate) fn skip_access(context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext;
    // SAFETY: the thread has faulted on that instruction.
    let instruction: u32 = unsafe { Address(registers.pc as u32).read(0) };
    registers.pc += 4;
    let row = RESULTS.iter().find(|&&(mask, bits, _)| instruction & mask == bits);
    // The last number is that of the zero register, which a context does not have.
    let number = row.map(|&(.., first)| (instruction >> first & 31) as usize);
    if let Some(result) = number.and_then(|number| registers.regs.get_mut(number)) {
        *result = 0;
    }
}
