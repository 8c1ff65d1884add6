//! The dispatch loop, with calls, returns and unwinding.

use std::hint::cold_path;

use super::frame::{Frame, Frames};
use super::instruction::Instruction;
use super::quick::{Cursor, Next, is_requested};
use super::slow::{self, Then};
use super::study;
use super::target::CallTarget;
use crate::classes::Body;
use crate::execution::call::call_words;
use crate::execution::code;
use crate::execution::code::shortcuts::ShortWay;
use crate::execution::continuation::is_yielding;
use crate::execution::prelude::*;

/// Runs the first of `frames` to its end.
pub(super) fn execute(thread: &Thread, frames: &Frames) -> Result<u64> {
    let mut frame = frames.top().expect("there is a first frame");
    let mut at = frame.current();
    poll(thread);
    // If the dispatch straddles two cache lines, the whole loop is a fifth slower. With this, only
    // a change to the loop itself can move it there, which the benchmark's `interpreting` shows.
    // SAFETY: it only pads the code.
    unsafe { std::arch::asm!(".p2align 6", options(nomem, nostack, preserves_flags)) };
    loop {
        let target = match Cursor(frame, at).quick(thread) {
            Some(Next::Go(next)) => {
                at = next;
                continue;
            }
            Some(Next::Return) => {
                let word: u64 = frame.get(at.left);
                let Some(caller) = frames.pop(frame) else { return Ok(word) };
                (frame, at) = resume(caller, word);
                continue;
            }
            Some(Next::Call(target)) => target,
            None => match slow::step(thread, frame, at) {
                Ok(Then::Call(target)) => target,
                Ok(Then::Proceed) => {
                    at = at.ahead(1);
                    continue;
                }
                Ok(Then::Retry) => continue,
                Ok(Then::Transfer(rest)) => {
                    (frame, at) = match (rest.run(thread, frames, frame), frames.top()) {
                        (None, _) => (frame, frame.current()),
                        (Some(outcome), Some(caller)) => {
                            finish_call(thread, frames, caller, outcome)?
                        }
                        (Some(outcome), None) => return outcome,
                    };
                    continue;
                }
                Err(thrown) => {
                    (frame, at) = unwind(thread, frames, thrown)?;
                    continue;
                }
            },
        };
        frame.set_calling(at);
        frame.pass(at);
        let is_studied = frame.program().study.has_begun();
        let start = match target.plain_start() {
            Some(start) if !is_studied => start,
            _ => {
                // The processor predicts the interpreter's jumps from the last few that were taken,
                // so the way into an interpreted callee is laid out straight.
                cold_path();
                let is_followed = is_studied && study::follows(target.method);
                match if is_followed { Body::Bytecode } else { target.method.body() } {
                    Body::Bytecode if let Some(start) = target.find_start() => start,
                    body => {
                        let outcome = call_out(thread, frame, target, body, is_studied);
                        (frame, at) = finish_call(thread, frames, frame, outcome)?;
                        continue;
                    }
                }
            }
        };
        (frame, at) = match frames.push(frame, start) {
            Some(inner) => {
                poll(thread);
                (inner, start.first)
            }
            None => {
                cold_path();
                let outcome = super::run_deeper(thread, start.program, frame.passed(target.method));
                finish_call(thread, frames, frame, outcome)?
            }
        };
    }
}

/// Calls a method that gets no frame here, with the arguments that `frame` has just passed.
#[inline(always)]
fn call_out(
    thread: &Thread,
    frame: Frame,
    target: &CallTarget,
    body: Body,
    is_studied: bool,
) -> Result<u64> {
    let (method, args) = (target.method, frame.passed(target.method));
    // SAFETY: they suit the method, and no safepoint has come since they were passed.
    unsafe {
        match body {
            Body::Compiled(entry) => code::call(thread, method, entry, args),
            Body::Adapter(_) if is_studied => study::call_through(thread, method, args),
            _ => call_other(thread, (method, target.short_way), args),
        }
    }
}

/// It does not borrow the target, which is freed if the receiver's class dies meanwhile.
///
/// # Safety
///
/// The words suit the method's type, and no safepoint has come since they were taken.
#[inline(never)]
unsafe fn call_other(
    thread: &Thread,
    (method, short_way): (Method, Option<ShortWay>),
    args: &[u64],
) -> Result<u64> {
    // SAFETY: the caller vouches for them, and a short way that declines has met no safepoint.
    unsafe {
        let word = short_way.and_then(|way| way.call(thread, method, args));
        word.map_or_else(|| call_words(thread, method, args), Ok)
    }
}

/// A frame, and the instruction that it runs next.
type Place = (Frame, &'static Instruction);

#[inline(always)]
pub(super) fn finish_call(
    thread: &Thread,
    frames: &Frames,
    caller: Frame,
    outcome: Result<u64>,
) -> Result<Place> {
    match outcome {
        Ok(word) => Ok(resume(caller, word)),
        Err(thrown) => unwind(thread, frames, thrown),
    }
}

/// Gives a frame the result of its call.
#[inline(always)]
fn resume(caller: Frame, word: u64) -> Place {
    let call = caller.current();
    caller.set(call.result, word);
    (caller, call.ahead(1))
}

/// The safepoint of a frame that has just begun.
#[inline(always)]
fn poll(thread: &Thread) {
    if is_requested(thread) {
        thread.safepoint();
    }
}

/// Ends frames until one has a handler for its current instruction.
#[cold]
fn unwind(thread: &Thread, frames: &Frames, thrown: Thrown) -> Result<Place> {
    while let Some(frame) = frames.top().filter(|_| !is_yielding(thread)) {
        let program = frame.program();
        if let Some(handler) = program.origin(frame.current()).handler {
            return Ok((frame, &program.code[handler.get() as usize]));
        }
        frames.pop(frame);
    }
    Err(thrown)
}
