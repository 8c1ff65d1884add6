//! The stubs, which give code of this process an address that is low, and the same in every process.

use std::io;

use oatmill_model::Helper;

use super::host::{self, fast_paths};
use crate::execution::EXECUTION;
use crate::execution::code::forwarding::forward;
use crate::execution::code::leaves::leaf;
use crate::execution::code::serve::Entry;
use crate::execution::code::shortcuts::SHORTCUTS;
use crate::execution::prelude::*;
use crate::memory;

const STUB_SIZE: u32 = 32;

/// Assembly with a convention of its own.
pub(super) type Routine = extern "C" fn();

/// What a stub does.
pub(super) enum Stub {
    /// Goes to Rust, as the entry of this number.
    CallOut(usize),
    Jump(Routine),
    /// Jumps with an address in a scratch register.
    JumpWith(Routine, *const ()),
}

fn numbered_stub(number: usize) -> CodeAddress {
    // SAFETY: `install` writes a stub for each number.
    unsafe { CodeAddress::from_bits(memory::STUBS.start + number as u32 * STUB_SIZE) }
}

pub(in crate::execution::code) fn stub(entry: Entry) -> CodeAddress {
    numbered_stub(entry.number())
}

pub(in crate::execution::code) fn forwarding_stub() -> CodeAddress {
    numbered_stub(Entry::COUNT)
}

pub(in crate::execution::code) fn shortcut_stub(index: usize) -> CodeAddress {
    numbered_stub(Entry::COUNT + 1 + index)
}

pub(in crate::execution::code) fn function_stub(index: usize) -> CodeAddress {
    shortcut_stub(SHORTCUTS.len() + index)
}

/// Where compiled code goes for a helper.
pub(in crate::execution::code) fn helper_entry(helper: Helper) -> u64 {
    let fast_path = fast_paths::fast_path(helper).map(|code| code as *const ());
    let direct = fast_path.or_else(|| leaf(helper).filter(|_| fast_paths::CALL_LEAF.is_none()));
    direct.map_or(stub(Entry::Helper(helper)).bits().into(), |code| code.expose_provenance() as u64)
}

pub(super) fn install() -> io::Result<()> {
    memory::reserve(memory::STUBS.start..memory::TRAMPOLINES.end)?;
    // SAFETY: the stubs have just been reserved, and nothing runs them yet.
    let write =
        |place: CodeAddress, stub| unsafe { place.address().write_slice(&host::encode(stub)) };
    for number in 0..Entry::COUNT {
        write(numbered_stub(number), entry_stub(Entry::from_number(number)));
    }
    write(forwarding_stub(), Stub::JumpWith(fast_paths::try_forwarding, forward as _));
    for (index, &(_, _, shortcut)) in SHORTCUTS.iter().enumerate() {
        write(shortcut_stub(index), Stub::JumpWith(fast_paths::try_shortcut, shortcut as _));
    }
    for (index, address) in EXECUTION.code.shortcuts.function_addresses.iter().enumerate() {
        let address = address.as_ptr().cast();
        write(function_stub(index), Stub::JumpWith(fast_paths::try_function, address));
    }
    let (stubs, protection) = (Address(memory::STUBS.start), libc::PROT_READ | libc::PROT_EXEC);
    // SAFETY: the range is ours.
    if unsafe { libc::mprotect(stubs.pointer(), memory::STUBS.len(), protection) } != 0 {
        return Err(io::Error::last_os_error());
    }
    host::publish_code(
        stubs.0..function_stub(EXECUTION.code.shortcuts.function_addresses.len()).bits(),
    );
    Ok(())
}

fn entry_stub(entry: Entry) -> Stub {
    match (entry, fast_paths::CALL_LEAF) {
        (Entry::Link, _) => Stub::Jump(fast_paths::link),
        (Entry::Helper(helper), Some(adapter)) if let Some(leaf) = leaf(helper) => {
            Stub::JumpWith(adapter, leaf)
        }
        _ => Stub::CallOut(entry.number()),
    }
}
