//! The kernel's count of what one thread executes.

use std::io;

use perf_event::events::{Event, Hardware};

pub(crate) const INSTRUCTIONS: Event = Event::Hardware(Hardware::INSTRUCTIONS);

/// Counts in user mode only, so that reading it adds next to nothing.
pub(crate) struct EventClock {
    counter: perf_event::Counter,
    count: u64,
}

impl EventClock {
    /// For the calling thread.
    pub(crate) fn start(event: Event) -> io::Result<Self> {
        let mut counter = perf_event::Builder::new().kind(event).build()?;
        counter.enable()?;
        Ok(Self { count: counter.read()?, counter })
    }

    /// The events since the last call.
    pub(crate) fn split(&mut self) -> u64 {
        let count = self.counter.read().unwrap_or(self.count);
        count - std::mem::replace(&mut self.count, count)
    }
}
