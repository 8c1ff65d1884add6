//! Pairs a trace's records up into calls.
//!
//! Tracing begins and ends in the midst of things. A method that is left without having been
//! entered counts from its thread's first record, and one that is never left until the last.

use crate::{Action, Measure, Thread, Trace};

/// A time that is at most so many microseconds before the last one has not wrapped around.
const MAX_STEP_BACK: u32 = 1_000_000;

/// One run of a method. Its times are in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// Its place in [`Trace::methods`].
    pub method: usize,
    /// How many calls it lies within.
    pub depth: usize,
    /// When it began.
    pub start: u64,
    /// How long it took.
    pub inclusive: u64,
    /// How much of that was not in another call.
    pub exclusive: u64,
    /// Whether it lies within a call of the same method.
    pub is_recursive: bool,
    /// Whether an exception ended it.
    pub has_thrown: bool,
}

/// The sum of a method's calls, on all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total {
    /// Recursive ones too.
    pub calls: u64,
    /// The time for which it was on a stack, however many times over.
    pub inclusive: u64,
    /// The time for which it was on top.
    pub exclusive: u64,
}

impl<'a> Trace<'a> {
    /// The id and the calls of each thread that made any, in the order in which they began. A trace
    /// of one clock gives that clock's time, whichever is asked for.
    pub fn calls(&self, measure: Measure) -> impl Iterator<Item = (u16, Vec<Call>)> {
        let mut replay = Replay { activations: vec![0; self.methods.len()], ..Replay::default() };
        let calls = move |(&id, thread): (&u16, &Thread<'a>)| {
            let events = || self.events(thread, measure);
            let (_, _, start) = events().next()?;
            let (mut calls, unentered) = replay.run(start, events());
            if !unentered.is_empty() {
                let entries = unentered.into_iter().rev().map(|it| (Action::Enter, it, start));
                (calls, _) = replay.run(start, entries.chain(events()));
            }
            Some((id, calls))
        };
        self.threads.iter().filter_map(calls)
    }

    /// One for each of [`Self::methods`].
    pub fn totals(&self, measure: Measure) -> Vec<Total> {
        let mut totals = vec![Total::default(); self.methods.len()];
        for call in self.calls(measure).flat_map(|(_, calls)| calls) {
            let total = &mut totals[call.method];
            total.calls += 1;
            total.inclusive += if call.is_recursive { 0 } else { call.inclusive };
            total.exclusive += call.exclusive;
        }
        totals
    }
}

/// One thread's stack, as its records go by.
#[derive(Default)]
struct Replay {
    calls: Vec<Call>,
    /// The places in `calls` of those that have not ended.
    stack: Vec<usize>,
    /// How often each method is on the stack.
    activations: Vec<usize>,
    now: u64,
}

impl Replay {
    /// Also returns the methods that were left while the stack was empty.
    fn run(
        &mut self,
        start: u32,
        events: impl Iterator<Item = (Action, usize, u32)>,
    ) -> (Vec<Call>, Vec<usize>) {
        let mut unentered = Vec::new();
        self.now = start.into();
        for (action, method, time) in events {
            self.advance(time);
            match action {
                Action::Enter => self.enter(method),
                _ if self.stack.is_empty() => unentered.push(method),
                _ if self.activations[method] == 0 => {}
                // Any call above it has lost its exit.
                _ => while self.leave(action == Action::Unwind) != Some(method) {},
            }
        }
        while self.leave(false).is_some() {}
        (std::mem::take(&mut self.calls), unentered)
    }

    fn advance(&mut self, time: u32) {
        let step = time.wrapping_sub(self.now as u32);
        let step = if step.wrapping_neg() <= MAX_STEP_BACK { 0 } else { step.into() };
        self.now += step;
        if let Some(&top) = self.stack.last() {
            self.calls[top].exclusive += step;
        }
    }

    fn enter(&mut self, method: usize) {
        let (depth, is_recursive) = (self.stack.len(), self.activations[method] > 0);
        self.activations[method] += 1;
        self.stack.push(self.calls.len());
        self.calls.push(Call { method, depth, start: self.now, is_recursive, ..Call::default() });
    }

    fn leave(&mut self, has_thrown: bool) -> Option<usize> {
        let call = &mut self.calls[self.stack.pop()?];
        (call.inclusive, call.has_thrown) = (self.now - call.start, has_thrown);
        self.activations[call.method] -= 1;
        Some(call.method)
    }
}
