//! Samples the threads' stacks, without stopping the world.
//!
//! At each tick the sampler reads a thread's clocks and asks it for a safepoint. There the thread
//! walks its own stack, and records it under the time of the tick. A blocked thread does so as it
//! wakes, with the stack that it had all along, and costs nothing until then.

use std::io;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use oatmill_traces::Moment;

use super::{TRACER, Tracer};
use crate::prelude::*;

/// A thread sits out a tick for every so many frames, so that a deep stack costs no more.
const FRAMES_PER_TICK: usize = 500;

/// What passes between the sampler and one thread.
#[derive(Default)]
pub(super) struct Request(Mutex<State>);

#[derive(Default)]
struct State {
    /// The tick that the thread has yet to answer.
    due: Option<Moment>,
    /// Whether it has answered one. Until then it may not have started, and so have no clock.
    has_answered: bool,
    ticks_off: usize,
}

pub(super) fn spawn(tracer: &'static Tracer, interval: Duration) -> io::Result<()> {
    let run = move || {
        loop {
            std::thread::sleep(interval);
            if tracer.is_recording() {
                Thread::for_each(|thread| tick(tracer, thread));
            }
        }
    };
    std::thread::Builder::new().name("sampler".into()).spawn(run).map(drop)
}

fn tick(tracer: &Tracer, thread: &Thread) {
    let mut state = thread.log.sample.0.lock().unwrap();
    if state.ticks_off > 0 {
        state.ticks_off -= 1;
    } else if state.due.is_none() {
        state.due = Some(match state.has_answered {
            true => tracer.now(thread),
            false => Moment { cpu: 0, wall: tracer.elapsed() },
        });
        thread.request_safepoint();
    }
}

/// Answers the sampler, if it has asked. The thread is the caller, at a safepoint, or is stopped.
pub(crate) fn take_due_sample(thread: &Thread, caller: &Thread) {
    let Some(tracer) = TRACER.get() else { return };
    let request = &thread.log.sample.0;
    let Some(moment) = request.lock().unwrap().due else { return };
    let mut stack = Vec::new();
    thread.walk(|frame| {
        stack.extend(super::is_traced(frame.method).then(|| frame.method.record()));
        ControlFlow::<()>::Continue(())
    });
    stack.reverse();
    // With no frames it may be past its end, and must not get a new track.
    if !stack.is_empty() {
        let name = || super::name_of(thread, caller);
        thread.log.with_track(tracer, name, moment, |track| track.change_to(&stack));
    }
    let ticks_off = stack.len() / FRAMES_PER_TICK;
    *request.lock().unwrap() = State { due: None, has_answered: true, ticks_off };
}
