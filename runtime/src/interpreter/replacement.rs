//! The interpreter's half of on-stack replacement.
//!
//! A method awaits code for one loop at a time, since that code serves the loops that follow too.
//! Once it has come, the header's `Count` becomes a `Transfer`, and the next frame to get there
//! leaves.

use std::sync::atomic::Ordering;

use oatmill_ir::{Block, Entity};

use super::frame::Frame;
use super::hotness;
use super::instruction::{Instruction, Opcode};
use crate::jit::{self, LoopCode};
use crate::prelude::*;

fn block(count: &Instruction) -> Block {
    Block::new(count.low() as usize)
}

/// Serves a `Count` that has raised an alarm.
pub(super) fn count(frame: Frame, at: &Instruction) {
    let program = frame.program();
    let Some(profile) = hotness::alarm(program) else { return };
    // Only a frame that lasts from one alarm to the next is worth code of its own.
    if block(at) == Block::ENTRY || !frame.note_alarm() {
        return;
    }
    let mut awaited = match profile.awaited_loop.load(Ordering::Relaxed) {
        0 => program.index_of(at),
        index => index as usize,
    };
    let header = &program.code[awaited];
    if jit::loop_code(program.method, block(header)).is_some() {
        header.quicken(Opcode::Transfer, header.data());
        awaited = 0;
    }
    profile.awaited_loop.store(awaited as u32, Ordering::Relaxed);
}

/// The rest of a method's run, which needs its frame no more. There must be no safepoint until it
/// runs.
pub(super) struct Continuation {
    code: &'static LoopCode,
    words: Box<[u64]>,
}

impl Continuation {
    /// For a frame that is at a `Transfer`.
    pub(super) fn of(frame: Frame, at: &Instruction) -> Option<Box<Self>> {
        let program = frame.program();
        let code = jit::loop_code(program.method, block(at))?;
        let words = code.values.iter().map(|value| frame.get(program.registers[value.index()]));
        Some(Box::new(Self { code, words: words.collect::<Box<[u64]>>() }))
    }

    pub(super) fn run(&self, thread: &Thread) -> Result<u64> {
        self.code.run(thread, &self.words)
    }
}
