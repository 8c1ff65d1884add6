//! Runs methods that have no compiled code.
//!
//! On its first call a method goes through its front end, like one that is compiled. [`select`]
//! turns that IR into steps that make their own checks, and [`assemble`] packs them into a
//! [`Program`] of fixed-size instructions over a frame's registers.
//!
//! The loop in [`execute`] has only the [`quick`] case of each instruction, and leaves all else to
//! [`slow`]: linking, after which the instruction is rewritten to a quick form, throwing, and
//! whatever needs the runtime. Frames lie in a buffer on the Rust stack, and interpreted callees
//! share their caller's while it has room. Which registers are roots is worked out by [`liveness`],
//! only for methods that a collection finds running.
//!
//! If anything will use a profile, a `Count` at the entry and in each loop feeds the method's
//! [`hotness`]. A warm method gets a [`profile`], which is [`observed`](mod@observed) from outside, and
//! a long loop moves into compiled code by [`replacement`]. Frames that compiled code gives up
//! [`resume`](mod@resume) here, and a method that stays hot comes back for a [`study`](mod@study).

mod assemble;
mod execute;
mod frame;
mod hotness;
mod instruction;
mod liveness;
mod observed;
mod profile;
mod program;
mod quick;
mod replacement;
mod resume;
mod select;
mod site;
mod slow;
mod source_map;
mod study;
mod target;
mod unloading;

use std::mem::MaybeUninit;

pub(crate) use frame::Frames;
use oatmill_ir::Arena;
pub(crate) use observed::{Observed, ObservedCall, methods_run, methods_studied, observed};
use program::Program;
pub(crate) use resume::{Point, Suspended, answer_of, resume, thaw};
pub(crate) use source_map::Answer;
pub(crate) use study::{has_failed, is_studied, note_failure, note_setback, setbacks, study};
pub(crate) use unloading::purge;

use self::hotness::Hotness;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::ground::state;

state! {
    mod observed;
}

/// See [`crate::execution::call::call_words`].
///
/// # Safety
///
/// The words suit the method's type, and no safepoint has come since they were taken.
pub(crate) unsafe fn run(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    let program = program_of(thread, method)?;
    // Rust cannot size a local at run time, so buffers come in a few sizes.
    match program.extent {
        ..=96 => run_in::<128>(thread, program, args),
        _ => run_deeper(thread, program, args),
    }
}

/// Runs a program that has a large frame, or whose callers have filled a buffer.
#[inline(never)]
fn run_deeper(thread: &Thread, program: &'static Program, args: &[u64]) -> Result<u64> {
    match program.extent {
        ..=448 => run_large::<512>(thread, program, args),
        449..=4096 => run_large::<4096>(thread, program, args),
        _ => run_large::<{ frame::MAX_EXTENT }>(thread, program, args),
    }
}

fn run_large<const WORDS: usize>(
    thread: &Thread,
    program: &'static Program,
    args: &[u64],
) -> Result<u64> {
    let here = (&raw const program).addr();
    thread.check_stack_at(here - size_of::<[u64; WORDS]>())?;
    run_in::<WORDS>(thread, program, args)
}

#[inline(never)]
fn run_in<const WORDS: usize>(
    thread: &Thread,
    program: &'static Program,
    args: &[u64],
) -> Result<u64> {
    let mut buffer = [const { MaybeUninit::uninit() }; WORDS];
    let frames = Frames::new(&mut buffer, program, args);
    thread.within(Activation::Interpreted(&raw const frames), || execute::execute(thread, &frames))
}

/// Unless it throws, this is no safepoint, so the caller's arguments stay good.
#[inline]
fn program_of(thread: &Thread, method: Method) -> Result<&'static Program> {
    let refuse = |cause| {
        let message = format!("{}: {cause}", method.reference());
        thread.scope(|thread| Exception::VERIFY.throw(thread, message))
    };
    method.annex().get::<Program>().map_or_else(|| translate(method).map_err(refuse), Ok)
}

#[cold]
fn translate(method: Method) -> std::result::Result<&'static Program, String> {
    let arena = Arena::with_capacity(16 << 10);
    let thresholds = crate::execution::jit::thresholds();
    let function =
        crate::execution::bytecode::build(&arena, method).map_err(|it| it.to_string())?;
    let selection = select::select(&function, thresholds.is_some());
    let program = assemble::assemble(method, &function, selection);
    let program = program.ok_or("the method needs too many registers")?;
    Ok(method.annex().get_or_init(|| {
        observed::note_first_call(method);
        crate::execution::code::portable::note_interpreted(method);
        let hotness = thresholds.map(Hotness::new).unwrap_or_default();
        Program { hotness, ..program }
    }))
}
