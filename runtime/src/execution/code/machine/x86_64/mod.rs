//! x86_64. The thread is in `r15`.

pub(super) mod accesses;
pub(super) mod fast_paths;
mod locks;

use std::arch::naked_asm;
use std::io;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::{Ordering, fence};

use oatmill_model::Convention;
use oatmill_model::layout::ThreadRecord;
use oatmill_oat::SiteKind;

use super::arguments::{INTEGER_ARGS, Outgoing, Service, stack_words};
use super::stack_word;
use super::stubs::{Routine, Stub};
use crate::execution::code;
use crate::execution::code::frames::Stop;
use crate::execution::code::serve::{Entry, Exit};
use crate::execution::code::withdrawal::Trap;
use crate::execution::prelude::*;

/// How far a relative call goes.
pub(in crate::execution::code) const CALL_REACH: u32 = 1 << 31;
/// What [`call_in`] keeps below its frame pointer.
pub(super) const CALL_IN_FRAME: u32 = 48;

pub(super) fn start() -> io::Result<()> {
    Ok(())
}

/// Shows what has been written so far to any thread that sees a later store, even by a plain load.
#[inline]
pub(crate) fn publish() {
    fence(Ordering::Release);
}

/// Like [`publish`], where instructions have been written too.
pub(crate) fn publish_code(_: Range<u32>) {
    publish();
}

/// The instruction, the stack pointer and the frame pointer at which a signal has come.
pub(in crate::execution::code) fn interrupted_at(context: &libc::ucontext_t) -> [u64; 3] {
    let registers = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP];
    registers.map(|register| context.uc_mcontext.gregs[register as usize].cast_unsigned())
}

/// Has the instruction at which a signal has come call a stub, with itself as the return address.
pub(in crate::execution::code) fn feign_call(context: &mut libc::ucontext_t, stub: CodeAddress) {
    let [pc, stack_pointer, _] = interrupted_at(context);
    // SAFETY: compiled code keeps nothing below its stack pointer, and the kernel leaves a gap there.
    unsafe { stack_word(stack_pointer - 8).write(pc) };
    let registers = &mut context.uc_mcontext.gregs;
    registers[libc::REG_RSP as usize] -= 8;
    registers[libc::REG_RIP as usize] = stub.bits().into();
}

/// Has it jump there instead.
pub(in crate::execution::code) fn feign_jump(context: &mut libc::ucontext_t, stub: CodeAddress) {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] = stub.bits().into();
}

/// Opcodes of one byte that 64-bit code lacks, so that a trap fits wherever an instruction starts.
pub(in crate::execution::code) fn trap(trap: Trap) -> &'static [u8] {
    match trap {
        Trap::Entry => &[0x06],
        Trap::Return => &[0x07],
    }
}

/// Goes so many bytes from its own start.
pub(super) fn jump(distance: i32) -> Vec<u8> {
    [&[0xe9], &(distance - 5).to_le_bytes()[..]].concat()
}

/// Goes on as a call through this method's record does.
pub(super) fn trampoline(record: RecordAddress) -> Vec<u8> {
    const CALLEE: u8 = offset_of!(ThreadRecord, callee) as u8;
    // mov eax, record; mov [r15 + callee], eax; mov eax, [rax]; jmp rax
    let rest = [0x41, 0x89, 0x47, CALLEE, 0x8b, 0x00, 0xff, 0xe0];
    [&[0xb8], &record.bits().to_le_bytes()[..], &rest].concat()
}

/// A stub's scratch register is `rax`.
pub(super) fn encode(stub: Stub) -> Vec<u8> {
    let bytes = |address: *const ()| address.expose_provenance().to_le_bytes();
    let (start, target): (Vec<u8>, Routine) = match stub {
        Stub::CallOut(number) => ([0x6a, number as u8].repeat(2), call_out), // push; push
        Stub::Jump(target) => (Vec::new(), target),
        Stub::JumpWith(target, it) => ([&[0x48, 0xb8], &bytes(it)[..]].concat(), target), // mov
    };
    let jump = [0xff, 0x25, 0, 0, 0, 0]; // jmp [rip]
    [&start[..], &jump, &bytes(target as _)].concat()
}

/// The way to Rust for the entry of this number, as from its stub.
#[unsafe(naked)]
extern "C" fn slow<const NUMBER: usize>() {
    naked_asm!("push {0}", "push {0}", "jmp {1}", const NUMBER, sym call_out)
}

/// How many of the first words of [`Registers`] the caller of a method does not need back.
pub(in crate::execution::code) const DEAD_AFTER_CALL: usize = offset_of!(Registers, rax) / 8;

/// The stack as [`call_out`] leaves it for Rust to read and change.
#[repr(C)]
pub(in crate::execution::code) struct Registers {
    floats: [u64; 16],
    /// rdi, rsi, rdx, rcx, r8 and r9.
    integers: [u64; INTEGER_ARGS],
    rax: u64,
    /// r11 and r10, and those that Rust would preserve but a continuation must take with it.
    others: [u64; 6],
    pub(super) frame_pointer: u64,
    /// The entry's number on the way in. On the way out, the stack pointer to return from.
    link: u64,
    spare: u64,
    return_address: u64,
}

impl Registers {
    /// An argument in a register.
    pub(in crate::execution::code) fn integer(&self, _: Convention, index: usize) -> u64 {
        self.integers[index]
    }

    /// That of the call which has just ended.
    pub(in crate::execution::code) fn result(&self, kind: Kind) -> u64 {
        if kind.is_floating() { self.floats[0] } else { self.rax }
    }

    /// Gives a result of any kind.
    pub(in crate::execution::code) fn set_result(&mut self, word: u64) {
        (self.rax, self.floats[0]) = (word, word);
    }

    pub(in crate::execution::code) fn stop(&self) -> Stop {
        Stop { pc: self.return_address, kind: SiteKind::Call, frame_pointer: self.frame_pointer }
    }

    /// The caller of a method that came from its entry check, and so has no frame yet.
    pub(in crate::execution::code) fn stop_before_entry(&self) -> Stop {
        // SAFETY: the method's own return address lies just above ours.
        Stop { pc: unsafe { stack_word(self.above(1)).read() }, ..self.stop() }
    }

    /// The address of the word that is so many above the return address.
    fn above(&self, words: usize) -> u64 {
        ((&raw const self.return_address).addr() + 8 * words) as u64
    }

    /// Where the integer, the float and the stack arguments start.
    pub(super) fn first_args(&mut self, is_entering: bool) -> [*mut u64; 3] {
        let stack = stack_word(self.above(1 + usize::from(is_entering)));
        [self.integers.as_mut_ptr(), self.floats.as_mut_ptr(), stack]
    }
}

/// Saves every register, and has the call served.
#[unsafe(naked)]
extern "C" fn call_out() {
    naked_asm!(
        "push rbp",
        ".irp register, rbx, r12, r13, r14, r10, r11, rax, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "sub rsp, 128",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        "xor edx, edx",
        "jmp {}",
        sym serve_and_go_on,
    )
}

/// Is called with a [`Service`] and a size, and with stack arguments that start so many bytes into the
/// [`Registers`] of an earlier call out.
#[unsafe(naked)]
pub(super) extern "C" fn rejoin() {
    naked_asm!("add rsp, 8", "sub rsp, rsi", "mov rdx, rdi", "jmp {}", sym serve_and_go_on)
}

/// Calls [`serve_call`] for the [`Registers`] on the stack, and goes on where that says.
///
/// A copy of the frame pointer and the return address keeps the chain whole for `perf` and `gdb`.
#[unsafe(naked)]
extern "C" fn serve_and_go_on() {
    naked_asm!(
        ".cfi_startproc",
        "mov rdi, r15",
        "mov rsi, rsp",
        "push [rsp + {return_address}]",
        "push rbp",
        "mov rbp, rsp",
        ".cfi_def_cfa rbp, 16 + {size}",
        ".cfi_offset rbp, -16 - {size}",
        "and rsp, -16",
        "call {serve}",
        "lea rsp, [rbp + 16]",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
        "movq xmm\\n, qword ptr [rsp + 8 * \\n]",
        ".endr",
        "add rsp, 128",
        ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11, r10, r14, r13, r12, rbx, rbp, rsp",
        "pop \\register",
        ".endr",
        "ret",
        ".cfi_endproc",
        serve = sym serve_call,
        return_address = const offset_of!(Registers, return_address),
        size = const size_of::<Registers>(),
    )
}

extern "C" fn serve_call(
    thread: &Thread,
    registers: &mut Registers,
    service: Option<&mut Service>,
) {
    let exit = match service {
        None => code::serve(thread, Entry::from_number(registers.link as usize), registers),
        Some(service) => service(registers),
    };
    // Each way out is a `ret` from some word of the stack.
    let (word, pc) = match exit {
        Exit::Resume => (registers.above(0), registers.return_address),
        Exit::Return(kinds) => (registers.above(stack_words(kinds)), registers.return_address),
        Exit::Jump(code) => (registers.above(0) - 8, code.bits().into()),
        Exit::Catch(catcher) => {
            registers.frame_pointer = catcher.frame_pointer;
            (catcher.stack_pointer(CALL_IN_FRAME) - 8, catcher.pc)
        }
    };
    registers.link = word;
    // SAFETY: the word is `spare` or lies above it, in what the call that is ending has pushed.
    unsafe { stack_word(word).write_volatile(pc) };
}

/// Any exception that compiled code does not catch ends up here too, with only `rbp` restored.
#[unsafe(naked)]
pub(super) extern "C" fn call_in(thread: &Thread, call: &mut Outgoing) {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        "mov rbp, rsp",
        ".cfi_def_cfa rbp, 16",
        ".cfi_offset rbp, -16",
        ".irp register, rbx, r12, r13, r14, r15, rsi",
        "push \\register",
        ".endr",
        "mov r15, rdi",
        "mov rax, rsi",
        "mov rsi, [rax + {stack}]",
        "mov rcx, [rax + {stack_words}]",
        "jmp 3f",
        "2: push qword ptr [rsi + 8 * rcx]",
        "3: dec rcx",
        "jns 2b",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq xmm\\n, qword ptr [rax + {floats} + 8 * \\n]",
        ".endr",
        "mov rdi, [rax]",
        "mov rsi, [rax + 8]",
        "mov rdx, [rax + 16]",
        "mov rcx, [rax + 24]",
        "mov r8, [rax + 32]",
        "mov r9, [rax + 40]",
        "call [rax + {entry}]",
        ".irp register, rsi, r15, r14, r13, r12, rbx, rbp",
        "pop \\register",
        ".endr",
        "mov [rsi], rax",
        "movq qword ptr [rsi + {floats}], xmm0",
        "ret",
        ".cfi_endproc",
        floats = const offset_of!(Outgoing, floats),
        stack = const offset_of!(Outgoing, stack),
        stack_words = const offset_of!(Outgoing, stack_words),
        entry = const offset_of!(Outgoing, entry),
    )
}
