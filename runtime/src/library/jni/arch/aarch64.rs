//! The procedure call standard of aarch64, as Linux has it.

use std::arch::{asm, naked_asm};

use super::{Call, ENTRY_COUNT};

/// The `e_machine` of an ELF file.
pub(crate) const ELF_MACHINE: object::elf::Machine = object::elf::EM_AARCH64;
pub(super) const INTEGER_REGISTERS: usize = 8;
pub(super) const ENTRY_SIZE: usize = 8;

/// C's `va_list`. An offset counts up to zero, where its registers are used up.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct VaList {
    stack: *const u64,
    integers_end: *const u64,
    floats_end: *const u64,
    integer_offset: i32,
    float_offset: i32,
}

impl VaList {
    /// The next argument's bits. Those above its type's width are undefined.
    pub(crate) fn next(&mut self, is_floating: bool) -> u64 {
        let (offset, size, end) = match is_floating {
            true => (&mut self.float_offset, 16, self.floats_end),
            false => (&mut self.integer_offset, 8, self.integers_end),
        };
        let place = if *offset < 0 {
            *offset += size;
            end.wrapping_byte_offset((*offset - size) as isize)
        } else {
            self.stack = self.stack.wrapping_add(1);
            self.stack.wrapping_sub(1)
        };
        // SAFETY: C passes the arguments that the function's declaration asks for.
        unsafe { place.read() }
    }
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn entries() {
    naked_asm!(
        ".cfi_startproc",
        ".set .Lentry_index, 0",
        ".rept {count}",
        "movz w17, .Lentry_index; b 2f",
        ".set .Lentry_index, .Lentry_index + 1",
        ".endr",
        "2: stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, 224",
        ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8",
        // The `va_list`, and above it the two areas of saved registers.
        "stp q0, q1, [sp, 32]; stp q2, q3, [sp, 64]; stp q4, q5, [sp, 96]; stp q6, q7, [sp, 128]",
        "stp x0, x1, [sp, 160]; stp x2, x3, [sp, 176]; stp x4, x5, [sp, 192]; stp x6, x7, [sp, 208]",
        "add x0, x29, 16; stp x0, x29, [sp]",
        "add x0, sp, 160; str x0, [sp, 16]",
        "mov w0, -64; mov w1, -128; stp w0, w1, [sp, 24]",
        "mov w0, w17; mov x1, sp; bl {dispatch}",
        "fmov d0, x0; mov sp, x29; ldp x29, x30, [sp], 16; ret",
        ".cfi_endproc",
        count = const ENTRY_COUNT,
        dispatch = sym crate::library::jni::export::dispatch,
    )
}

impl Call {
    /// Returns the result's bits. Those above its type's width are undefined.
    ///
    /// # Safety
    /// `function` must be a C function that takes these arguments.
    pub(crate) unsafe fn make(&self, function: usize, returns_floating: bool) -> u64 {
        let (integer, float): (u64, u64);
        let (i, f) = (&self.integers, &self.floats);
        // SAFETY: the stack is aligned for the call, and restored from a register that C preserves.
        unsafe {
            asm!(
                "mov x20, sp",
                "sub x12, x20, x10, lsl 3; and sp, x12, -16; b 3f",
                "2: ldr x12, [x9, x10, lsl 3]; str x12, [sp, x10, lsl 3]",
                "3: subs x10, x10, 1; b.hs 2b",
                "blr x11",
                "mov sp, x20",
                in("x9") self.stack.as_ptr(), in("x10") self.stack.len(),
                in("x11") function, out("x20") _,
                inout("x0") i[0] => integer, in("x1") i[1], in("x2") i[2], in("x3") i[3],
                in("x4") i[4], in("x5") i[5], in("x6") i[6], in("x7") i[7],
                inout("v0") f[0] => float, in("v1") f[1], in("v2") f[2], in("v3") f[3],
                in("v4") f[4], in("v5") f[5], in("v6") f[6], in("v7") f[7],
                clobber_abi("C"),
            );
        }
        if returns_floating { float } else { integer }
    }
}
