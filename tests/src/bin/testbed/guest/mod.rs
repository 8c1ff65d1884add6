//! Where compiled code runs: beside the testbed if it is for x86_64, and otherwise under qemu.
//!
//! Either way a guest runs until it faults, and then waits in a signal handler while the testbed
//! reads and changes the saved registers. So one testbed serves every target.

mod emulated;
mod local;

use std::fs::File;

use self::emulated::Emulated;
use self::local::Local;
use crate::machines::Machine;
use crate::memory::{self, Address};

/// Wrong code may loop for ever.
const MAX_SECONDS: u32 = 120;
const SIGNALS: [i32; 3] = [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE];
const SIGNAL_FLAGS: i32 = libc::SA_SIGINFO | libc::SA_ONSTACK;
/// Where the handler leaves the addresses of its `siginfo_t` and its `ucontext_t`.
const MAILBOX: Address = Address(memory::SIGNAL_STACK.start);

pub(crate) enum Guest {
    Local(Local),
    Emulated(Emulated),
}

/// Why a guest has stopped.
pub(crate) struct Signal {
    pub(crate) number: i32,
    pub(crate) address: u64,
}

impl Guest {
    /// Returns once it has stopped for the first time. `shared` holds the regions of memory.
    pub(crate) fn start(machine: &Machine, shared: &File) -> Self {
        match &machine.emulation {
            None => Self::Local(Local::start()),
            Some(emulation) => Self::Emulated(Emulated::start(machine.isa, emulation, shared)),
        }
    }

    /// Lets it go on with the registers at [`Self::context`], until it stops again.
    pub(crate) fn run(&mut self) -> Signal {
        match self {
            Self::Local(guest) => guest.run(),
            Self::Emulated(guest) => guest.run(),
        }
        let information = MAILBOX.wide(0);
        Signal { number: information.get(0), address: information.get(16) }
    }

    /// The `ucontext_t` of a guest that is stopped.
    pub(crate) fn context() -> Address {
        MAILBOX.wide(8)
    }
}
