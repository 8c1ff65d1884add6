//! A call from compiled code out to Rust: how it ends, and how the frames that wait for it are taken
//! off one stack and put on another.

use super::Installed;
use super::frames::{Catcher, Stop, find_catcher, frames};
use super::machine::{self, Registers};
use super::serve::Exit;
use crate::execution::continuation::is_yielding;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;

/// One that is under way.
#[derive(Clone, Copy)]
pub(crate) struct CallOut {
    registers: *const Registers,
    sequel: Sequel,
}

/// What compiled code does when such a call ends well.
#[derive(Clone, Copy)]
pub(super) enum Sequel {
    /// It goes on, with no result.
    Resume,
    /// It takes the result of the method with this record.
    Return(RecordAddress),
    /// The interpreter has run the rest of the innermost frame, which only returns the result.
    Leave,
    /// The same, by way of this code of a frame of this size.
    LeaveAt(CodeAddress, u32),
}

impl Sequel {
    /// How many of the first words of the call's [`Registers`] a frozen frame does without.
    fn dead_words(self) -> usize {
        if matches!(self, Self::Return(_)) { machine::DEAD_AFTER_CALL } else { 0 }
    }

    /// `stop` is that of the frames that wait.
    pub(super) fn conclude(
        self,
        thread: &Thread,
        (registers, stop): (&mut Registers, Stop),
        outcome: Result<u64>,
    ) -> Exit {
        let Ok(word) = outcome else { return unwind(thread, stop) };
        if !matches!(self, Self::Resume) {
            registers.set_result(word);
        }
        match self {
            Self::Resume | Self::Leave => Exit::Resume,
            Self::Return(callee) => Exit::Return(Method::of_record(callee).arg_kinds()),
            Self::LeaveAt(pc, size) => {
                Exit::Catch(Catcher::within(registers.stop().frame_pointer, size, pc))
            }
        }
    }
}

/// Where the pending exception leads. A continuation that yields passes by all handlers.
pub(super) fn unwind(thread: &Thread, stop: Stop) -> Exit {
    Exit::Catch(find_catcher(stop, !is_yielding(thread)))
}

/// What there is to know of compiled frames that are on no stack, besides their words.
#[derive(Clone, Copy)]
pub(crate) struct FrozenFrames {
    /// Where the words lay, which the frame pointers among them still go by.
    origin: u64,
    stop: Stop,
    sequel: Sequel,
    /// That of the outermost frame.
    result: Option<Kind>,
    /// The JIT's code of a frame that has been deoptimised, and has yet to return.
    unseen: Option<&'static Installed>,
}

impl CallOut {
    #[inline]
    pub(super) fn new(registers: &Registers, sequel: Sequel) -> Self {
        Self { registers, sequel }
    }

    /// The frames that wait for it and their words, unless Rust's call in would only get its result.
    ///
    /// # Safety
    ///
    /// It lasts for `'a`, and `stop` is that of those frames.
    pub(crate) unsafe fn freeze<'a>(self, stop: Stop) -> Option<(FrozenFrames, &'a [u64])> {
        let outermost = frames(stop).last()?;
        let origin = self.registers.expose_provenance() as u64;
        let size = machine::end_of_call_in(outermost.caller()) - origin;
        let is_leaving = matches!(self.sequel, Sequel::Leave | Sequel::LeaveAt(..));
        // SAFETY: the caller vouches for the registers, above which lie the frames.
        let (own, words) = unsafe {
            let words = std::ptr::with_exposed_provenance(origin as usize);
            ((*self.registers).stop(), std::slice::from_raw_parts(words, size as usize / 8))
        };
        let unseen = is_leaving.then(|| Installed::containing(Address(own.pc as u32))).flatten();
        let result = outermost.own_method().result_kind();
        let frames = FrozenFrames { origin, stop, sequel: self.sequel, result, unseen };
        Some((frames, &words[self.sequel.dead_words()..]))
    }
}

impl FrozenFrames {
    pub(crate) fn unseen(&self) -> Option<&'static Installed> {
        self.unseen
    }

    /// Makes a copy of their words fit its place, and returns where the frames are stopped there.
    ///
    /// # Safety
    ///
    /// The copy is there, and has so many words.
    unsafe fn relocate(&self, copy: *mut Registers, words: usize) -> Stop {
        let distance = (copy.addr() as u64).wrapping_sub(self.origin);
        // SAFETY: the caller vouches for it.
        unsafe { machine::relocate(copy, 8 * words, distance) };
        Stop { frame_pointer: self.stop.frame_pointer.wrapping_add(distance), ..self.stop }
    }

    /// Lets `look` have them, in a copy that cannot be run and whose roots are stale.
    ///
    /// # Safety
    ///
    /// The words are theirs.
    pub(crate) unsafe fn inspect<R>(&self, words: &[u64], look: impl FnOnce(Activation) -> R) -> R {
        let mut copy = [&vec![0; self.sequel.dead_words()], words].concat();
        // SAFETY: the caller vouches for it.
        let stop = unsafe { self.relocate(copy.as_mut_ptr().cast(), copy.len()) };
        look(Activation::Compiled(stop, None))
    }

    /// Puts them on the stack, has `restore` renew their roots, and ends their call with `outcome`.
    /// It returns as the call of the outermost would have.
    ///
    /// # Safety
    ///
    /// The words are theirs, the stack has room for them, and the outcome is as fresh as they are.
    pub(crate) unsafe fn thaw(
        &self,
        thread: &Thread,
        words: &[u64],
        restore: &dyn Fn(Activation),
        outcome: Result<u64>,
    ) -> Result<u64> {
        let (skipped, word) = (self.sequel.dead_words(), outcome.ok());
        let mut service = |registers: &mut Registers| {
            // SAFETY: `call_again` has copied the words.
            let stop = unsafe { self.relocate(registers, skipped + words.len()) };
            restore(Activation::Compiled(stop, None));
            self.sequel.conclude(thread, (registers, stop), word.ok_or(Thrown))
        };
        // SAFETY: the caller vouches for it.
        let result =
            unsafe { machine::call_again(thread, (skipped, words), &mut service, self.result) };
        thread.check_fault()?;
        if thread.has_exception() { Err(Thrown) } else { Ok(result) }
    }
}
