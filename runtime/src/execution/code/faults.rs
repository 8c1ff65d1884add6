//! What becomes of a fault.
//!
//! A check of compiled code that faults has a site, and throws there. An access through `Unsafe` has
//! none, and may touch a mapped file that has been cut short. As in HotSpot, such an access is passed
//! over, and the thread throws at its next call.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::Ordering;

use oatmill_model::layout::NULL_GUARD_SIZE;

use super::serve::Entry;
use super::withdrawal::Trap;
use super::{is_compiled_code, machine};
use crate::execution::prelude::*;
use crate::threads;
use crate::threads::signals;

pub(super) fn install() -> io::Result<()> {
    signals::take_faults(on_fault)
}

extern "C" fn on_fault(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let [pc, ..] = machine::interrupted_at(context);
    // Another process may have sent it.
    if info.si_code <= 0 || !recover(signal, info, is_compiled_code(pc), context) {
        signals::decline_fault(signal, info, context, pc);
    }
}

/// Lets the thread go on towards an exception, if the fault is one that Java has an exception for.
fn recover(
    signal: c_int,
    info: &libc::siginfo_t,
    is_compiled: bool,
    context: &mut libc::ucontext_t,
) -> bool {
    // SAFETY: a fault comes with an address.
    let address = unsafe { info.si_addr() }.addr();
    // The files that are mapped in low memory are the runtime's own.
    let is_of_unsafe = u32::try_from(address).is_err() || info.si_code == libc::BUS_ADRALN;
    // SAFETY: compiled code has been interrupted, so no Rust frame is using the thread.
    match (signal, unsafe { Thread::current() }.filter(|_| is_compiled)) {
        (libc::SIGSEGV, Some(_)) if address < NULL_GUARD_SIZE as usize => {
            machine::feign_call(context, machine::stub(Entry::NullFault));
        }
        (libc::SIGILL, Some(thread)) => {
            // SAFETY: it lies in compiled code.
            let pc = unsafe { CodeAddress::from_bits(machine::interrupted_at(context)[0] as u32) };
            match Trap::at(pc) {
                None => machine::feign_call(context, machine::stub(Entry::ZeroFault)),
                Some(Trap::Return) => machine::feign_call(context, machine::stub(Entry::Withdrawn)),
                Some(Trap::Entry) => {
                    thread.callee().store(pc.bits(), Ordering::Relaxed);
                    machine::feign_jump(context, machine::stub(Entry::Redirect));
                }
            }
        }
        (libc::SIGBUS, Some(thread)) if is_of_unsafe => {
            machine::skip_access(context);
            thread.post_fault();
        }
        (libc::SIGBUS, None) if is_of_unsafe => return threads::abandon_attempt(context),
        _ => return false,
    }
    true
}
