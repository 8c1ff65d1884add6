//! Samples the threads' stacks, without stopping the world.
//!
//! At each tick the sampler reads a thread's clocks, and the thread then walks its own stack:
//!
//! - A blocked one does so as it wakes, with the stack that it had all along. It costs nothing
//!   until then.
//! - A running one gets a signal, since compiled code may run for long between safepoints, and in
//!   methods that have none. If its next safepoint is in the same frame, that adds what is inlined.
//! - One that the signal finds in the runtime or the interpreter does so at its next safepoint.

use std::ffi::c_int;
use std::io;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use oatmill_trace_file::Moment;

use super::{ThreadLog, Tracer, is_traced, name_of};
use crate::execution::EXECUTION;
use crate::execution::code::Interruption;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::threads;
use crate::threads::Peer;
use crate::threads::signals;

/// A thread sits out a tick for every so many frames, so that a deep stack costs no more.
const FRAMES_PER_TICK: usize = 500;
const STACK_SIZE: usize = 1 << 20;

/// What passes between the sampler and one thread.
#[derive(Default)]
pub(super) struct Request(Mutex<State>);

#[derive(Default)]
struct State {
    /// The tick that the thread has yet to answer.
    due: Option<Moment>,
    /// What the last signal found, until it is recorded.
    caught: Option<(Sample, Interruption)>,
    /// Known once the thread has answered. Until then it may not have started, and has no clock.
    system_thread: Option<libc::pthread_t>,
    ticks_off: usize,
}

struct Sample {
    moment: Moment,
    /// Method records, outermost first.
    stack: Vec<RecordAddress>,
}

/// Java code has no name for it.
fn signal() -> c_int {
    libc::SIGRTMIN()
}

pub(super) fn spawn(tracer: &'static Tracer, interval: Duration) -> io::Result<()> {
    signals::intercept(signal(), on_signal)?;
    let run = move || {
        loop {
            std::thread::sleep(interval);
            if tracer.is_recording() {
                Thread::for_each(|thread| tick(tracer, thread));
            }
        }
    };
    threads::spawn_helper("sampler", STACK_SIZE, run)
}

fn state(thread: Peer<'_>) -> MutexGuard<'_, State> {
    ThreadLog::of(thread).sample.0.lock().unwrap()
}

fn tick(tracer: &Tracer, thread: Peer<'_>) {
    let mut state = state(thread);
    if state.ticks_off > 0 {
        return state.ticks_off -= 1;
    }
    let (system_thread, is_late) = (state.system_thread, state.due.is_some());
    state.due.get_or_insert_with(|| match system_thread {
        Some(_) => tracer.now(thread),
        None => Moment { cpu: 0, wall: tracer.elapsed() },
    });
    drop(state);
    match system_thread.filter(|_| thread.is_running() && !is_late) {
        // SAFETY: a thread cannot end while it is visited.
        Some(target) => _ = unsafe { libc::pthread_kill(target, signal()) },
        None => thread.request_safepoint(),
    }
}

extern "C" fn on_signal(_: c_int, _: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    // SAFETY: it uses more than the `Peer` only if compiled code has been interrupted.
    let Some(thread) = (unsafe { Thread::current() }) else { return };
    if let Some(place) = Interruption::of(context) {
        let mut state = state(thread.peer());
        if let Some(moment) = state.due.take() {
            let mut stack =
                thread.within(Activation::Compiled(place.caller(), None), || walk(thread));
            stack.extend(is_traced(place.method).then(|| place.method.record()));
            if let Some((earlier, _)) = state.caught.replace((Sample { moment, stack }, place)) {
                state.record(thread, thread, &earlier);
            }
        }
    }
    thread.peer().request_safepoint();
}

/// Answers the sampler, if it has asked. The thread is the caller, at a safepoint, or is stopped.
pub(crate) fn take_due_sample(thread: &Thread, caller: &Thread) {
    let Some(tracer) = EXECUTION.method_trace.tracer.get() else { return };
    let mut state = state(thread.peer());
    if let Some((mut sample, place)) = state.caught.take() {
        if thread.last_stop().is_some_and(|stop| place.shares_frame_with(stop)) {
            let with_inlined = Some(walk(thread)).filter(|it| it.starts_with(&sample.stack));
            sample.stack = with_inlined.unwrap_or(sample.stack);
        }
        state.record(thread, caller, &sample);
    }
    if let Some(mut moment) = state.due.take() {
        if state.system_thread.is_none() {
            moment.cpu = tracer.now(thread.peer()).cpu;
        }
        state.record(thread, caller, &Sample { moment, stack: walk(thread) });
        // SAFETY: it has no preconditions.
        state.system_thread = std::ptr::eq(thread, caller).then(|| unsafe { libc::pthread_self() });
    }
}

impl State {
    fn record(&mut self, thread: &Thread, caller: &Thread, Sample { moment, stack }: &Sample) {
        self.ticks_off = stack.len() / FRAMES_PER_TICK;
        // With no frames the thread may be past its end, and must not get a new track.
        if let Some(tracer) = EXECUTION.method_trace.tracer.get().filter(|_| !stack.is_empty()) {
            let name = || name_of(thread, caller);
            ThreadLog::of(thread.peer())
                .with_track(tracer, name, *moment, |track| track.change_to(stack));
        }
    }
}

fn walk(thread: &Thread) -> Vec<RecordAddress> {
    let mut stack = Vec::new();
    thread.walk(|frame| {
        stack.extend(is_traced(frame.method).then(|| frame.method.record()));
        ControlFlow::<()>::Continue(())
    });
    stack.reverse();
    stack
}
