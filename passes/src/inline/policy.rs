//! How much a function may grow for each call that it loses.
//!
//! Sizes are in rough units of Cranelift's time, which goes with the size of the code. A callee
//! that is no larger than its call makes the compile shorter, and is always taken.

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{Block, Function, Instruction, Op, Table, Terminator};
use oatmill_model::Kind;

/// The most inlined frames that one instruction may lie in.
pub(super) const MAX_DEPTH: usize = 8;
/// What a guard and its fallback add to a call.
pub(super) const GUARD_SIZE: i32 = 12;
pub(super) const INIT_CHECK_SIZE: i32 = 5;
/// What it saves besides the call if the copy makes none: the spills around it, and perhaps a frame.
pub(super) const LEAF_BONUS: i32 = 4;

/// How much it would gain to lose a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heat {
    /// On the way to or from an exception.
    Cold,
    Plain,
    /// In a loop that makes many calls, or with an argument that was just allocated, which inlining
    /// may keep from escaping.
    Warm,
    Loop,
    /// In a loop that may end up with no call at all.
    TightLoop,
}

/// The limits for one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// A callee with more bytecode is not even looked at.
    pub(super) bytes: u32,
    pub(super) growth: i32,
}

impl Heat {
    pub(super) fn allowance(self) -> Allowance {
        let (bytes, growth) = match self {
            Self::Cold => (5, -3),
            Self::Plain => (35, 0),
            Self::Warm => (45, 6),
            Self::Loop => (60, 14),
            Self::TightLoop => (110, 40),
        };
        Allowance { bytes, growth }
    }

    pub(super) fn of_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, Self> {
        let is_cold = crate::shared::cold_blocks(function, cfg);
        let order = cfg.reverse_postorder().iter().copied();
        let hot_blocks = order.clone().filter(|&block| !is_cold[block]);
        let mut heat = function.per_block(Self::Cold);
        hot_blocks.clone().for_each(|block| heat[block] = Self::Plain);
        let closes_cycle = |block| {
            cfg.predecessors(block).last().is_some_and(|&it| cfg.rank(it) >= cfg.rank(block))
        };
        if !order.clone().any(closes_cycle) {
            return heat;
        }

        let loops = Loops::new(function, cfg, &Dominators::new(function, cfg));
        let in_loops = hot_blocks.filter_map(|block| Some((block, loops.innermost(block)?)));
        let mut calls = function.per_block(0);
        for (block, header) in in_loops.clone() {
            calls[header] += function.instructions(block).filter(|it| is_call(it)).count();
            // An inner loop takes most of the time of the one around it.
            if let Some(outer) = loops.enclosing(header).filter(|_| block == header) {
                calls[outer] += 4;
            }
        }
        for (block, header) in in_loops {
            heat[block] = match calls[header] {
                0..=3 => Self::TightLoop,
                4..=7 => Self::Loop,
                _ => Self::Warm,
            };
        }
        heat
    }
}

pub(super) fn is_call(instruction: &Instruction<'_>) -> bool {
    matches!(instruction.op, Op::Call(..))
}

/// The growth that all of a function's calls share. It keeps the compile linear in the input.
pub(super) fn budget(function: &Function<'_>) -> i32 {
    300 + function.size() as i32
}

pub(super) fn size(function: &Function<'_>, instruction: &Instruction<'_>) -> i32 {
    let stores_reference =
        || instruction.args.last().is_some_and(|&it| function.kind(it) == Kind::Ref);
    match instruction.op {
        Op::Const(_) | Op::NullCheck | Op::Narrow(_) | Op::PublishFence => 0,
        Op::Put(..) | Op::ArrayStore(..) if stores_reference() => 3,
        Op::Get(field) if field.access.is_static() => 2,
        Op::BoundsCheck => 4,
        Op::InitCheck(_) | Op::String(_) => INIT_CHECK_SIZE,
        Op::Mirror(_) | Op::CastCheck(..) | Op::InstanceOf(..) | Op::Catches(_) => 7,
        Op::StoreCheck | Op::MonitorEnter | Op::MonitorExit => 8,
        Op::New(_) | Op::NewArray(_) => 10,
        Op::Call(call, _) if crate::devirtualize::is_dispatched(call) => call_size(instruction) + 3,
        op if op.can_throw() => call_size(instruction),
        _ => 1,
    }
}

/// That of a direct call with this instruction's arguments.
pub(super) fn call_size(instruction: &Instruction<'_>) -> i32 {
    4 + instruction.args.len() as i32
}

pub(super) fn terminator_size(terminator: &Terminator<'_>) -> i32 {
    match terminator {
        Terminator::Goto(_) | Terminator::Return(_) | Terminator::Unreachable => 0,
        _ => 1 + terminator.edges().count() as i32,
    }
}
