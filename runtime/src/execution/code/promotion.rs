//! Finds the code that stays hot, and has its method studied and then compiled speculatively.
//!
//! Such code counts nothing, so it is sampled. A thread of our own asks for a safepoint whenever the
//! process has used some more time, and the next entry check or loop that serves one says where it is.
//! Other code calls stored code by its address, so that of a hot method gets a jump to its record.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::frames::Stop;
use super::unit::{FoundSite, Unit};
use super::{Image, is_compiled_code, machine};
use crate::classes::{Body, Dependent, StoredCode};
use crate::execution::jit::Grade;
use crate::execution::prelude::*;
use crate::execution::{EXECUTION, interpreter, jit, method_trace};
use crate::ground::config::JitOptions;
use crate::ground::state;
use crate::threads;

const INTERVAL: Duration = Duration::from_millis(4);
/// A method has by then taken some ten times as long as it will to profile and to compile it.
const DEFAULT_SAMPLES: u16 = 8;
/// A run that is shorter has nothing to gain.
const DEFAULT_DELAY: Duration = Duration::from_millis(200);
/// A larger method would wait too long in the interpreter.
const MAX_BYTECODE_SIZE: u32 = 8000;
const STACK_SIZE: usize = 128 << 10;

state! {
    is_due: AtomicBool = AtomicBool::new(false),
    /// By where its code starts, how many samples have met a stored method.
    tallies: LazyLock<Mutex<FxHashMap<CodeAddress, u16>>> = LazyLock::new(Mutex::default),
}

/// A run that is to be repeatable has no sampler, unless it asks for one.
pub(crate) fn samples(options: JitOptions) -> u16 {
    options.samples.unwrap_or(if options.waits { 0 } else { DEFAULT_SAMPLES })
}

/// Without a sampler, code only stays as it is.
pub(crate) fn start(options: JitOptions) {
    let tick = move || {
        let mut pause = options.samples.map_or(DEFAULT_DELAY, |_| INTERVAL);
        while sleep_while_process_uses(std::mem::replace(&mut pause, INTERVAL)) {
            EXECUTION.code.promotion.is_due.store(true, Ordering::Relaxed);
            Thread::for_each(|it| _ = it.is_running().then(|| it.request_safepoint()));
        }
    };
    if samples(options) > 0 && !method_trace::is_exact() {
        let _ = threads::spawn_helper("JIT sampler", STACK_SIZE, tick);
    }
}

/// So a program that is idle is not woken. Says whether the system can do that.
fn sleep_while_process_uses(time: Duration) -> bool {
    let time = libc::timespec { tv_sec: 0, tv_nsec: time.subsec_nanos().into() };
    let (clock, left) = (libc::CLOCK_PROCESS_CPUTIME_ID, std::ptr::null_mut());
    // SAFETY: it reads only that value.
    matches!(unsafe { libc::clock_nanosleep(clock, 0, &raw const time, left) }, 0 | libc::EINTR)
}

/// Takes any sample that is due at an entry check. The time since the last safepoint is mostly the
/// caller's, so that counts too. This is a safepoint.
pub(super) fn sample_call(thread: &Thread, callee: Stop, caller: Stop) {
    sample(thread, &[callee, caller], false);
}

/// The same at a loop's suspend check.
pub(super) fn sample_loop(thread: &Thread, stop: Stop) {
    sample(thread, &[stop], true);
}

fn sample(thread: &Thread, stops: &[Stop], is_in_loop: bool) {
    if EXECUTION.code.promotion.is_due.swap(false, Ordering::Relaxed) {
        let stops = stops.iter().filter(|stop| is_compiled_code(stop.pc));
        stops.for_each(|&stop| count(thread, stop, is_in_loop));
    }
}

#[cold]
fn count(thread: &Thread, stop: Stop, is_in_loop: bool) {
    let (site, Some(needed)) = (FoundSite::of(stop), jit::options().map(samples)) else { return };
    let is_due = |samples: u32, bytecode_size| {
        samples + 1 >= needed.into() && bytecode_size <= MAX_BYTECODE_SIZE && jit::has_leisure()
    };
    match (site.unit(), site.stored()) {
        (Unit::Jit(code), _) if code.grade == Grade::Optimized && !code.is_withdrawn() => {
            if is_due(code.tally.fetch_add(1, Ordering::Relaxed), code.blob.bytecode_size()) {
                interpreter::study(code.method);
                code.close();
            }
        }
        // Portable code has counters, as the JIT's baseline code has.
        (_, Some((image, compiled))) if !image.is_portable() => {
            let mut all = EXECUTION.code.promotion.tallies.lock().unwrap();
            let tally = all.entry(site.start).or_default();
            let earlier = std::mem::replace(tally, tally.saturating_add(1));
            drop(all);
            // In a method with no frame and no entry check, a loop could start under the jump.
            let has_room = site.shape.size > 0 || !is_in_loop;
            if has_room && is_due(earlier.into(), compiled.bytecode_size()) {
                promote(thread, image, compiled);
            }
        }
        _ => {}
    }
}

/// Frames that are running the stored code go on with it.
fn promote(thread: &Thread, image: &'static Image, compiled: oatmill_oat::Method<'static>) {
    let (method, start) = (image.method(compiled), image.code_of(compiled));
    let is_stored = || matches!(method.body(), Body::Compiled(entry) if entry == start);
    if !is_stored() || method.reference().name == "<clinit>" {
        return;
    }
    thread.stop_the_world(|_| {
        // SAFETY: the world is stopped, and no frame will come back to the method's first bytes.
        if is_stored() && unsafe { machine::divert(start, method.record()) }.is_some() {
            interpreter::study(method);
            method.withdraw_entry(start);
        }
    });
}
