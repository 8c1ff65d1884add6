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

pub(super) use arguments::{FLOAT_ARGS, INTEGER_ARGS, call, call_again, clean};
pub(super) use diversions::{JUMP_SIZE, divert};
pub(super) use host::accesses::skip_access;
pub(super) use host::{
    CALL_REACH, DEAD_AFTER_CALL, Registers, feign_call, feign_jump, interrupted_at, trap,
};
pub(crate) use host::{publish, publish_code};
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
pub(crate) fn caller(frame_pointer: u64) -> Stop {
    // One load of both would wait for the two stores, if they are fresh.
    // SAFETY: a compiled frame's frame pointer points at its caller's, below the return address.
    let [frame_pointer, pc] =
        [0, 1].map(|at| unsafe { stack_word(frame_pointer).add(at).read_volatile() });
    Stop { pc, kind: SiteKind::Call, frame_pointer }
}

/// Where the words end that Rust's call into compiled code has pushed, given where that is stopped.
pub(super) fn end_of_call_in(stop: Stop) -> u64 {
    stop.frame_pointer - u64::from(host::CALL_IN_FRAME)
}

/// Corrects the frame pointers in a copy of these registers and the frames above them, which takes
/// so many bytes and has moved by `distance`.
///
/// # Safety
///
/// That copy is there.
pub(super) unsafe fn relocate(registers: *mut Registers, size: usize, distance: u64) {
    let end = (registers.expose_provenance() + size) as u64;
    // SAFETY: each frame pointer before the end points at the next.
    unsafe {
        let mut link = &raw mut (*registers).frame_pointer;
        loop {
            *link = (*link).wrapping_add(distance);
            if *link >= end {
                return;
            }
            link = stack_word(*link);
        }
    }
}
