//! The ways between Rust and compiled code.
//!
//! The host's module has what is written in its instructions: the stubs' bytes, the frame of a call
//! out to Rust, the call in from Rust, and the fast paths. The other files serve every host.

mod arguments;
mod diversions;
#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
mod host;
mod stubs;

#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
compile_error!("the runtime has been ported only to x86_64 and aarch64");

use std::io;

pub(super) use arguments::{FLOAT_ARGS, INTEGER_ARGS, call, clean};
pub(super) use diversions::divert;
pub(super) use host::accesses::skip_access;
pub(crate) use host::publish;
pub(super) use host::{
    CALL_REACH, Registers, feign_call, feign_jump, interrupted_at, publish_code, trap,
};
use oatmill_oat::SiteKind;
pub(super) use stubs::{forwarding_stub, function_stub, helper_entry, shortcut_stub, stub};

use super::frames::Stop;
use crate::ground::state;

state! {
    mod diversions;
}

pub(super) fn install() -> io::Result<()> {
    host::start()?;
    stubs::install()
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
