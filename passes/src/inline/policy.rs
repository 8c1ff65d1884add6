//! How much a function may grow for each call that it loses.
//!
//! Sizes are in rough units of Cranelift's time, which goes with the size of the code. A callee
//! that is no larger than its call makes the compile shorter, and is always taken.

use oatmill_ir::analysis::{Cfg, Loops};
use oatmill_ir::{Block, Function, Instruction, Op, Program, Table, Terminator};
use oatmill_model::Kind;

use super::frequency::Frequency;

/// The most frames around glue, and the most instructions that may have been made before it.
pub(super) const MAX_DEPTH_WITH_GLUE: usize = 80;
pub(super) const MAX_SIZE_WITH_GLUE: usize = 20_000;
/// What a guard and its fallback add to a call.
pub(super) const GUARD_SIZE: i32 = 12;
/// What each further test of the receiver adds.
pub(super) const TEST_SIZE: i32 = 4;
/// What a loop counts for besides its instructions. It dwarfs the call, and competes for registers.
pub(super) const LOOP_SIZE: i32 = 20;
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
    /// In a method that a profile calls hot.
    Profiled(Frequency),
}

/// How a call's callee is known.
#[derive(Clone, Copy, Debug)]
pub(super) enum Evidence {
    /// There can be no other.
    Certain,
    /// No other has been loaded yet.
    Assumed,
    /// The hierarchy suggests it.
    Guessed,
    /// A profile has seen it here, and its guards add so much. That makes it hot, though no profile
    /// lists a method that ran as compiled code.
    Seen { guard_size: i32 },
}

impl Evidence {
    pub(super) fn guard_size(self) -> i32 {
        match self {
            Self::Certain => 0,
            Self::Assumed => TEST_SIZE,
            Self::Guessed => GUARD_SIZE,
            Self::Seen { guard_size } => guard_size,
        }
    }
}

/// The limits for one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// A callee with more bytecode is not even looked at.
    pub(super) bytes: u32,
    pub(super) growth: i32,
    pub(super) takes_loops: bool,
}

impl Allowance {
    pub(super) const GLUE: Self = Self { bytes: u32::MAX, growth: i32::MAX, takes_loops: true };
}

/// The most bytecode that a callee may have, unless it is glue.
pub const MAX_CALLEE_BYTES: u32 = 325;

/// In a hot method, by the least frequency of a call, the bytes and the growth that a callee is
/// allowed in speculative code, if it is hot too, and if it is not.
const PROFILED: [(Frequency, [(u32, i32); 3]); 3] = [
    (Frequency::ratio(4, 1), [(MAX_CALLEE_BYTES, 400), (MAX_CALLEE_BYTES, 160), (110, 40)]),
    (Frequency::ratio(1, 4), [(MAX_CALLEE_BYTES, 250), (200, 90), (80, 24)]),
    (Frequency::ratio(1, 32), [(150, 70), (80, 30), (60, 14)]),
];

impl Heat {
    pub(super) fn allowance(self, is_callee_hot: bool, is_speculative: bool) -> Allowance {
        let (bytes, growth) = match self {
            Self::Cold => (5, -3),
            Self::Plain => (35, 0),
            Self::Warm => (45, 6),
            Self::Loop => (60, 14),
            Self::TightLoop => (110, 40),
            Self::Profiled(frequency) => match PROFILED.iter().find(|row| frequency >= row.0) {
                Some((_, limits)) if is_speculative => limits[0],
                Some((_, limits)) => limits[1 + usize::from(!is_callee_hot)],
                None => return Self::Plain.allowance(false, false),
            },
        };
        Allowance { bytes, growth, takes_loops: is_callee_hot && self.is_profiled() }
    }

    pub(super) fn is_profiled(self) -> bool {
        matches!(self, Self::Profiled(_))
    }

    /// That of what runs so often for each time that this does.
    pub(super) fn times(self, factor: Frequency) -> Self {
        match self {
            Self::Profiled(_) if factor == Frequency::NEVER => Self::Cold,
            Self::Profiled(frequency) => Self::Profiled(frequency * factor),
            _ => self,
        }
    }

    pub(super) fn of_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, Self> {
        let mut heat = function.per_block(Self::Cold);
        let order = cfg.reverse_postorder().iter().copied();
        if function.is_hot {
            let frequencies = Frequency::of_blocks(function, cfg);
            order.for_each(|it| heat[it] = Self::Profiled(Frequency::ONCE).times(frequencies[it]));
            return heat;
        }
        let is_cold = crate::shared::cold_blocks(function, cfg);
        let hot_blocks = order.filter(|&block| !is_cold[block]);
        hot_blocks.clone().for_each(|block| heat[block] = Self::Plain);
        if !cfg.has_cycle() {
            return heat;
        }

        let loops = Loops::find(function, cfg);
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
pub(super) fn budget(function: &Function<'_>, program: &dyn Program) -> i32 {
    let size = function.size() - function.count(|op| matches!(op, Op::Checkpoint(_)));
    size as i32
        + match function.is_hot {
            true if program.is_speculative() => 2000,
            true => 900,
            false => 300,
        }
}

/// The most inlined frames that one instruction may lie in.
pub(super) fn max_depth(program: &dyn Program) -> usize {
    if program.is_speculative() { 14 } else { 8 }
}

pub(super) fn size(function: &Function<'_>, instruction: &Instruction<'_>) -> i32 {
    let stores_reference =
        || instruction.args.last().is_some_and(|&it| function.kind(it) == Kind::Ref);
    match instruction.op {
        Op::Const(_) | Op::NullCheck | Op::Narrow(_) | Op::PublishFence | Op::MarkConstructed => 0,
        Op::Checkpoint(_) | Op::Known(_) => 0,
        Op::CastCheck(class, _) | Op::InstanceOf(class, _) if class.record().is_some() => 4,
        Op::Assume(_) => TEST_SIZE,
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
