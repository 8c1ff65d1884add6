//! The interpreter's half of on-stack replacement.
//!
//! A frame that lasts from one alarm to the next asks for its loop's code, and not for its method's:
//! the rest of the method may not have run yet. A method awaits one loop at a time. Once the code has
//! come, the header's `Count` becomes a `Transfer`, and the next frame to get there leaves.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use oatmill_ir::{Block, Entity};

use super::frame::{Frame, Frames};
use super::instruction::{Instruction, Opcode};
use super::program::Program;
use super::{hotness, resume};
use crate::classes::Body;
use crate::execution::jit::{self, LoopCode, LoopEnd};
use crate::execution::prelude::*;

fn block(count: &Instruction) -> Block {
    Block::new(count.low() as usize)
}

/// Serves a `Count` that has raised an alarm.
pub(super) fn count(frame: Frame, at: &Instruction) {
    let program = frame.program();
    let Some(is_hot) = hotness::alarm(program) else { return };
    let is_lasting = block(at) != Block::ENTRY && frame.note_alarm();
    let Some(profile) = program.profile.get().filter(|_| is_hot) else { return };
    if !is_lasting {
        return request(program);
    }
    let mut awaited = match profile.awaited_loop.load(Ordering::Relaxed) {
        0 => program.index_of(at),
        index => index as usize,
    };
    let count = &program.code[awaited];
    if jit::request_loop(program.method, block(count)) {
        count.quicken(Opcode::Transfer, count.data());
        awaited = 0;
    }
    profile.awaited_loop.store(awaited as u32, Ordering::Relaxed);
}

/// A method that has code may have been interpreted only for its caller's sake.
fn request(program: &Program) {
    if !program.study.has_begun() || matches!(program.method.body(), Body::Bytecode) {
        jit::request(program.method);
    }
}

/// What a frame that is at a `Transfer` takes into compiled code. There must be no safepoint until
/// that runs.
pub(super) struct Departure {
    code: Arc<LoopCode>,
    words: Box<[u64]>,
}

impl Departure {
    pub(super) fn of(frame: Frame, at: &Instruction) -> Option<Box<Self>> {
        let program = frame.program();
        let code = jit::loop_code(program.method, block(at));
        let Some(code) = code.filter(|_| !program.study.is_under_way()) else {
            at.quicken(Opcode::Count, at.data());
            return None;
        };
        // It did not ask for the code itself, so the method has been called again.
        if !frame.note_alarm() {
            request(program);
        }
        let places = &program.source_map().values;
        let words = code.values().iter().map(|value| frame.get(places[value.index()].register));
        let words = words.collect::<Box<[u64]>>();
        Some(Box::new(Self { code, words }))
    }

    /// Takes the top frame off the stack and runs the code. There is the method's outcome, or else
    /// the frame is back on top, where the code has given it up.
    #[inline(never)]
    pub(super) fn run(
        &self,
        thread: &Thread,
        frames: &Frames,
        frame: Frame,
    ) -> Option<Result<u64>> {
        frames.pop(frame);
        // SAFETY: the words have just been read from the frame.
        let suspended = match unsafe { self.code.run(thread, &self.words) } {
            Ok(LoopEnd::HandBack(suspended)) => suspended,
            Ok(LoopEnd::Return(word)) => return Some(Ok(word)),
            Err(thrown) => return Some(Err(thrown)),
        };
        // A loop around the compiled one turns seldom, and would wait long for its own code.
        frame.program().hotness.hasten();
        frames.put_back(frame);
        let thrown = resume::restore(thread, frame, &suspended).err()?;
        frames.pop(frame);
        Some(Err(thrown))
    }
}
