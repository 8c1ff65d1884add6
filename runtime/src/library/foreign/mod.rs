//! The calls of the foreign function API (`docs/foreign.md`).
//!
//! The JDK works out where each value goes, which we read as a [`shape`]. Cranelift then compiles a
//! stub for it. Code is never freed: downcalls of one shape share theirs, and an upcall's is used again.

mod downcalls;
mod shape;
mod upcalls;

use std::sync::Mutex;

pub(crate) use downcalls::make_downcall;
use oatmill_compiler::{Cpu, Isa, Target};
pub(crate) use upcalls::{free_upcall, make_upcall};

use crate::execution::code;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::memory::{self, FOREIGN_STUBS};

const ALIGNMENT: usize = 16;

state! {
    mod downcalls, upcalls;

    room: Mutex<Option<Room>> = Mutex::new(None),
}

/// What is left of the memory for stubs.
struct Room {
    target: Target,
    writable: &'static mut [u8],
}

impl Room {
    fn new() -> Option<Self> {
        let target = Target::new(Isa::host()?, Cpu::Native).ok()?;
        Some(Self { target, writable: memory::map_twice(FOREIGN_STUBS).ok()?.0 })
    }
}

/// Installs what `compile` makes for an address, and returns the entry that it names in that, unless
/// there is no room. This is no safepoint.
fn install(compile: impl FnOnce(&Target, u32) -> (Vec<u8>, usize)) -> Option<CodeAddress> {
    let mut room = LIBRARY.foreign.room.lock().unwrap();
    if room.is_none() {
        *room = Room::new();
    }
    let Room { target, writable } = room.as_mut()?;
    let start = FOREIGN_STUBS.end - writable.len() as u32;
    let (bytes, entry) = compile(target, start);
    writable.split_off_mut(..bytes.len().next_multiple_of(ALIGNMENT))?[..bytes.len()]
        .copy_from_slice(&bytes);
    code::publish_code(start..start + bytes.len() as u32);
    // SAFETY: the stub has just been put there.
    Some(unsafe { CodeAddress::from_bits(start + entry as u32) })
}

fn throw_no_room(thread: &Thread, stub: &str) -> Thrown {
    Exception::OUT_OF_MEMORY.throw(thread, format_args!("Failed to allocate {stub} stub"))
}
