//! Room for the copies that a young collection makes. Each worker cuts buffers of its own from the
//! end of a space.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cards::ObjectStarts;
use crate::memory::prelude::*;

const BUFFER_SIZE: u64 = 16 << 10;
/// A larger object gets room of its own, so that a buffer is never given up with much left.
const MAX_BUFFERED: u64 = BUFFER_SIZE / 64;

/// The free part of a space.
pub(super) struct Frontier<'a> {
    top: AtomicU64,
    end: u64,
    /// If it is the old space.
    starts: Option<&'a ObjectStarts>,
}

impl<'a> Frontier<'a> {
    pub(super) fn new(free: Range<u64>, starts: Option<&'a ObjectStarts>) -> Self {
        Self { top: AtomicU64::new(free.start), end: free.end, starts }
    }

    pub(super) fn top(&self) -> u64 {
        self.top.load(Relaxed)
    }

    fn take(&self, size: u64) -> Option<u64> {
        self.top
            .try_update(Relaxed, Relaxed, |top| Some(top + size).filter(|&it| it <= self.end))
            .ok()
    }

    /// Takes back memory in which no object will lie.
    fn give_back(&self, Range { start, end }: Range<u64>) {
        if start < end && self.top.compare_exchange(end, start, Relaxed, Relaxed).is_err() {
            WideAddress(start).fill(end - start, 0);
            self.starts.inspect(|starts| starts.record(WideAddress(start), end - start));
        }
    }
}

/// What a worker has left of the memory that it has taken. That goes back when this is dropped.
pub(super) struct Buffer<'a> {
    frontier: &'a Frontier<'a>,
    free: Range<u64>,
}

impl<'a> Buffer<'a> {
    pub(super) fn new(frontier: &'a Frontier<'a>) -> Self {
        Self { frontier, free: 0..0 }
    }

    /// Another in the same space.
    pub(super) fn fork(&self) -> Self {
        Self::new(self.frontier)
    }

    /// Room for an object, unless the space is full.
    #[inline(always)]
    pub(super) fn take(&mut self, size: u64) -> Option<WideAddress> {
        let start = self.free.start;
        if start + size > self.free.end {
            return self.take_more(size).map(WideAddress);
        }
        self.free.start += size;
        Some(WideAddress(start))
    }

    #[inline(never)]
    fn take_more(&mut self, size: u64) -> Option<u64> {
        if size > MAX_BUFFERED {
            return self.frontier.take(size);
        }
        let fresh = self.frontier.take(BUFFER_SIZE)?;
        if fresh != self.free.end {
            self.frontier.give_back(std::mem::replace(&mut self.free, fresh..fresh));
        }
        let start = self.free.start;
        self.free = start + size..fresh + BUFFER_SIZE;
        Some(start)
    }

    /// Takes back the room that it has just given, since another worker's copy has come first.
    #[cold]
    pub(super) fn undo(&mut self, WideAddress(start): WideAddress, size: u64) {
        if start + size == self.free.start {
            self.free.start = start;
        } else {
            self.frontier.give_back(start..start + size);
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        self.frontier.give_back(self.free.clone());
    }
}
