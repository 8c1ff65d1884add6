//! Records the methods that threads enter and leave, as an ART method trace.
//!
//! Events come from trace [`points`] in each method, or from the [`sampler`], which compares a
//! thread's stack with what it was. A thread keeps its own on its [`track`], and hands them to the
//! one [`sink`] in batches.

mod points;
mod sampler;
mod sink;
mod track;

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use oatmill_trace_file::{Action, Measure, Moment, Summary};
pub(crate) use points::instrument;
pub(crate) use sampler::take_due_sample;
use track::ThreadLog;

use self::sink::Sink;
use crate::classes::jdk::lang::thread_name;
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::config::{TraceOptions, config};
use crate::ground::console::say;
use crate::ground::platform::read_clock;
use crate::ground::state;
use crate::threads::CpuClock;
use crate::threads::Peer;

const NANOS_PER_MICRO: u64 = 1000;

state! {
    tracer: OnceLock<Tracer> = OnceLock::new(),
}

struct Tracer {
    options: &'static TraceOptions,
    /// In microseconds of the monotonic clock.
    start: u64,
    is_recording: AtomicBool,
    /// How many more records there is room for, unless the trace is a stream.
    room: AtomicUsize,
    has_overflowed: AtomicBool,
    /// It is gone once the trace has ended.
    sink: Mutex<Option<Sink>>,
}

/// Whether every call must pass its callee's trace points.
#[inline]
pub(crate) fn is_exact() -> bool {
    EXECUTION.method_trace.tracer.get().is_some_and(|tracer| tracer.options.is_exact())
}

/// Before any Java code runs.
pub(crate) fn open() -> io::Result<()> {
    let Some(options) = &config().method_trace else { return Ok(()) };
    let naming = |cause| io::Error::other(format!("{:?}: {cause}", options.file));
    let start = monotonic_micros();
    let sink = File::create(&options.file).and_then(|file| Sink::new(file, options, start));
    let tracer = Tracer {
        options,
        start,
        is_recording: AtomicBool::new(false),
        room: AtomicUsize::new(options.buffer_size as usize / options.clock.record_size()),
        has_overflowed: AtomicBool::new(false),
        sink: Mutex::new(Some(sink.map_err(naming)?)),
    };
    let tracer = EXECUTION.method_trace.tracer.get_or_init(|| tracer);
    options.sampling_interval.map_or(Ok(()), |interval| sampler::spawn(tracer, interval))
}

/// On the main thread, before the main class is loaded.
pub(crate) fn start(thread: &Thread) {
    if let Some(tracer) = EXECUTION.method_trace.tracer.get() {
        tracer.is_recording.store(true, Ordering::Relaxed);
        ThreadLog::of(thread.peer()).with_track(
            tracer,
            || name_of(thread, thread),
            tracer.now(thread.peer()),
            |_| (),
        );
    }
}

/// `Helper::Trace`. The word has an action and a method's record.
pub(crate) fn record(word: u32) {
    let Some(tracer) = EXECUTION.method_trace.tracer.get().filter(|tracer| tracer.is_recording())
    else {
        return;
    };
    // SAFETY: what follows is no safepoint.
    let thread = unsafe { Thread::current() }.expect("only an attached thread runs Java code");
    let (action, method) = Action::unpack(word);
    // SAFETY: the word was packed from a method's record.
    let method = unsafe { RecordAddress::from_bits(method) };
    let name = || name_of(thread, thread);
    ThreadLog::of(thread.peer()).with_track(tracer, name, tracer.now(thread.peer()), |track| {
        match action {
            Action::Enter => track.enter(method),
            _ => track.leave(method, action),
        }
    });
}

/// Runs a native method between the trace points that it cannot have itself.
#[cold]
pub(crate) fn around(method: Method, native: impl FnOnce() -> Result<u64>) -> Result<u64> {
    if !is_traced(method) {
        return native();
    }
    record(Action::Enter.pack(method.record().bits()));
    let result = native();
    record(if result.is_ok() { Action::Exit } else { Action::Unwind }.pack(method.record().bits()));
    result
}

/// A trace leaves out what stack traces do, and `Object`'s constructor, which compiled code skips.
fn is_traced(method: Method) -> bool {
    let named = method.reference();
    !(method.is_hidden() || named.class == ClassName::OBJECT && named.name == "<init>")
}

/// After the thread's last Java code.
pub(crate) fn note_end(thread: &Thread, object: Object) {
    if let Some(tracer) = EXECUTION.method_trace.tracer.get() {
        take_due_sample(thread, thread);
        ThreadLog::of(thread.peer())
            .close(tracer.now(thread.peer()), Some(thread_name(thread, object)));
    }
}

/// As the process ends. The calls that are still running end here.
pub(crate) fn finish(thread: &Thread) {
    let Some(tracer) = EXECUTION.method_trace.tracer.get() else { return };
    let sink = thread.stop_the_world(|threads| {
        for other in threads.iter() {
            take_due_sample(other, thread);
            ThreadLog::of(other.peer()).close(tracer.now(other.peer()), name_of(other, thread));
        }
        tracer.is_recording.store(false, Ordering::Relaxed);
        tracer.sink.lock().unwrap().take()
    });
    let (summary, file) = (tracer.summary(thread), &tracer.options.file);
    match sink.map_or(Ok(()), |sink| sink.finish(summary)) {
        Err(cause) => {
            say(format_args!("warning: cannot write the method trace {file:?}: {cause}"));
            // A stream is of use as far as it goes.
            if !tracer.options.is_stream && file.symlink_metadata().is_ok_and(|it| it.is_file()) {
                _ = std::fs::remove_file(file);
            }
        }
        Ok(()) if summary.has_overflowed => say(format_args!(
            "warning: the method trace {file:?} lacks its later events; \
             use -Xmethod-trace-stream or a larger -Xmethod-trace-file-size"
        )),
        Ok(()) => {}
    }
}

/// The thread is the caller or is stopped. This is no safepoint.
fn name_of(thread: &Thread, caller: &Thread) -> Option<String> {
    let object = thread.object().compressed();
    // SAFETY: it is from a root, and no safepoint has come.
    caller.scope(|caller| Some(thread_name(caller, unsafe { caller.handle_at(object.0) }?)))
}

fn monotonic_micros() -> u64 {
    read_clock(libc::CLOCK_MONOTONIC) as u64 / NANOS_PER_MICRO
}

impl Tracer {
    #[inline]
    fn is_recording(&self) -> bool {
        self.is_recording.load(Ordering::Relaxed)
    }

    /// The thread's CPU time counts from its own start. To read that takes a system call.
    #[inline]
    fn now(&self, thread: Peer<'_>) -> Moment {
        let cpu = match self.options.clock.has(Measure::Cpu) {
            true => thread.cpu_time(CpuClock::Total) as u64 / NANOS_PER_MICRO,
            false => 0,
        };
        Moment { cpu, wall: self.elapsed() }
    }

    fn elapsed(&self) -> u64 {
        monotonic_micros() - self.start
    }

    /// Takes the room for a record. Once there is none, recording is over.
    #[inline]
    fn reserve(&self) -> bool {
        let take = |room: usize| room.checked_sub(1);
        let has_room = self.options.is_stream
            || self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok();
        if !has_room {
            self.has_overflowed.store(true, Ordering::Relaxed);
            self.is_recording.store(false, Ordering::Relaxed);
        }
        has_room
    }

    fn with_sink<R>(&self, work: impl FnOnce(&mut Sink) -> R) -> Option<R> {
        self.sink.lock().unwrap().as_mut().map(work)
    }

    fn summary(&self, thread: &Thread) -> Summary {
        const READINGS: u32 = 100;
        let start = Instant::now();
        (0..READINGS).for_each(|_| _ = self.now(thread.peer()));
        Summary {
            clock_cost: (start.elapsed() / READINGS).as_nanos() as u64,
            has_overflowed: self.has_overflowed.load(Ordering::Relaxed),
            elapsed: self.elapsed(),
            process: std::process::id(),
            sampling_interval: self.options.sampling_interval.map(|it| it.as_micros() as u64),
        }
    }
}
