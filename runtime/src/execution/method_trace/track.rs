//! One thread's part of the trace.

use std::sync::Mutex;

use oatmill_trace_file::{Action, Moment, Record};

use super::sink::Lane;
use super::{Tracer, sampler};
use crate::execution::prelude::*;
use crate::ground::AnnexOf;
use crate::threads::Peer;

/// How many events a thread keeps before it takes the sink's lock.
const BATCH: usize = 512;

/// What a thread has for tracing. Nobody holds one of its locks at a safepoint.
#[derive(Default)]
pub(super) struct ThreadLog {
    /// There is one from the thread's first event to its end.
    track: Mutex<Option<Box<Track>>>,
    pub(super) sample: sampler::Request,
}

pub(super) struct Track {
    tracer: &'static Tracer,
    lane: Lane,
    /// The thread's own CPU time at its last event.
    last_cpu: u64,
    /// The records of the methods that it has entered and not left, outermost first.
    stack: Vec<RecordAddress>,
    /// Each names its method by its record, for which the sink finds the id.
    batch: Vec<Record>,
}

// SAFETY: it is the one annex of threads.
unsafe impl AnnexOf<Thread> for ThreadLog {}

impl ThreadLog {
    /// The sampler asks before it signals a thread, so its handler finds the log made.
    #[inline]
    pub(super) fn of(thread: Peer<'_>) -> &Self {
        thread.annex.get_or_init(Self::default)
    }

    /// Has `work` add events at this moment. The thread's name is asked for before its first.
    #[inline]
    pub(super) fn with_track(
        &self,
        tracer: &'static Tracer,
        name: impl FnOnce() -> Option<String>,
        moment: Moment,
        work: impl FnOnce(&mut Track),
    ) {
        let mut track = self.track.lock().unwrap();
        if track.is_none() {
            *track = Track::open(tracer, &name().unwrap_or_default(), moment);
        }
        if let Some(track) = &mut *track {
            track.advance(moment);
            work(track);
        }
    }

    /// Leaves all methods, and gives the thread its last name.
    pub(super) fn close(&self, moment: Moment, name: Option<String>) {
        let Some(mut track) = self.track.lock().unwrap().take() else { return };
        track.advance(moment);
        track.leave_to(0, Action::Exit);
        track.flush();
        track.tracer.with_sink(|sink| sink.release(track.lane, name.as_deref()));
    }
}

impl Track {
    #[cold]
    fn open(tracer: &'static Tracer, name: &str, moment: Moment) -> Option<Box<Self>> {
        let lane = tracer.with_sink(|sink| sink.claim(name))??;
        let (stack, batch) = (Vec::new(), Vec::new());
        Some(Box::new(Self { tracer, lane, last_cpu: moment.cpu, stack, batch }))
    }

    /// The lane's times never go back, not even from one of its threads to the next.
    #[inline]
    fn advance(&mut self, Moment { cpu, wall }: Moment) {
        let now = &mut self.lane.now;
        now.cpu += cpu.saturating_sub(self.last_cpu);
        now.wall = now.wall.max(wall);
        self.last_cpu = self.last_cpu.max(cpu);
    }

    #[inline]
    pub(super) fn enter(&mut self, method: RecordAddress) {
        self.stack.push(method);
        self.add(method, Action::Enter);
    }

    /// A method that was entered before tracing began is left without a record.
    #[inline]
    pub(super) fn leave(&mut self, method: RecordAddress, action: Action) {
        if let Some(depth) = self.stack.iter().rposition(|&open| open == method) {
            self.leave_to(depth, action);
        }
    }

    /// Leaves and enters methods until these are the stack, outermost first.
    pub(super) fn change_to(&mut self, stack: &[RecordAddress]) {
        let common = self.stack.iter().zip(stack).take_while(|(old, new)| old == new).count();
        self.leave_to(common, Action::Exit);
        stack[common..].iter().for_each(|&method| self.enter(method));
        self.flush();
    }

    #[inline]
    fn leave_to(&mut self, depth: usize, action: Action) {
        while self.stack.len() > depth
            && let Some(method) = self.stack.pop()
        {
            self.add(method, action);
        }
    }

    #[inline]
    fn add(&mut self, method: RecordAddress, action: Action) {
        if self.tracer.reserve() {
            let Lane { id: thread, now: moment, .. } = self.lane;
            self.batch.push(Record { thread, method: method.bits(), action, moment });
        }
        if self.batch.len() == BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.batch.is_empty() {
            self.tracer.with_sink(|sink| sink.take(&self.batch));
            self.batch.clear();
        }
    }
}
