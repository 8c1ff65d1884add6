//! Finds the code that stays hot, and has its method studied and then compiled speculatively.
//!
//! Such code counts nothing, so it is sampled. A thread of our own asks for a safepoint whenever the
//! process has used some more time, and the next entry check or loop that serves one says where it is.
//! Other code calls stored code by its address, so that of a hot method gets a jump to its record.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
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
/// That falls by one for each second of CPU time, as far as this.
const LEAST_SAMPLES: u32 = 2;
const SAMPLES_PER_STEP: u32 = 250;
const HIDDEN_FACTOR: u32 = 4;
const MAX_FRAMES: usize = 64;
/// A run that is shorter has nothing to gain.
const DEFAULT_DELAY: Duration = Duration::from_millis(200);
/// A larger method would wait too long in the interpreter.
const MAX_BYTECODE_SIZE: u32 = 8000;
const STACK_SIZE: usize = 128 << 10;

state! {
    is_due: AtomicBool = AtomicBool::new(false),
    taken: AtomicU32 = AtomicU32::new(0),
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
    sample(thread, Some(callee), caller);
}

/// The same at a loop's suspend check.
pub(super) fn sample_loop(thread: &Thread, stop: Stop) {
    sample(thread, None, stop);
}

/// A hidden method only passes calls on, so its caller counts as well.
fn sample(thread: &Thread, callee: Option<Stop>, stop: Stop) {
    if !EXECUTION.code.promotion.is_due.swap(false, Ordering::Relaxed) {
        return;
    }
    let Some(options) = jit::options() else { return };
    // The longer a program has run, the less it takes to repay a compilation.
    let earlier = EXECUTION.code.promotion.taken.fetch_add(1, Ordering::Relaxed);
    let needed = u32::from(samples(options));
    let needed = needed.saturating_sub(earlier / SAMPLES_PER_STEP).max(needed.min(LEAST_SAMPLES));
    let visit = |stop: Stop| {
        let site = is_compiled_code(stop.pc).then(|| FoundSite::of(stop))?;
        let is_hidden = site.java_frames().last()?.method.is_hidden();
        // Such a method is best inlined, so its caller is to come first.
        count(
            thread,
            &site,
            if is_hidden { needed * HIDDEN_FACTOR } else { needed },
            callee.is_none(),
        );
        is_hidden.then_some(())
    };
    callee.and_then(visit);
    let callers = |&stop: &Stop| visit(stop).map(|()| machine::caller(stop.frame_pointer));
    std::iter::successors(Some(stop), callers).take(MAX_FRAMES).for_each(drop);
}

#[cold]
fn count(thread: &Thread, site: &FoundSite, needed: u32, is_in_loop: bool) {
    let is_due = |samples: u32, bytecode_size| {
        samples + 1 >= needed && bytecode_size <= MAX_BYTECODE_SIZE && jit::has_leisure()
    };
    match (site.unit(), site.stored()) {
        (Unit::Jit(code), _) if code.grade == Grade::Optimized && !code.is_withdrawn() => {
            let earlier = code.tally.fetch_add(1, Ordering::Relaxed);
            if is_due(earlier, code.blob.bytecode_size()) {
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
