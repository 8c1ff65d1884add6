//! The interpreter's half of deoptimisation: it goes on with frames that compiled code has begun.

use std::mem::MaybeUninit;

use super::execute::{execute, finish_call};
use super::frame::{Frame, Frames, HEADER_WORDS, Register};
use super::program::Program;
use super::source_map::{Answer, Landing};
use crate::execution::continuation::is_yielding;
use crate::execution::prelude::*;
use crate::execution::stack::Activation;

/// The words of a resumed frame's buffer that are left for its callees.
pub(super) const SPARE_WORDS: usize = 256;

/// Where a frame is, by the front end's number for an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Point {
    Before(u32),
    /// It waits for the next frame, which this call has begun.
    Calling(u32),
    After(u32),
    /// This is the number of a block.
    Entering(u32),
    /// The instruction has thrown the pending exception to its handler.
    Catching(u32),
}

/// A frame that is on no stack yet. Each word is a `W`, which is a handle while objects may move.
pub(crate) struct Suspended<W> {
    program: &'static Program,
    pub(crate) point: Point,
    /// The instruction that it is to run, or the call that it waits for.
    current: usize,
    words: Vec<(Register, W)>,
}

impl<W> Suspended<W> {
    /// Its registers are all zero. Unless it throws, this is no safepoint.
    pub(crate) fn new(thread: &Thread, method: Method, point: Point) -> Result<Self> {
        let program = super::program_of(thread, method)?;
        let landing = |inst: u32| program.source_map().instructions[inst as usize];
        let current = match point {
            Point::Before(inst) | Point::Calling(inst) => landing(inst).index,
            Point::After(inst) => landing(inst).index + usize::from(landing(inst).is_own),
            Point::Entering(block) => program.source_map().starts[block as usize],
            Point::Catching(inst) => landing(inst).handler.expect("compiled code had a handler"),
        };
        Ok(Self { program, point, current, words: Vec::new() })
    }

    pub(crate) fn method(&self) -> Method {
        self.program.method
    }

    /// That of one of the front end's registers. A pass may have added others.
    pub(crate) fn kind(&self, register: u32) -> Option<Kind> {
        self.program.source_map().values.get(register as usize).map(|it| it.kind)
    }

    /// Gives a word to one of those, unless it is of no use here.
    pub(crate) fn set(&mut self, register: u32, word: W) {
        let place = &self.program.source_map().values[register as usize];
        if place.tenure.contains(&self.current) {
            self.words.push((place.register, word));
        }
    }

    /// The word that one of those was given.
    pub(crate) fn get(&self, register: u32) -> Option<&W> {
        let place = &self.program.source_map().values[register as usize];
        let word = self.words.iter().rfind(|(it, _)| *it == place.register);
        word.filter(|_| place.tenure.contains(&self.current)).map(|(_, word)| word)
    }

    pub(crate) fn map<V>(self, mut map: impl FnMut(W) -> V) -> Suspended<V> {
        let Self { program, point, current, words } = self;
        let words = words.into_iter().map(|(register, word)| (register, map(word))).collect();
        Suspended { program, point, current, words }
    }
}

/// How compiled code gets an instruction's result, and the register that takes it.
pub(crate) fn answer_of(
    thread: &Thread,
    method: Method,
    inst: u32,
) -> Result<(Answer, Option<u32>)> {
    let map = super::program_of(thread, method)?.source_map();
    let Landing { answer, result, .. } = map.instructions[inst as usize];
    Ok((answer, result))
}

/// Runs frames, of which the outermost is first, to the end. Their words must still be good.
///
/// # Safety
///
/// Each word has its register's kind, and no safepoint has come since it was taken.
pub(crate) unsafe fn resume(thread: &Thread, suspended: &[Suspended<u64>]) -> Result<u64> {
    let program = suspended[0].program;
    let mut buffer = vec![MaybeUninit::uninit(); program.extent + SPARE_WORDS];
    let frames = Frames::new(&mut buffer, program, &[]);
    thread.within(Activation::Interpreted(&raw const frames), || {
        restore(thread, frames.top().expect("there is a first frame"), suspended)?;
        execute(thread, &frames)
    })
}

/// Runs frames to the end, whose top one has waited for this outcome.
///
/// # Safety
///
/// Their roots are as fresh as the outcome.
pub(crate) unsafe fn thaw(thread: &Thread, frames: &Frames, outcome: Result<u64>) -> Result<u64> {
    thread.within(Activation::Interpreted(frames), || {
        let top = frames.top().expect("there is a frame");
        let (frame, next) = finish_call(thread, frames, top, outcome)?;
        frame.set_current(next);
        execute(thread, frames)
    })
}

/// Makes the top frame the first of `suspended`, and runs the others. The frame is then ready to go
/// on, unless they have thrown an exception that it does not catch.
pub(super) fn restore(thread: &Thread, frame: Frame, suspended: &[Suspended<u64>]) -> Result<()> {
    let (Suspended { program, current, words, .. }, inner) =
        suspended.split_first().expect("one is");
    // What compiled code knows to be of no use may yet pass for a root here.
    (HEADER_WORDS..program.size).for_each(|index| frame.set(Register(index as u16), 0_u64));
    words.iter().for_each(|&(register, word)| frame.set(register, word));
    let current = &program.code[*current];
    if inner.is_empty() {
        frame.set_current(current);
        return Ok(());
    }
    frame.set_calling(current);
    // SAFETY: their words are as fresh as this frame's.
    frame.set_current(match unsafe { resume(thread, inner) } {
        Ok(word) => {
            frame.set(current.result, word);
            current.ahead(1)
        }
        Err(thrown) if is_yielding(thread) => return Err(thrown),
        Err(thrown) => &program.code[program.origin(current).handler.ok_or(thrown)?.get() as usize],
    });
    Ok(())
}
