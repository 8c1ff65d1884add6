//! The ways between Rust and compiled code on x86_64.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the runtime has been ported only to x86_64");

use std::arch::naked_asm;
use std::io;
use std::mem::offset_of;

use oatmill_model::layout::NULL_GUARD_SIZE;
use oatmill_oat::SiteKind;

use super::frames::Stop;
use super::serve::{self, Entry, Exit};
use super::shortcuts::{FUNCTION_ADDRESSES, SHORTCUTS};
use super::{fast_paths, is_compiled_code};
use crate::memory;
use crate::prelude::*;
use crate::threads::signals;

const STUB_SIZE: u32 = 32;
const INTEGER_ARGS: usize = 6;
const FLOAT_ARGS: usize = 8;
/// What [`call_in`] keeps below its frame pointer.
const CALL_IN_FRAME: u32 = 48;

/// Where an argument is passed.
#[derive(Clone, Copy)]
enum Location {
    Integer(usize),
    Float(usize),
    Stack(usize),
}

/// How many places of each sort the arguments so far have taken.
#[derive(Default)]
struct Places {
    integers: usize,
    floats: usize,
    stack: usize,
}

impl Places {
    #[inline]
    fn next(&mut self, kind: Kind) -> Location {
        let take = |count: &mut usize| std::mem::replace(count, *count + 1);
        match kind {
            Kind::Float | Kind::Double if self.floats < FLOAT_ARGS => {
                Location::Float(take(&mut self.floats))
            }
            Kind::Int | Kind::Long | Kind::Ref if self.integers < INTEGER_ARGS => {
                Location::Integer(take(&mut self.integers))
            }
            _ => Location::Stack(take(&mut self.stack)),
        }
    }

    /// The words of stack that a callee pops.
    fn stack_words(&self) -> usize {
        self.stack.next_multiple_of(2)
    }
}

fn stack_words(kinds: &[Kind]) -> usize {
    let mut places = Places::default();
    if kinds.len() > INTEGER_ARGS {
        kinds.iter().for_each(|&kind| _ = places.next(kind));
    }
    places.stack_words()
}

fn stack_word(address: u64) -> *mut u64 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Where the caller of the frame with this frame pointer is stopped.
pub(super) fn caller(frame_pointer: u64) -> Stop {
    // SAFETY: a compiled frame's frame pointer points at its caller's, below the return address.
    let [frame_pointer, pc] = unsafe { stack_word(frame_pointer).cast::<[u64; 2]>().read() };
    Stop { pc, kind: SiteKind::Call, frame_pointer }
}

/// The instruction, the stack pointer and the frame pointer at which a signal has come.
pub(super) fn interrupted_at(context: &libc::ucontext_t) -> [u64; 3] {
    let registers = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP];
    registers.map(|register| context.uc_mcontext.gregs[register as usize].cast_unsigned())
}

fn numbered_stub(number: usize) -> Address {
    Address(memory::STUBS.start + number as u32 * STUB_SIZE)
}

pub(super) fn stub(entry: Entry) -> Address {
    numbered_stub(entry.number())
}

pub(super) fn shortcut_stub(index: usize) -> Address {
    numbered_stub(Entry::COUNT + index)
}

pub(super) fn function_stub(index: usize) -> Address {
    shortcut_stub(SHORTCUTS.len() + index)
}

/// A stub gives code of this process an address that is low, and the same in every process.
fn write_stub(stub: Address, start: &[u8], target: extern "C" fn()) {
    let jump = [0xff, 0x25, 0, 0, 0, 0]; // jmp [rip]
    let target = (target as *const ()).expose_provenance().to_le_bytes();
    stub.write_slice(&[start, &jump, &target].concat());
}

fn write_stubs() {
    for number in 0..Entry::COUNT {
        let push = [0x6a, number as u8];
        write_stub(numbered_stub(number), [push; 2].as_flattened(), call_out);
    }
    write_stub(stub(Entry::Link), &[], fast_paths::link);
    let load_rax = |address: *const ()| {
        [&[0x48, 0xb8][..], &address.expose_provenance().to_le_bytes()].concat()
    };
    for (index, &(_, _, shortcut)) in SHORTCUTS.iter().enumerate() {
        write_stub(shortcut_stub(index), &load_rax(shortcut as _), fast_paths::try_shortcut);
    }
    for (index, address) in FUNCTION_ADDRESSES.iter().enumerate() {
        write_stub(
            function_stub(index),
            &load_rax(address.as_ptr().cast()),
            fast_paths::try_function,
        );
    }
}

/// The way to Rust for the entry of this number, as from its stub.
#[unsafe(naked)]
pub(super) extern "C" fn slow<const NUMBER: usize>() {
    naked_asm!("push {0}", "push {0}", "jmp {1}", const NUMBER, sym call_out)
}

pub(super) fn install() -> io::Result<()> {
    memory::reserve(memory::STUBS)?;
    write_stubs();
    let (stubs, protection) = (Address(memory::STUBS.start), libc::PROT_READ | libc::PROT_EXEC);
    // SAFETY: the range is ours.
    if unsafe { libc::mprotect(stubs.pointer(), memory::STUBS.len(), protection) } != 0 {
        return Err(io::Error::last_os_error());
    }
    [libc::SIGSEGV, libc::SIGILL].into_iter().try_for_each(|it| signals::intercept(it, on_fault))
}

/// Makes a check that faulted look as if it had called a stub. Any other fault ends the process.
extern "C" fn on_fault(signal: i32, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    let pc = registers[libc::REG_RIP as usize];
    // SAFETY: both signals come with an address.
    let is_check =
        signal == libc::SIGILL || unsafe { info.si_addr() }.addr() < NULL_GUARD_SIZE as usize;
    if !is_check || !is_compiled_code(pc as u64) {
        // SAFETY: this only restores the default, which the instruction then meets.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
        return;
    }
    registers[libc::REG_RSP as usize] -= 8;
    // SAFETY: compiled code keeps nothing below its stack pointer, and the kernel leaves a gap there.
    unsafe { stack_word(registers[libc::REG_RSP as usize] as u64).write(pc as u64) };
    let entry = if signal == libc::SIGILL { Entry::ZeroFault } else { Entry::NullFault };
    registers[libc::REG_RIP as usize] = stub(entry).0.into();
}

/// The stack as [`call_out`] leaves it for Rust to read and change.
#[repr(C)]
pub(super) struct Registers {
    floats: [u64; 16],
    /// rdi, rsi, rdx, rcx, r8 and r9.
    integers: [u64; INTEGER_ARGS],
    rax: u64,
    others: [u64; 2],
    frame_pointer: u64,
    /// The entry's number on the way in. On the way out, the stack pointer to return from.
    link: u64,
    spare: u64,
    return_address: u64,
}

impl Registers {
    /// An argument in a register.
    pub(super) fn integer(&self, index: usize) -> u64 {
        self.integers[index]
    }

    /// Gives a result of any kind.
    pub(super) fn set_result(&mut self, word: u64) {
        (self.rax, self.floats[0]) = (word, word);
    }

    pub(super) fn stop(&self) -> Stop {
        Stop { pc: self.return_address, kind: SiteKind::Call, frame_pointer: self.frame_pointer }
    }

    /// The caller of a method that came from its entry check, and so has no frame yet.
    pub(super) fn stop_before_entry(&self) -> Stop {
        // SAFETY: the method's own return address lies just above ours.
        Stop { pc: unsafe { stack_word(self.above(1)).read() }, ..self.stop() }
    }

    /// The address of the word that is so many above the return address.
    fn above(&self, words: usize) -> u64 {
        ((&raw const self.return_address).addr() + 8 * words) as u64
    }

    /// The arguments of the call that led here, directly or through an entry check.
    pub(super) fn args(
        &mut self,
        kinds: impl Iterator<Item = Kind>,
        is_entering: bool,
    ) -> impl Iterator<Item = (Kind, &mut u64)> {
        let stack = stack_word(self.above(1 + usize::from(is_entering)));
        let (integers, floats) = (self.integers.as_mut_ptr(), self.floats.as_mut_ptr());
        let mut places = Places::default();
        kinds.map(move |kind| {
            let word = match places.next(kind) {
                Location::Integer(index) => integers.wrapping_add(index),
                Location::Float(index) => floats.wrapping_add(index),
                Location::Stack(index) => stack.wrapping_add(index),
            };
            // SAFETY: each location comes once, and the caller put an argument there.
            (kind, unsafe { &mut *word })
        })
    }
}

/// Saves every register that Rust may change, calls [`serve_call`], and goes on where that says.
///
/// A copy of the frame pointer and the return address keeps the chain whole for `perf` and `gdb`.
#[unsafe(naked)]
extern "C" fn call_out() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".irp register, r10, r11, rax, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "sub rsp, 128",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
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
        ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11, r10, rbp, rsp",
        "pop \\register",
        ".endr",
        "ret",
        ".cfi_endproc",
        serve = sym serve_call,
        return_address = const offset_of!(Registers, return_address),
        size = const size_of::<Registers>(),
    )
}

extern "C" fn serve_call(thread: &Thread, registers: &mut Registers) {
    // Each way out is a `ret` from some word of the stack.
    let (word, pc) =
        match serve::serve(thread, Entry::from_number(registers.link as usize), registers) {
            Exit::Resume => (registers.above(0), registers.return_address),
            Exit::Return(kinds) => (registers.above(stack_words(kinds)), registers.return_address),
            Exit::Jump(code) => (registers.above(0) - 8, code.0.into()),
            Exit::Catch(catcher) => {
                registers.frame_pointer = catcher.frame_pointer;
                (
                    catcher.frame_pointer
                        - u64::from(catcher.frame_size.unwrap_or(CALL_IN_FRAME))
                        - 8,
                    catcher.pc,
                )
            }
        };
    registers.link = word;
    // SAFETY: the word is `spare` or lies above it, in what the call that is ending has pushed.
    unsafe { stack_word(word).write_volatile(pc) };
}

/// A call from Rust. The results come back in the first integer and the first float.
#[repr(C)]
struct Outgoing {
    integers: [u64; INTEGER_ARGS],
    floats: [u64; FLOAT_ARGS],
    stack: *const u64,
    stack_words: usize,
    entry: u64,
}

/// An exception is left pending, and the result then means nothing.
#[inline]
pub(super) fn call(
    thread: &Thread,
    entry: Address,
    kinds: &[Kind],
    args: &[u64],
    result: Option<Kind>,
) -> u64 {
    let mut call = Outgoing {
        integers: [0; _],
        floats: [0; _],
        stack: std::ptr::null(),
        stack_words: 0,
        entry: entry.0.into(),
    };
    let words = kinds.iter().zip(args).map(|(&kind, &arg)| (kind, clean(kind, arg)));
    if kinds.len() <= INTEGER_ARGS && !kinds.iter().any(|kind| is_float(*kind)) {
        call.integers.iter_mut().zip(words).for_each(|(register, (_, word))| *register = word);
        call_in(thread, &mut call);
    } else {
        call_with_any(thread, &mut call, words);
    }
    let kind = result.unwrap_or(Kind::Int);
    clean(kind, if is_float(kind) { call.floats[0] } else { call.integers[0] })
}

#[inline(never)]
fn call_with_any(thread: &Thread, call: &mut Outgoing, words: impl Iterator<Item = (Kind, u64)>) {
    let (mut places, mut stack) = (Places::default(), Vec::new());
    for (kind, word) in words {
        match places.next(kind) {
            Location::Integer(index) => call.integers[index] = word,
            Location::Float(index) => call.floats[index] = word,
            Location::Stack(_) => stack.push(word),
        }
    }
    stack.resize(places.stack_words(), 0);
    (call.stack, call.stack_words) = (stack.as_ptr(), stack.len());
    call_in(thread, call);
}

#[inline]
fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

/// Clears the high half of a word that holds only 32 bits.
#[inline]
fn clean(kind: Kind, word: u64) -> u64 {
    if kind.is_wide() { word } else { (word as u32).into() }
}

/// Any exception that compiled code does not catch ends up here too, with only `rbp` restored.
#[unsafe(naked)]
extern "C" fn call_in(thread: &Thread, call: &mut Outgoing) {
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
