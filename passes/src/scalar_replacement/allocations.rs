//! A function's allocations, and why each must stay.

use std::fmt::{self, Display};

use oatmill_ir::{ArenaVec, Block, Function, Instruction, Op, Terminator, Value};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, missed, the};
use crate::shared::proofs;

static OBJECTS_REMOVED: Counter = done("objects_removed");
static OBJECTS_KEPT: Counter = missed("objects_kept");

/// The most fields or elements that a family may use.
pub(super) const MAX_SLOTS: usize = 16;

/// Why an object is needed.
#[derive(Clone, Copy)]
pub(super) enum Escape {
    SpecialClass,
    Passed,
    Returned,
    Stored,
    Long,
    Merged,
    Locked,
    /// By a load or a store.
    Accessed,
    /// It is in a frame state, which cannot describe it.
    Assumed,
    /// In any other way.
    Used,
}

#[derive(Clone, Copy)]
pub(super) struct Allocation<'a> {
    pub(super) block: Block,
    pub(super) object: Value,
    pub(super) instruction: Instruction<'a>,
    pub(super) escape: Option<Escape>,
}

/// All of them, with the escapes that take no analysis. Most methods end the search here.
pub(super) fn list<'a>(function: &Function<'a>) -> ArenaVec<'a, Allocation<'a>> {
    let mut found = ArenaVec::new_in(function.arena);
    for &block in &function.order {
        found.extend(function.instructions(block).filter_map(|&instruction| {
            let is_plain = match instruction.op {
                Op::New(class) => class.binding.is_some_and(|it| it.instance_size.is_some()),
                Op::NewArray(class) => class.binding.is_some(),
                op => proofs::boxed_by(op).map(|_| true)?,
            };
            let escape = (!is_plain).then_some(Escape::SpecialClass);
            Some(Allocation { block, object: instruction.result?, instruction, escape })
        }));
    }
    if found.is_empty() {
        return found;
    }
    let mut escapes = function.per_value(None);
    for &block in &function.order {
        let calls = function.instructions(block).filter(|it| matches!(it.op, Op::Call(..)));
        calls.flat_map(|call| call.args).for_each(|&arg| escapes[arg] = Some(Escape::Passed));
        if let Terminator::Return(Some(result)) = function[block].terminator {
            escapes[result] = Some(Escape::Returned);
        }
    }
    found.iter_mut().for_each(|it| it.escape = it.escape.or(escapes[it.object]));
    found
}

/// Says whether any goes. One that stays is remarked on only if none does, since a round follows.
pub(super) fn conclude(allocations: &[Allocation<'_>]) -> bool {
    let does_any_go = allocations.iter().any(|it| it.escape.is_none());
    for &Allocation { instruction: Instruction { op, position, .. }, escape, .. } in allocations {
        match escape {
            None => remark!(OBJECTS_REMOVED, position, "{} goes: it does not escape", the(op)),
            Some(_) if does_any_go => {}
            Some(escape) => remark!(OBJECTS_KEPT, position, "{} stays: {escape}", the(op)),
        }
    }
    does_any_go
}

impl Escape {
    /// How an operation would let out its first argument, and how the others.
    pub(super) fn through(op: Op<'_>) -> (Self, Self) {
        match op {
            Op::Put(field, _) if field.access.is_static() => (Self::Stored, Self::Stored),
            Op::Get(_) | Op::ArrayLoad(_) | Op::Put(..) | Op::ArrayStore(..) | Op::StoreCheck => {
                (Self::Accessed, Self::Stored)
            }
            Op::Call(..) | Op::CallDynamic(_) => (Self::Passed, Self::Passed),
            Op::MonitorEnter | Op::MonitorExit => (Self::Locked, Self::Locked),
            _ => (Self::Used, Self::Used),
        }
    }
}

impl Display for Escape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpecialClass => write!(f, "its class is unbound, or is one that the VM tracks"),
            Self::Passed => write!(f, "it is passed to a call that is not inlined"),
            Self::Returned => write!(f, "it is returned"),
            Self::Stored => write!(f, "it is stored in a field or an array"),
            Self::Long => write!(f, "its length is not a constant of at most {MAX_SLOTS}"),
            Self::Merged => {
                write!(f, "a variable holds it on one path and another object on another")
            }
            Self::Locked => write!(f, "its monitor is needed"),
            Self::Accessed => write!(f, "one of its loads or stores cannot be followed"),
            Self::Assumed => write!(f, "it could not be made again if the code deoptimised"),
            Self::Used => write!(f, "it is thrown, cast, compared or used in another such way"),
        }
    }
}
