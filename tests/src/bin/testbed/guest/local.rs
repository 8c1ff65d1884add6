//! A guest that takes turns with the testbed on one thread.

#[cfg(not(target_arch = "x86_64"))]
compile_error!("the testbed runs only on x86_64");

use std::mem::zeroed;
use std::ptr::null_mut;

use super::{MAILBOX, MAX_SECONDS, SIGNAL_FLAGS, SIGNALS};
use crate::memory::{self, Address};

// SAFETY: all zeros is a valid `ucontext_t`.
static mut TESTBED: libc::ucontext_t = unsafe { zeroed() };
// SAFETY: likewise.
static mut GUEST: libc::ucontext_t = unsafe { zeroed() };

/// There is at most one.
pub(crate) struct Local(());

impl Local {
    pub(super) fn start() -> Self {
        let [stack, signal_stack] = [memory::STACK, memory::SIGNAL_STACK].map(|region| {
            let start = Address(region.start).pointer();
            libc::stack_t { ss_sp: start, ss_flags: 0, ss_size: region.len() }
        });
        // SAFETY: both stacks are mapped and unused, all zeros is a valid `sigaction`, and the
        // handler's type suits the flags.
        unsafe {
            libc::alarm(MAX_SECONDS);
            assert_eq!(libc::sigaltstack(&signal_stack, null_mut()), 0);
            let sa_sigaction = on_signal as *const () as usize;
            let action = libc::sigaction { sa_sigaction, sa_flags: SIGNAL_FLAGS, ..zeroed() };
            for signal in SIGNALS {
                assert_eq!(libc::sigaction(signal, &action, null_mut()), 0);
            }
            libc::getcontext(&raw mut GUEST);
            GUEST.uc_stack = stack;
            libc::makecontext(&raw mut GUEST, first_stop, 0);
        }
        let mut guest = Self(());
        guest.run();
        guest
    }

    pub(super) fn run(&mut self) {
        // SAFETY: the guest is new, or waits in `on_signal`, which is the only way back here.
        unsafe { libc::swapcontext(&raw mut TESTBED, &raw const GUEST) };
    }
}

#[unsafe(naked)]
extern "C" fn first_stop() {
    std::arch::naked_asm!("ud2")
}

extern "C" fn on_signal(_: i32, information: u64, context: u64) {
    MAILBOX.set(0, information);
    MAILBOX.set(8, context);
    // SAFETY: the testbed waits in `Local::run`.
    unsafe { libc::swapcontext(&raw mut GUEST, &raw const TESTBED) };
}
