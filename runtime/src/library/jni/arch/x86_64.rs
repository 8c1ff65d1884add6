//! The System V calling convention of x86_64.

use std::arch::{asm, naked_asm};

use super::{Call, ENTRY_COUNT, FLOAT_REGISTERS};

/// The `e_machine` of an ELF file.
pub(crate) const ELF_MACHINE: object::elf::Machine = object::elf::EM_X86_64;
pub(super) const INTEGER_REGISTERS: usize = 6;
pub(super) const ENTRY_SIZE: usize = 10;

/// C's `va_list`.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u64,
}

impl VaList {
    const INTEGERS_END: u32 = INTEGER_REGISTERS as u32 * 8;
    const FLOATS_END: u32 = Self::INTEGERS_END + FLOAT_REGISTERS as u32 * 16;

    /// The next argument's bits. Those above its type's width are undefined.
    pub(crate) fn next(&mut self, is_floating: bool) -> u64 {
        let (offset, size, end) = match is_floating {
            true => (&mut self.float_offset, 16, Self::FLOATS_END),
            false => (&mut self.integer_offset, 8, Self::INTEGERS_END),
        };
        let place = if *offset < end {
            *offset += size;
            self.registers.wrapping_byte_add((*offset - size) as usize)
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
        // `mov eax, index; jmp 2f`, spelled out so that all have one size.
        ".set .Lentry_index, 0",
        ".rept {count}",
        ".byte 0xb8; .long .Lentry_index; .byte 0xe9; .long 2f - . - 4",
        ".set .Lentry_index, .Lentry_index + 1",
        ".endr",
        "2: push rbp; mov rbp, rsp; sub rsp, 208",
        ".cfi_def_cfa rbp, 16; .cfi_offset rbp, -16",
        // The register save area, and above it the `va_list`.
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
        r".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movaps [rsp + 48 + 16 * \n], xmm\n; .endr",
        "lea rsi, [rsp + 176]",
        "mov dword ptr [rsi], 0; mov dword ptr [rsi + 4], 48",
        "lea rcx, [rbp + 16]; mov [rsi + 8], rcx; mov [rsi + 16], rsp",
        "mov edi, eax; call {dispatch}",
        "movq xmm0, rax; leave; ret",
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
                "mov r12, rsp",
                "test r10, 1; jz 3f; push rax; jmp 3f",
                "2: push qword ptr [rax + 8 * r10]",
                "3: sub r10, 1; jnc 2b",
                "call r11",
                "mov rsp, r12",
                inout("rax") self.stack.as_ptr() => integer,
                in("r10") self.stack.len(), in("r11") function, out("r12") _,
                in("rdi") i[0], in("rsi") i[1], in("rdx") i[2],
                in("rcx") i[3], in("r8") i[4], in("r9") i[5],
                inout("xmm0") f[0] => float, in("xmm1") f[1], in("xmm2") f[2], in("xmm3") f[3],
                in("xmm4") f[4], in("xmm5") f[5], in("xmm6") f[6], in("xmm7") f[7],
                clobber_abi("C"),
            );
        }
        if returns_floating { float } else { integer }
    }
}
