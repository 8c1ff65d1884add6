//! Where the front end's instructions and registers went in a program.
//!
//! Compiled code knows a frame in those terms. Few methods ever pass one to or from it, so this is
//! made on demand, by translating the method again.

use std::ops::RangeInclusive;

use oatmill_ir::{Arena, Entity, Function, Op, Terminator};

use super::assemble::{self, Life};
use super::frame::Register;
use super::select::{self, Selection};
use crate::execution::prelude::*;
use crate::execution::{bytecode, jit};

#[derive(Debug)]
pub(super) struct SourceMap {
    pub(super) values: Box<[Placement]>,
    pub(super) instructions: Box<[Landing]>,
    /// The first instruction of each block that a jump may lead to.
    pub(super) starts: Box<[usize]>,
}

/// Where one of the front end's registers is.
#[derive(Debug)]
pub(super) struct Placement {
    pub(super) kind: Kind,
    pub(super) register: Register,
    /// The instructions before which the register is its own. Others may have it elsewhere.
    pub(super) tenure: RangeInclusive<usize>,
}

/// What became of one of the front end's instructions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Landing {
    /// The instruction that does its work. For a check, that may be the access which relies on it.
    pub(super) index: usize,
    /// Whether that is its own, and so is over when it is.
    pub(super) is_own: bool,
    pub(super) handler: Option<usize>,
    pub(super) result: Option<u32>,
    pub(super) answer: Answer,
}

/// How the call that compiled code makes for an instruction gives its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Answer {
    #[default]
    Register,
    /// As a preserving helper does.
    Thread,
    /// It may stand for a run of instructions, which can all be done again.
    Again,
}

impl SourceMap {
    pub(super) fn of(method: Method) -> Self {
        let arena = Arena::new();
        let function = bytecode::build(&arena, method).expect("it has been translated before");
        let mut selection = select::select(&function, jit::thresholds().is_some());
        assemble::drop_unread_constants(&function, &mut selection);
        let lives = assemble::lives(&function, &selection);
        let (registers, _) = assemble::allocate(&function, &selection).expect("they sufficed");
        let place = |value| {
            let tenure = match lives[value] {
                Life::Brief { first, last } => first + 1..=last,
                Life::Lasting => 0..=usize::MAX,
                Life::Unseen => usize::MAX..=usize::MAX,
            };
            Placement { kind: function.kind(value), register: registers[value], tenure }
        };
        let values = lives.keys().map(place).collect();
        let mut starts = vec![0; function.per_block(()).len()].into_boxed_slice();
        selection.labels.iter().for_each(|&(block, start)| starts[block.index()] = start);
        Self { values, instructions: landings(&function, &selection, &starts), starts }
    }
}

fn landings(
    function: &Function<'_>,
    selection: &Selection<'_>,
    starts: &[usize],
) -> Box<[Landing]> {
    let mut all = vec![Landing::default(); function.inst_count()];
    for (index, step) in selection.steps.iter().enumerate() {
        let Some(inst) = step.inst else { continue };
        let answer = match step.source.op {
            Op::InstanceOf(..) | Op::Catches(_) => Answer::Thread,
            Op::String(_) => Answer::Again,
            _ => Answer::Register,
        };
        let result = step.source.result.map(|result| result.index() as u32);
        all[inst.index()] = Landing { index, is_own: true, handler: None, result, answer };
    }
    // One bytecode's instructions are numbered in a row, and its last has a step.
    for place in (1..all.len()).rev() {
        if !all[place - 1].is_own {
            all[place - 1].index = all[place].index;
        }
    }
    for &block in &function.order {
        if let Terminator::Try { inst, handler, .. } = function[block].terminator {
            all[inst.index()].handler = Some(starts[handler.target.index()]);
        }
    }
    all.into()
}
