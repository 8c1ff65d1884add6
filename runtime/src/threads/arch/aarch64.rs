//! aarch64.

use std::arch::asm;

use super::{Recovery, Work, enter};

/// `FPCR` with rounding to nearest, and neither flushing nor traps.
pub(super) const STANDARD_FLOAT_CONTROL: u64 = 0;

#[inline]
pub(super) fn float_control() -> u64 {
    let register;
    // SAFETY: it only reads the register.
    unsafe { asm!("mrs {}, fpcr", out(reg) register, options(nostack, preserves_flags)) };
    register
}

pub(super) fn set_float_control(control: u64) {
    // SAFETY: the value is the one that Rust assumes, or is for the C code that had set it.
    unsafe { asm!("msr fpcr, {}", in(reg) control, options(nostack)) };
}

/// # Safety
/// See [`super::on_stack`].
pub(super) unsafe fn call_on_stack(top: usize, work: &mut Work<'_>) {
    // SAFETY: the stack pointer is restored from a register that C preserves.
    unsafe {
        asm!(
            "mov x20, sp; mov sp, x1",
            "bl {enter}",
            "mov sp, x20",
            enter = sym enter,
            in("x0") work, in("x1") top, out("x20") _,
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
    // SAFETY: each register that C preserves is either pushed or declared lost. To Rust, a call of
    // C loses every vector register.
    unsafe {
        asm!(
            "stp x19, x29, [sp, -16]!",
            "mov x9, sp; adr x10, 2f; stp x9, x10, [x1]",
            "bl {enter}",
            "2: ldp x19, x29, [sp], 16",
            enter = sym enter,
            in("x0") work, in("x1") recovery,
            out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
            out("x25") _, out("x26") _, out("x27") _, out("x28") _,
            clobber_abi("C"),
        );
    }
}

pub(super) fn resume(context: &mut libc::ucontext_t, [stack_pointer, pc]: Recovery) {
    (context.uc_mcontext.sp, context.uc_mcontext.pc) = (stack_pointer, pc);
}
