//! Moves hot stored code up to the JIT, which has a profile and the facts of the running program.
//!
//! Such code counts nothing, so it is sampled. A thread of our own asks for a safepoint whenever the
//! process has used some more time, and the next entry check or loop that serves one says where it is.
//! Other stored code calls a method by its address, so that of a hot one gets a jump to its record.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::frames::Stop;
use super::unit::FoundSite;
use super::{Image, is_compiled_code, machine};
use crate::classes::{Body, StoredCode};
use crate::execution::prelude::*;
use crate::execution::{EXECUTION, jit, method_trace};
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
    /// By where its code starts, how many more samples a method needs.
    lacking: LazyLock<Mutex<FxHashMap<CodeAddress, u16>>> = LazyLock::new(Mutex::default),
}

/// A run that is to be repeatable has no sampler, unless it asks for one.
fn samples(options: JitOptions) -> u16 {
    options.samples.unwrap_or(if options.waits { 0 } else { DEFAULT_SAMPLES })
}

/// Without a sampler, stored code only stays as it is.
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
        stops
            .filter_map(|&stop| count(stop, is_in_loop))
            .for_each(|(image, it)| promote(thread, image, it));
    }
}

/// Answers if the method is now to move up.
#[cold]
fn count(stop: Stop, is_in_loop: bool) -> Option<(&'static Image, oatmill_oat::Method<'static>)> {
    let site = FoundSite::of(stop);
    let (image, compiled) = site.stored()?;
    // Portable code has counters. Code that had a profile would lose its inlining, and gain nothing.
    if image.is_portable() || image.file.header().options.has_profile {
        return None;
    }
    // In a method with no frame and no entry check, a loop could start under the jump.
    let has_room = site.shape.size > 0 || !is_in_loop;
    let mut all = EXECUTION.code.promotion.lacking.lock().unwrap();
    let lacking = all.entry(site.start).or_insert(samples(jit::options()?));
    *lacking = lacking.saturating_sub(1);
    let is_ripe = *lacking == 0 && has_room && compiled.bytecode_size() <= MAX_BYTECODE_SIZE;
    (is_ripe && jit::has_leisure()).then_some((image, compiled))
}

/// Frames that are running the stored code go on with it.
#[cold]
fn promote(thread: &Thread, image: &'static Image, compiled: oatmill_oat::Method<'static>) {
    let (method, start) = (image.method(compiled), image.code_of(compiled));
    let is_stored = || matches!(method.body(), Body::Compiled(entry) if entry == start);
    if !is_stored() || method.reference().name == "<clinit>" {
        return;
    }
    thread.stop_the_world(|_| {
        // SAFETY: the world is stopped, and no frame will come back to the method's first bytes.
        if is_stored() && unsafe { machine::divert(start, method.record()) }.is_some() {
            method.withdraw_entry(start);
        }
    });
}
