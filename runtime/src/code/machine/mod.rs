//! The ways between Rust and compiled code.
//!
//! The host's module has what is written in its instructions: the stubs' bytes, the frame of a call
//! out to Rust, the call in from Rust, and the fast paths. The other files serve every host.

mod arguments;
#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
mod host;
mod stubs;

#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
compile_error!("the runtime has been ported only to x86_64 and aarch64");

use std::io;

pub(super) use arguments::call;
pub(crate) use host::publish;
pub(super) use host::{CALL_REACH, Registers, interrupted_at, publish_code};
use oatmill_model::layout::NULL_GUARD_SIZE;
use oatmill_oat::SiteKind;
pub(super) use stubs::{function_stub, helper_entry, shortcut_stub, stub};

use super::frames::Stop;
use super::is_compiled_code;
use super::serve::Entry;
use crate::threads::signals;

pub(super) fn install() -> io::Result<()> {
    host::start()?;
    stubs::install()?;
    [libc::SIGSEGV, libc::SIGILL].into_iter().try_for_each(|it| signals::intercept(it, on_fault))
}

/// Makes a check that faulted look as if it had called a stub. Any other fault ends the process.
extern "C" fn on_fault(signal: i32, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let [pc, ..] = interrupted_at(context);
    // SAFETY: both signals come with an address.
    let is_check =
        signal == libc::SIGILL || unsafe { info.si_addr() }.addr() < NULL_GUARD_SIZE as usize;
    if !is_check || !is_compiled_code(pc) {
        // SAFETY: this only restores the default, which the instruction then meets.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
        return;
    }
    let entry = if signal == libc::SIGILL { Entry::ZeroFault } else { Entry::NullFault };
    host::feign_call(context, stub(entry));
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
