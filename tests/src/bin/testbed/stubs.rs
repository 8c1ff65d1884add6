//! The ways between compiled x86_64 code and Rust.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the testbed runs only on x86_64");

use std::arch::naked_asm;
use std::cell::Cell;
use std::mem::offset_of;

use oatmill_model::Helper;
use oatmill_model::layout::ThreadRecord;
use oatmill_oat::SiteKind;

use crate::images::Stop;
use crate::memory::{self, Address, Region};
use crate::{Outcome, Testbed, Thrown};

const STUB_SIZE: u32 = 32;
/// What [`call_in`] pushes below its frame pointer.
const SAVED_BY_CALL_IN: u64 = 48;

thread_local! {
    static TESTBED: Cell<*mut Testbed> = const { Cell::new(std::ptr::null_mut()) };
}

/// Why compiled code came to Rust.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    Helper(Helper),
    /// A method's entry check failed.
    Enter,
    /// A method slot was called.
    Link,
    /// A method without code was called.
    Native,
    Fault(SiteKind),
}

impl Entry {
    fn all() -> impl Iterator<Item = Self> {
        let others = [
            Self::Enter,
            Self::Link,
            Self::Native,
            Self::Fault(SiteKind::NullFault),
            Self::Fault(SiteKind::ZeroFault),
        ];
        Helper::ALL.iter().copied().map(Self::Helper).chain(others)
    }

    pub(crate) fn address(self) -> Address {
        Address(memory::STUBS.start)
            .plus(Self::all().position(|entry| entry == self).unwrap() as u32 * STUB_SIZE)
    }
}

/// The stack as [`call_out`] leaves it for Rust to read and change.
#[repr(C)]
pub(crate) struct Registers {
    pub(crate) floats: [u64; 16],
    /// rdi, rsi, rdx, rcx, r8 and r9.
    pub(crate) args: [u64; 6],
    /// rax.
    pub(crate) result: u64,
    others: [u64; 2],
    frame_pointer: u64,
    /// The entry's number on the way in. On the way out, the stack pointer to return from.
    link: u64,
    spare: u64,
    pub(crate) return_address: u64,
}

impl Registers {
    /// As it was when the stub was entered.
    pub(crate) fn stack_pointer(&self) -> u64 {
        (&raw const self.return_address).addr() as u64
    }
}

/// How compiled code goes on.
pub(crate) enum Exit {
    Return,
    /// With the same arguments and return address.
    Jump(Address),
}

pub(crate) fn install() {
    Region::map(memory::STUBS);
    for (entry, number) in Entry::all().zip(0..) {
        // push number, twice; jmp [rip]
        entry.address().write(&[0x6a, number, 0x6a, number, 0xff, 0x25, 0, 0, 0, 0]);
        entry.address().set(10, call_out as *const ());
    }
    for signal in [libc::SIGSEGV, libc::SIGILL] {
        // SAFETY: all zeros is a valid `sigaction`, and the handler's type suits the flag.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            assert_eq!(libc::sigaction(signal, &action, std::ptr::null_mut()), 0);
        }
    }
}

/// Makes the faulting instruction look as if it had called a stub.
extern "C" fn on_fault(signal: i32, info: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes both, and compiled code keeps nothing below its stack pointer.
    unsafe {
        let registers = &mut (*context).uc_mcontext.gregs;
        let (pc, address) = (registers[libc::REG_RIP as usize], (*info).si_addr().addr());
        let kind = if signal == libc::SIGILL { SiteKind::ZeroFault } else { SiteKind::NullFault };
        let is_check =
            signal == libc::SIGILL || address < oatmill_model::layout::NULL_GUARD_SIZE as usize;
        assert!(
            is_check && (*TESTBED.get()).images.is_code(pc as u64),
            "a fault at {pc:#x} on {address:#x}"
        );
        registers[libc::REG_RSP as usize] -= 8;
        (registers[libc::REG_RSP as usize] as *mut i64).write(pc);
        registers[libc::REG_RIP as usize] = Entry::Fault(kind).address().0.into();
    }
}

/// Saves every register that Rust may change, calls [`serve`], and goes on where that says.
#[unsafe(naked)]
extern "C" fn call_out() {
    naked_asm!(
        "push rbp",
        ".irp register, r10, r11, rax, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "sub rsp, 128",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        "mov rdi, rsp",
        "mov rbp, rsp",
        "and rsp, -16",
        "call {serve}",
        "mov rsp, rbp",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
        "movq xmm\\n, qword ptr [rsp + 8 * \\n]",
        ".endr",
        "add rsp, 128",
        ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11, r10, rbp, rsp",
        "pop \\register",
        ".endr",
        "ret",
        serve = sym serve,
    )
}

extern "C" fn serve(registers: &mut Registers) {
    // SAFETY: `call` put it there, and does not touch it until compiled code returns.
    let testbed = unsafe { &mut *TESTBED.get() };
    let entry = Entry::all().nth(registers.link as usize).unwrap();
    let mut stop = Stop {
        pc: registers.return_address,
        kind: SiteKind::Call,
        frame_pointer: registers.frame_pointer,
    };
    let top = registers.stack_pointer();
    match entry {
        Entry::Fault(kind) => stop.kind = kind,
        // SAFETY: the method has no frame yet, so its own return address lies just above ours.
        Entry::Enter => stop.pc = unsafe { word(top + 8).read() },
        _ => {}
    }
    registers.link = match testbed.serve(entry, registers, stop) {
        Ok(Exit::Return) => top,
        Ok(Exit::Jump(code)) => {
            registers.spare = code.0.into();
            (&raw const registers.spare).addr() as u64
        }
        Err(Thrown(exception)) => {
            testbed.thread.set(offset_of!(ThreadRecord, exception), exception);
            let (pc, frame_pointer, stack_pointer) = testbed.unwind(stop);
            registers.frame_pointer = frame_pointer;
            // SAFETY: the word below the catcher's stack pointer belonged to a frame that is gone.
            unsafe { word(stack_pointer - 8).write_volatile(pc) };
            stack_pointer - 8
        }
    };
}

fn word(address: u64) -> *mut u64 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Calls compiled code with the thread and a null, and is where any exception from it ends up.
#[unsafe(naked)]
extern "C" fn call_in(null: u64, thread: u64, code: u64) {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        ".irp register, rbx, r12, r13, r14, r15, rax",
        "push \\register",
        ".endr",
        "mov r15, rsi",
        "call rdx",
        ".irp register, rax, r15, r14, r13, r12, rbx, rbp",
        "pop \\register",
        ".endr",
        "ret",
    )
}

impl Testbed {
    /// Runs a static method that returns nothing. If it has a parameter, that is null.
    pub(crate) fn call(&mut self, code: Address) -> Outcome<()> {
        self.depth += 1;
        let thread = self.thread;
        let outer = TESTBED.replace(self);
        call_in(0, thread.0.into(), code.0.into());
        TESTBED.set(outer);
        self.depth -= 1;
        let exception = thread.get(offset_of!(ThreadRecord, exception));
        thread.set(offset_of!(ThreadRecord, exception), Address::NULL);
        if exception == Address::NULL { Ok(()) } else { Err(Thrown(exception)) }
    }

    /// Collects, then finds the pc, frame pointer and stack pointer at which to resume.
    fn unwind(&mut self, mut stop: Stop) -> (u64, u64, u64) {
        self.pass_safepoint(stop, None);
        for frame in self.images.frames(stop) {
            if let Some(handler) = frame.handler {
                return (handler, stop.frame_pointer, frame.stack_pointer);
            }
            stop = frame.caller;
        }
        (stop.pc, stop.frame_pointer, stop.frame_pointer - SAVED_BY_CALL_IN)
    }
}
