//! On-stack replacement: code that takes over a frame whose loop runs long.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock, Mutex};

use oatmill_compiler::jit::LoopEntry;
use oatmill_ir::Block;
use rustc_hash::FxHashMap;

use super::queue::Subject;
use crate::classes::Dependent;
use crate::execution::EXECUTION;
use crate::execution::code::Installed;
use crate::execution::interpreter::Suspended;
use crate::execution::prelude::*;
use crate::ground::state;

/// More stack than the way from the interpreter into compiled code takes, arguments aside.
const STACK_MARGIN: u64 = 16 << 10;

/// By method record and header. A loop that has been asked for has an entry, even without code.
type Known = FxHashMap<(RecordAddress, Block), Option<Arc<LoopCode>>>;

state! {
    known: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default),
}

/// Code that takes over from the interpreter at the start of a loop's header.
pub(crate) struct LoopCode {
    pub(super) entry: LoopEntry,
    pub(super) installed: &'static Installed,
}

/// How it ends, unless it throws.
pub(crate) enum LoopEnd {
    Return(u64),
    /// The interpreter is to go on with these frames, of which the first is the one that it gave.
    /// Their words are good until the next safepoint.
    HandBack(Vec<Suspended<u64>>),
}

/// What a loop's code that is about to return has set aside.
#[derive(Default)]
struct HandedBack(Cell<Option<Vec<Suspended<u64>>>>);

/// Sets aside the frames of a loop's code that deoptimises, and gives it a result to return. They go
/// on where they came from, so that the stack does not grow each time.
pub(crate) fn hand_back(thread: &Thread, frames: Vec<Suspended<u64>>) -> u64 {
    thread.local::<HandedBack>().0.set(Some(frames));
    0
}

/// The code for this header, if it has any that can run here. It takes a lock, and is no safepoint.
pub(crate) fn loop_code(method: Method, header: Block) -> Option<Arc<LoopCode>> {
    let known = EXECUTION.jit.loops.known.lock().unwrap();
    known.get(&(method.record(), header))?.clone().filter(|it| it.is_open() && it.has_room())
}

/// Says whether there is such code. The first call asks for it, as does the first after a withdrawal.
pub(crate) fn request_loop(method: Method, header: Block) -> bool {
    match EXECUTION.jit.loops.known.lock().unwrap().entry((method.record(), header)) {
        Entry::Occupied(entry) if entry.get().as_ref().is_none_or(|code| code.is_open()) => {
            return entry.get().is_some();
        }
        entry => _ = entry.insert_entry(None),
    };
    super::submit(Subject { method, header: Some(header) });
    false
}

pub(super) fn publish(method: Method, header: Block, code: LoopCode) {
    EXECUTION.jit.loops.known.lock().unwrap().insert((method.record(), header), Some(code.into()));
}

/// Forgets the loops of dying methods, and the code that has been withdrawn.
pub(super) fn purge() {
    EXECUTION.jit.loops.known.lock().unwrap().retain(|(method, _), code| {
        !method.is_dying() && code.as_ref().is_none_or(|code| code.is_open())
    });
}

impl LoopCode {
    fn is_open(&self) -> bool {
        !self.installed.is_withdrawn()
    }

    /// An overflow on the way in would pass by the method's own handlers, and leave its locks held.
    fn has_room(&self) -> bool {
        let needed = u64::from(self.installed.frame_size()) + 8 * self.values().len() as u64;
        let lowest = ((&raw const needed).addr() as u64).saturating_sub(needed + STACK_MARGIN);
        // SAFETY: only its limit is read.
        unsafe { Thread::current() }
            .is_some_and(|it| lowest > it.stack_limit().load(Ordering::Relaxed))
    }

    /// The registers that it needs.
    pub(crate) fn values(&self) -> &[oatmill_ir::Value] {
        &self.entry.values
    }

    /// Goes on with the method, given a word for each of its values. It is like
    /// [`crate::execution::call::call_words`], so the interpreter's frame must be off the stack.
    ///
    /// # Safety
    ///
    /// The words are its [values](Self::values), and no safepoint has come since they were taken.
    pub(crate) unsafe fn run(&self, thread: &Thread, words: &[u64]) -> Result<LoopEnd> {
        // SAFETY: it has the same contract.
        let result = unsafe { self.installed.call(thread, words) }?;
        Ok(LoopEnd::of(thread, result))
    }
}

impl LoopEnd {
    /// That of code which has just returned this word.
    pub(crate) fn of(thread: &Thread, word: u64) -> Self {
        thread.local::<HandedBack>().0.take().map_or(Self::Return(word), Self::HandBack)
    }
}
