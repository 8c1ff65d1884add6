//! The longer look that a method gets before it is compiled speculatively.
//!
//! Compiled code gathers no profile. So while a method is studied, its frames also interpret the
//! callees that might be inlined, each until that has been studied too.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use oatmill_compiler::jit::{MAX_CALLEE_BYTES, has_intrinsic};
use oatmill_ir::StateItem;

use super::profile::Profile;
use super::program::Program;
use crate::classes::{Body, Forecast};
use crate::execution::call::call_words;
use crate::execution::prelude::*;

const NOT_BEGUN: u8 = 0;
const RIPE: u8 = 1;
/// A study lasts so many of the counter's alarms.
const ALARMS: u8 = 5;

#[derive(Debug, Default)]
pub(super) struct Study {
    /// Above [`RIPE`], it falls by one at each alarm.
    stage: AtomicU8,
    /// How often its speculative code has been withdrawn.
    setbacks: AtomicU32,
    /// The points of its frames at which a guess has failed.
    failures: Mutex<Vec<StateItem<'static>>>,
}

/// Why a method is studied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motive {
    Sampled,
    /// A frame that is studied has called it, or one that has guessed wrongly has it inlined.
    Called,
}

impl Study {
    #[inline(always)]
    pub(super) fn has_begun(&self) -> bool {
        self.stage.load(Relaxed) != NOT_BEGUN
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.stage.load(Relaxed) > RIPE
    }

    pub(super) fn note_alarm(&self) {
        _ = self.stage.try_update(Relaxed, Relaxed, |stage| (stage > RIPE).then(|| stage - 1));
    }
}

fn program(method: Method) -> Option<&'static Program> {
    method.annex().get::<Program>()
}

/// Has a method studied, or studied again. This is no safepoint.
fn begin(method: Method, motive: Motive) -> Option<&'static Program> {
    let program = program(method).or_else(|| super::translate(method).ok())?;
    Profile::attach(program);
    if program.study.stage.swap(RIPE + ALARMS, Relaxed) == NOT_BEGUN {
        super::observed::note_study(method, motive);
    }
    Some(program)
}

/// Has a method studied, unless it has been.
pub(crate) fn study(method: Method) {
    if program(method).is_none_or(|program| !program.study.has_begun()) {
        begin(method, Motive::Sampled);
    }
}

/// Whether a call from a studied frame is to be interpreted. This is no safepoint.
#[inline(never)]
pub(super) fn follows(callee: Method) -> bool {
    if callee.successor().is_some() {
        return false;
    }
    // The code of method handles is shared, and is the way to callees that may be new.
    let is_glue = || callee.class().loader() == Loader::boot() && callee.is_hidden();
    if let Some(program) = program(callee).filter(|program| program.study.has_begun()) {
        return program.study.is_under_way() || is_glue();
    }
    callee.bytecode_size().is_some_and(|size| size <= MAX_CALLEE_BYTES || is_glue())
        && !has_intrinsic(callee.reference())
        && begin(callee, Motive::Called).is_some()
}

/// Calls an adapter for a studied frame, and [follows] the call that it makes.
///
/// # Safety
///
/// The words suit the adapter's type, and no safepoint has come since they were taken.
#[inline(never)]
pub(super) unsafe fn call_through(thread: &Thread, adapter: Method, args: &[u64]) -> Result<u64> {
    let onward = thread.without_safepoint(|_, proof| {
        let Body::Adapter(body) = adapter.body() else { return None };
        let reference = |(&word, &kind)| {
            // SAFETY: the caller vouches for them.
            (kind == Kind::Ref).then(|| unsafe { RawRef::from_bits(word as u32) })?
        };
        let objects = Vec::from_iter(args.iter().zip(adapter.arg_kinds()).map(reference));
        let others = args.split_last().map_or(args, |it| it.1);
        Some(match body.foresee(&objects, proof)? {
            Forecast::Appends(callee, last) => {
                (callee, args.iter().copied().chain(last.map(|it| it.bits().into())).collect())
            }
            Forecast::Calls(callee) if callee.is_static() || objects[0].is_some() => {
                (callee, others.to_vec())
            }
            Forecast::Dispatches(callee) => {
                (objects[0]?.class().select_plainly(callee)?, others.to_vec())
            }
            _ => return None,
        })
    });
    // SAFETY: the callee takes these words, and nothing here is a safepoint unless it throws.
    unsafe {
        match onward {
            Some((callee, words)) if follows(callee) => {
                thread.check_stack().and_then(|()| super::run(thread, callee, &words))
            }
            _ => call_words(thread, adapter, args),
        }
    }
}

/// Whether a method has been studied, or is being.
pub(crate) fn is_studied(method: Method) -> bool {
    program(method).is_some_and(|program| program.study.has_begun())
}

/// Keeps the guess at this point from being made again, and has the way on from there profiled.
pub(crate) fn note_failure(method: Method, point: StateItem<'static>) {
    let Some(program) = begin(method, Motive::Called) else { return };
    let mut failures = program.study.failures.lock().unwrap();
    if !failures.contains(&point) {
        failures.push(point);
    }
}

pub(crate) fn has_failed(method: Method, point: StateItem<'_>) -> bool {
    program(method).is_some_and(|it| it.study.failures.lock().unwrap()[..].contains(&point))
}

/// Must be told when a method's speculative code is withdrawn.
pub(crate) fn note_setback(method: Method) {
    if let Some(Study { stage, setbacks, .. }) = program(method).map(|program| &program.study) {
        setbacks.fetch_add(1, Relaxed);
        stage.store(RIPE + ALARMS / 2, Relaxed);
    }
}

pub(crate) fn setbacks(method: Method) -> u32 {
    program(method).map_or(0, |program| program.study.setbacks.load(Relaxed))
}
