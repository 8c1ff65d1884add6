//! x86_64.

use std::arch::asm;

use super::{Recovery, Work, enter};

/// `MXCSR` with every exception masked.
pub(super) const STANDARD_FLOAT_CONTROL: u32 = 0x1f80;
/// The bits of `MXCSR` that only tell what has happened.
const FLOAT_STATUS: u32 = 0x3f;

#[inline]
pub(super) fn float_control() -> u32 {
    let mut register = 0_u32;
    // SAFETY: it writes only that word.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut register, options(nostack, preserves_flags)) };
    register & !FLOAT_STATUS
}

pub(super) fn set_float_control(control: u32) {
    // SAFETY: the value is the one that Rust assumes, or is for the C code that had set it.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const control, options(nostack)) };
}

/// # Safety
/// See [`super::on_stack`].
pub(super) unsafe fn call_on_stack(top: usize, work: &mut Work<'_>) {
    // SAFETY: the stack pointer is restored from a register that C preserves.
    unsafe {
        asm!(
            "mov r12, rsp; mov rsp, rsi",
            "call {enter}",
            "mov rsp, r12",
            enter = sym enter,
            in("rdi") work, in("rsi") top, out("r12") _,
            clobber_abi("C"),
        );
    }
}

/// Fills `recovery`, and then makes a call after which no register but the stack pointer matters.
///
/// # Safety
/// `recovery` may be written.
#[inline]
pub(super) unsafe fn call_recoverably(recovery: *mut Recovery, work: &mut Work<'_>) {
    // SAFETY: each register that C preserves is either pushed or declared lost.
    unsafe {
        asm!(
            "push rbx; push rbp",
            "lea rax, [rip + 2f]; mov [rsi], rsp; mov [rsi + 8], rax",
            "call {enter}",
            "2: pop rbp; pop rbx",
            enter = sym enter,
            in("rdi") work, in("rsi") recovery,
            out("r12") _, out("r13") _, out("r14") _, out("r15") _,
            clobber_abi("C"),
        );
    }
}

pub(super) fn resume(context: &mut libc::ucontext_t, [stack_pointer, pc]: Recovery) {
    let registers = &mut context.uc_mcontext.gregs;
    registers[libc::REG_RSP as usize] = stack_pointer.cast_signed();
    registers[libc::REG_RIP as usize] = pc.cast_signed();
}
