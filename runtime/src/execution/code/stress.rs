//! `-Xdeopt-stress`: frames go to the interpreter for no reason, and their code stays in use.
//!
//! The JIT's code tests [`chance`] before each safepoint. Stored baseline code is kept coming to
//! Rust, and is now and then taken over as it would be if it were withdrawn.

use std::cell::Cell;

use oatmill_model::Helper;

use super::deoptimize;
use super::frames::{Frame, Stop};
use super::machine::Registers;
use super::serve::{Entry, Exit};
use crate::execution::call;
use crate::execution::continuation::{is_mounted, is_yielding};
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::ground::config::config;

/// A thread's dice. A fixed period would keep step with a loop.
#[derive(Default)]
struct Dice(Cell<u64>);

/// Whether compiled code may go on.
pub(super) fn chance() -> bool {
    // SAFETY: only its locals are used.
    let thread = unsafe { Thread::current() }.expect("only an attached thread runs Java code");
    let Dice(state) = thread.local();
    state.set(state.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    config()
        .deopt_stress
        .is_none_or(|odds| !((state.get() >> u32::BITS) as u32).is_multiple_of(odds))
}

/// Changes how a frame that has been served goes on.
#[cold]
pub(super) fn meddle(
    thread: &Thread,
    (entry, stop): (Entry, Stop),
    registers: &mut Registers,
    outcome: Result<Exit>,
) -> Result<Exit> {
    let Some(frame) = Frame::at(stop).filter(Frame::is_resumable) else { return outcome };
    thread.peer().request_safepoint();
    // The frames of a call that is made below could not be frozen.
    let is_for_later = is_yielding(thread) || matches!(entry, Entry::Enter) && is_mounted(thread);
    // No real withdrawal finds a frame in a helper that is no safepoint.
    let is_safepoint = !matches!(entry, Entry::Helper(Helper::VariableKey));
    if is_for_later || !is_safepoint || chance() {
        return outcome;
    }
    let ended = match (entry, outcome) {
        (_, jump @ Ok(Exit::Jump(_))) => return jump,
        // A call of compiled code comes to Rust only as it begins.
        (Entry::Enter, Ok(_)) => {
            let callee = Frame::at(registers.stop()).expect("it has an entry check").describe()[0];
            let args = registers.args(callee.method.arg_kinds().iter().copied(), true);
            let args = Vec::from_iter(args.map(|(_, word)| *word));
            // SAFETY: they are the arguments that compiled code has passed.
            let call = || unsafe { call::call_words(thread, callee.method, &args) };
            let outcome = thread.within(Activation::Compiled(stop, None), call);
            outcome.map(|word| registers.set_result(word))
        }
        (_, outcome) => outcome.map(drop),
    };
    match ended {
        Err(thrown) if !frame.has_handler() => Err(thrown),
        _ => Ok(deoptimize::after_call(thread, registers, stop)),
    }
}
