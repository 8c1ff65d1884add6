//! Compiled code: mapping it, entering it, serving it and walking its frames (`docs/abi.md`).

pub(crate) mod awaited;
mod cache;
mod call_out;
pub(crate) mod closing;
pub(crate) mod copy;
mod counters;
mod deoptimize;
mod dispatch;
mod faults;
mod forwarding;
mod frames;
mod held_locks;
mod helpers;
mod image;
mod installed;
mod interruption;
mod leaves;
mod machine;
pub(crate) mod portable;
pub(crate) mod promotion;
mod serve;
pub(crate) mod shortcuts;
mod slots;
mod stress;
mod unit;
mod withdrawal;

pub(crate) use cache::{
    CodeCache, Refusal, code_used, has_withdrawn_code, sweep, withdraw_dying, withdraw_stale,
};
pub(crate) use call_out::{CallOut, FrozenFrames};
pub(crate) use dispatch::purge_dispatch_caches;
pub(crate) use frames::{Stop, frames};
pub(crate) use helpers::flush_variable_caches;
pub(crate) use image::Image;
pub(crate) use installed::{ClassTable, Installed, Premises};
pub(crate) use interruption::Interruption;
pub(crate) use machine::{caller, publish, publish_code};
use oatmill_model::Helper;
use oatmill_model::layout::ThreadRecord;

use self::machine::Registers;
use self::serve::{Entry, Exit};
use self::unit::{Unit, is_compiled_code};
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::ground::state;

state! {
    mod awaited, cache, closing, dispatch, helpers, image, machine, promotion, shortcuts;
}

/// Makes the stubs, and takes the signals of faults.
pub(crate) fn start() -> std::io::Result<()> {
    machine::install()?;
    faults::install()
}

/// The entry of a method that may have no compiled code.
pub(crate) fn bridge() -> CodeAddress {
    machine::stub(Entry::Bridge)
}

/// Runs a method's compiled code. See [`crate::execution::call::call_words`].
///
/// # Safety
///
/// The words suit the method's type, and no safepoint has come since they were taken.
#[inline]
pub(crate) unsafe fn call(
    thread: &Thread,
    method: Method,
    entry: CodeAddress,
    args: &[u64],
) -> Result<u64> {
    // SAFETY: it has the same contract.
    let result =
        unsafe { call_with(thread, entry, method.arg_kinds(), args, method.result_kind()) };
    thread.check_fault().and(result)
}

/// # Safety
///
/// The code takes these kinds, the words have them, and no safepoint has come since they were taken.
#[inline]
unsafe fn call_with(
    thread: &Thread,
    entry: CodeAddress,
    kinds: &[Kind],
    args: &[u64],
    result: Option<Kind>,
) -> Result<u64> {
    // SAFETY: it has the same contract.
    let result = unsafe { machine::call(thread, entry, kinds, args, result) };
    if thread.has_exception() { Err(Thrown) } else { Ok(result) }
}

/// Serves compiled code that has come to Rust, and meanwhile keeps it from being freed.
#[inline]
fn serve(thread: &Thread, entry: Entry, registers: &mut Registers) -> Exit {
    let is_unseen = matches!(entry, Entry::Enter | Entry::Helper(Helper::Deoptimize));
    if is_unseen {
        serve_unseen(thread, entry, registers)
    } else {
        serve::serve(thread, entry, registers)
    }
}

#[cold]
fn serve_unseen(thread: &Thread, entry: Entry, registers: &mut Registers) -> Exit {
    let code = Activation::Unseen(registers.stop().pc);
    thread.within(code, || serve::serve(thread, entry, registers))
}

/// What compiled code needs of a new thread.
pub(crate) fn thread_record() -> ThreadRecord {
    let stub = |entry| u64::from(machine::stub(entry).bits());
    ThreadRecord {
        stack_limit: 0,
        enter_stub: stub(Entry::Enter),
        allocation_top: 0,
        allocation_end: 0,
        requests: 0,
        callee: 0,
        exception: 0,
        result: 0,
        lock_id: 0,
        object: 0,
        helpers: std::array::from_fn(|index| machine::helper_entry(Helper::ALL[index])),
    }
}
