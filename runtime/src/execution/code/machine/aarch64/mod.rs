//! aarch64. The thread is in `x21`, and `x16` and `x17` are free at any call. A method's arguments
//! and its result start at `x2`, and those of a preserving helper at `x0`.

pub(super) mod accesses;
pub(super) mod fast_paths;
mod locks;

use std::arch::naked_asm;
use std::ffi::{c_char, c_int};
use std::io;
use std::mem::offset_of;
use std::ops::Range;

use oatmill_model::Convention;
use oatmill_model::layout::ThreadRecord;
use oatmill_oat::SiteKind;

use super::arguments::{Outgoing, Service, stack_words};
use super::stack_word;
use super::stubs::{Routine, Stub};
use crate::execution::code;
use crate::execution::code::frames::Stop;
use crate::execution::code::serve::{Entry, Exit};
use crate::execution::code::withdrawal::Trap;
use crate::execution::prelude::*;

/// How far a relative call goes.
pub(in crate::execution::code) const CALL_REACH: u32 = 1 << 27;
/// What [`call_in`] keeps below its frame pointer.
pub(super) const CALL_IN_FRAME: u32 = 160;
/// The register of a method's first argument, and of its result.
const FIRST: usize = 2;

pub(super) fn start() -> io::Result<()> {
    membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE)
}

fn membarrier(command: c_int) -> io::Result<()> {
    // SAFETY: it touches no memory.
    let status = unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Shows what has been written so far to any thread that sees a later store, even by a plain load.
pub(crate) fn publish() {
    membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE).expect("it was registered");
}

/// Like [`publish`], where instructions have been written too.
pub(crate) fn publish_code(code: Range<u32>) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut c_char, end: *mut c_char);
    }
    // SAFETY: the range is mapped, and keeps its contents.
    unsafe { __clear_cache(Address(code.start).pointer(), Address(code.end).pointer()) };
    publish();
}

/// The instruction, the stack pointer and the frame pointer at which a signal has come.
pub(in crate::execution::code) fn interrupted_at(context: &libc::ucontext_t) -> [u64; 3] {
    let registers = &context.uc_mcontext;
    [registers.pc, registers.sp, registers.regs[29]]
}

/// Has the instruction at which a signal has come call a stub, with itself as the return address.
pub(in crate::execution::code) fn feign_call(context: &mut libc::ucontext_t, stub: CodeAddress) {
    let registers = &mut context.uc_mcontext;
    (registers.regs[30], registers.pc) = (registers.pc, stub.bits().into());
}

/// Has it jump there instead.
pub(in crate::execution::code) fn feign_jump(context: &mut libc::ucontext_t, stub: CodeAddress) {
    context.uc_mcontext.pc = stub.bits().into();
}

/// A `udf` with a number that Cranelift does not use.
pub(in crate::execution::code) fn trap(trap: Trap) -> &'static [u8] {
    match trap {
        Trap::Entry => &[1, 0, 0, 0],
        Trap::Return => &[2, 0, 0, 0],
    }
}

/// Goes so many bytes from its own start.
pub(super) fn jump(distance: i32) -> [u32; 1] {
    [0x1400_0000 | (distance >> 2).cast_unsigned() & 0x03ff_ffff]
}

/// Goes on as a call through this method's record does.
pub(super) fn trampoline(record: RecordAddress) -> [u32; 5] {
    const CALLEE: u32 = offset_of!(ThreadRecord, callee) as u32;
    [
        0x1800_0091,               // ldr w17, record
        0xb900_02b1 | CALLEE << 8, // str w17, [x21, callee]
        0xb940_0231,               // ldr w17, [x17]
        0xd61f_0220,               // br x17
        record.bits(),
    ]
}

/// A stub's scratch register is `x17`.
pub(super) fn encode(stub: Stub) -> Vec<u32> {
    const NOP: u32 = 0xd503_201f;
    let none = std::ptr::null();
    let (start, target, operand): ([u32; 2], Routine, _) = match stub {
        // stp x30, x17, [sp, -16]!; mov x17, number
        Stub::CallOut(number) => {
            ([0xa9bf_47fe, 0xd280_0011 | (number as u32) << 5], call_out, none)
        }
        Stub::Jump(target) => ([NOP; 2], target, none),
        // ldr x17, operand
        Stub::JumpWith(target, operand) => ([0x5800_0091, NOP], target, operand),
    };
    let jump = [0x5800_0090, 0xd61f_0200]; // ldr x16, target; br x16
    let [operand, target] = [operand, target as _].map(|address: *const ()| {
        [0, 32].map(|shift| (address.expose_provenance() >> shift) as u32)
    });
    [start, jump, operand, target].concat()
}

/// The way to Rust for the entry of this number, as from its stub.
#[unsafe(naked)]
extern "C" fn slow<const NUMBER: usize>() {
    naked_asm!("stp x30, x17, [sp, -16]!", "mov x17, {0}", "b {1}", const NUMBER, sym call_out)
}

/// How many of the first words of [`Registers`] the caller of a method does not need back.
pub(in crate::execution::code) const DEAD_AFTER_CALL: usize = 8;

/// The stack as [`call_out`] leaves it for Rust to read and change.
#[repr(C)]
pub(in crate::execution::code) struct Registers {
    floats: [u64; 32],
    /// x0 to x15.
    integers: [u64; 16],
    /// Those that Rust would preserve but a continuation must take with it: x19 to x28, with x18 in
    /// the place of the thread.
    others: [u64; 10],
    /// The entry's number on the way in. On the way out, the stack pointer to go on with.
    link: u64,
    pub(super) frame_pointer: u64,
    return_address: u64,
    /// Where to go on. On the way in, only an entry check gives it.
    pc: u64,
}

impl Registers {
    /// An argument in a register.
    pub(in crate::execution::code) fn integer(&self, convention: Convention, index: usize) -> u64 {
        match convention {
            Convention::Ordinary | Convention::Leaf => self.integers[FIRST + index],
            Convention::Preserving | Convention::Throwing => self.integers[index],
        }
    }

    /// That of the call which has just ended.
    pub(in crate::execution::code) fn result(&self, kind: Kind) -> u64 {
        if kind.is_floating() { self.floats[0] } else { self.integers[FIRST] }
    }

    /// Gives a result of any kind.
    pub(in crate::execution::code) fn set_result(&mut self, word: u64) {
        (self.integers[FIRST], self.floats[0]) = (word, word);
    }

    pub(in crate::execution::code) fn stop(&self) -> Stop {
        Stop { pc: self.pc, kind: SiteKind::Call, frame_pointer: self.frame_pointer }
    }

    /// The caller of a method that came from its entry check, and so has no frame yet.
    pub(in crate::execution::code) fn stop_before_entry(&self) -> Stop {
        Stop { pc: self.return_address, ..self.stop() }
    }

    /// The address of the word that is so many above the caller's stack pointer.
    fn above(&self, words: usize) -> u64 {
        (std::ptr::from_ref(self).addr() + size_of::<Self>() + 8 * words) as u64
    }

    /// Where the integer, the float and the stack arguments start.
    pub(super) fn first_args(&mut self, _is_entering: bool) -> [*mut u64; 3] {
        let stack = stack_word(self.above(0));
        [self.integers[FIRST..].as_mut_ptr(), self.floats.as_mut_ptr(), stack]
    }
}

/// Loads or stores, by pairs, the registers that start [`Registers`].
macro_rules! transfer {
    ($instruction:literal) => {
        transfer!($instruction, "d" 0: 0 1, 2 3, 4 5, 6 7, 8 9, 10 11, 12 13, 14 15, 16 17, 18 19,
            20 21, 22 23, 24 25, 26 27, 28 29, 30 31; "x" 256: 0 1, 2 3, 4 5, 6 7, 8 9, 10 11, 12 13, 14 15;
            "x" 240: 18 19, 20 22; "x" 232: 23 24, 25 26, 27 28)
    };
    ($instruction:literal, $($bank:literal $base:literal: $($a:literal $b:literal),*);*) => {
        concat!($($($instruction, " ", $bank, $a, ", ", $bank, $b, ", [sp, ", $base, " + 8 * ", $a, "];",)*)*)
    };
}

/// Saves every register, and has the call served.
#[unsafe(naked)]
extern "C" fn call_out() {
    naked_asm!(
        "sub sp, sp, {return_address}",
        transfer!("stp"),
        "stp x17, x29, [sp, {link}]",
        "mov x2, xzr",
        "b {serve}",
        serve = sym serve_and_go_on,
        link = const offset_of!(Registers, link),
        return_address = const offset_of!(Registers, return_address),
    )
}

/// Is called with a [`Service`] and a size, and with stack arguments that start so many bytes into the
/// [`Registers`] of an earlier call out.
#[unsafe(naked)]
pub(super) extern "C" fn rejoin() {
    naked_asm!("sub sp, sp, x3", "b {}", sym serve_and_go_on)
}

/// Calls [`serve_call`] for the [`Registers`] on the stack, and goes on where that says.
///
/// The saved frame pointer and return address keep the chain whole for `perf` and `gdb`.
#[unsafe(naked)]
extern "C" fn serve_and_go_on() {
    naked_asm!(
        ".cfi_startproc",
        "add x29, sp, {link} + 8",
        ".cfi_def_cfa x29, 24; .cfi_offset x29, -24; .cfi_offset x30, -16",
        "mov x0, x21",
        "mov x1, sp",
        "bl {serve}",
        transfer!("ldp"),
        "ldp x17, x29, [sp, {link}]",
        "ldp x30, x16, [sp, {return_address}]",
        "mov sp, x17",
        "ret x16",
        ".cfi_endproc",
        serve = sym serve_call,
        link = const offset_of!(Registers, link),
        return_address = const offset_of!(Registers, return_address),
    )
}

extern "C" fn serve_call(
    thread: &Thread,
    registers: &mut Registers,
    service: Option<&mut Service>,
) {
    let entry = Entry::from_number(registers.link as usize);
    if !matches!(entry, Entry::Enter) {
        registers.pc = registers.return_address;
    }
    let exit = match service {
        None => code::serve(thread, entry, registers),
        Some(service) => service(registers),
    };
    (registers.link, registers.pc) = match exit {
        Exit::Resume => (registers.above(0), registers.pc),
        Exit::Return(kinds) => (registers.above(stack_words(kinds)), registers.pc),
        Exit::Jump(code) => (registers.above(0), code.bits().into()),
        Exit::Catch(catcher) => {
            registers.frame_pointer = catcher.frame_pointer;
            (catcher.stack_pointer(CALL_IN_FRAME), catcher.pc)
        }
    };
}

/// Any exception that compiled code does not catch ends up here too, with only `x29` restored.
#[unsafe(naked)]
pub(super) extern "C" fn call_in(thread: &Thread, call: &mut Outgoing) {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, {frame}",
        ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8",
        "stp x19, x20, [sp]; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]",
        "stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; str x1, [sp, 80]",
        "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]",
        "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]",
        "mov x21, x0",
        "ldr x8, [x1, {stack}]; ldr x9, [x1, {stack_words}]; add x8, x8, x9, lsl 3; b 3f",
        "2: ldp x10, x11, [x8, -16]!; stp x10, x11, [sp, -16]!",
        "3: subs x9, x9, 2; b.hs 2b",
        "ldp d0, d1, [x1, {floats}]; ldp d2, d3, [x1, {floats} + 16]",
        "ldp d4, d5, [x1, {floats} + 32]; ldp d6, d7, [x1, {floats} + 48]",
        "ldp x2, x3, [x1]; ldp x4, x5, [x1, 16]; ldp x6, x7, [x1, 32]",
        "ldr x16, [x1, {entry}]; blr x16",
        "ldp x19, x20, [sp]; ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]",
        "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldr x1, [sp, 80]",
        "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]",
        "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]",
        "str x2, [x1]; str d0, [x1, {floats}]",
        "mov sp, x29; ldp x29, x30, [sp], 16; ret",
        ".cfi_endproc",
        frame = const CALL_IN_FRAME,
        floats = const offset_of!(Outgoing, floats),
        stack = const offset_of!(Outgoing, stack),
        stack_words = const offset_of!(Outgoing, stack_words),
        entry = const offset_of!(Outgoing, entry),
    )
}
