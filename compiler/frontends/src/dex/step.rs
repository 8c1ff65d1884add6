//! An instruction in the form that the analyses work on.

use oatmill_ir::{Bias, BinaryOp, Condition, Position};
use oatmill_model::{CallKind, ClassName, FieldRef, Kind, MethodRef, Mutf8, Storage};

use super::types::{Kinds, Type};

/// What a step does. Each comment gives the inputs, where their order is not plain.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action<'a> {
    Nop,
    /// Stands where control must never arrive, and says why.
    Invalid(&'static str),
    Move,
    /// The bits, sign-extended.
    Constant(i64),
    Exception,
    String(Mutf8<'a>),
    Mirror(ClassName<'a>),
    MethodHandle,
    MethodType,

    Return,
    Throw,
    /// The branch offset.
    Goto(i32),
    /// Compares two inputs, or one with zero.
    If(Condition, i32),
    /// Each key with its branch offset.
    Switch(&'a [(i32, i32)]),

    MonitorEnter,
    MonitorExit,
    CheckCast(ClassName<'a>),
    InstanceOf(ClassName<'a>),
    New(ClassName<'a>),
    /// Any object.
    Get(&'a FieldRef<'a>),
    /// The value, then any object.
    Put(&'a FieldRef<'a>),

    NewArray(ClassName<'a>),
    FilledArray(ClassName<'a>, Storage),
    ArrayLength,
    FillArray(Storage, &'a [u8]),
    /// The array and the index. The storage is the instruction's variant.
    ArrayLoad(Storage),
    /// The array, the index and the value.
    ArrayStore(Storage),

    Call(CallKind, &'a MethodRef<'a>),
    /// The reference has the caller's type.
    CallPolymorphic(&'a MethodRef<'a>),
    CallSite(u32),

    Compare(Bias),
    Negate,
    Not,
    Convert(Kind),
    Narrow(Storage),
    Binary(BinaryOp),
    /// `Sub` takes the input from the literal; the others have the literal on the right.
    BinaryLiteral(BinaryOp, i32),
}

/// A register that a step reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub(super) register: u16,
    /// What the instruction can take.
    pub(super) allowed: Kinds,
    /// What typing finds there. Except in a move, its kinds are cut down to those that will do.
    pub(super) found: Type,
}

impl Input {
    pub(super) fn new(register: u16, allowed: impl Into<Kinds>) -> Self {
        Self { register, allowed: allowed.into(), found: Type::UNUSABLE }
    }

    /// The kind in which it is read.
    pub(super) fn kind(&self) -> Kind {
        self.found.kinds.iter().next().expect("typing has checked it")
    }
}

/// The register that a step writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    pub(super) register: u16,
    /// Whether it takes the next register too.
    pub(super) is_wide: bool,
    /// Typing works it out for a move and an array load.
    pub(super) ty: Type,
    /// The kinds in which something reads it.
    pub(super) wanted: Kinds,
}

impl Output {
    pub(super) fn new(register: u16, ty: Type) -> Self {
        Self { register, is_wide: ty.kinds.intersects(Kinds::WIDE), ty, wanted: Kinds::NONE }
    }
}

/// One instruction, together with the `move-result` that follows it.
#[derive(Debug)]
pub(super) struct Step<'a> {
    pub(super) position: Position,
    pub(super) action: Action<'a>,
    pub(super) inputs: &'a mut [Input],
    pub(super) output: Option<Output>,
    /// The graph's node for its handlers, if it has any and can throw to them.
    pub(super) handlers: Option<u32>,
}

impl<'a> Step<'a> {
    /// Whether handlers must expect it. They see the registers as they were before it.
    pub(super) fn reaches_handlers(&self) -> bool {
        use Action::*;
        match self.action {
            Binary(op) | BinaryLiteral(op, _) => {
                op.is_division() && self.inputs[0].allowed.iter().all(Kind::is_integer)
            }
            // Compilers count on it: the handler that unlocks often covers code that has.
            MonitorExit => false,
            Nop | Invalid(_) | Move | Constant(_) | Exception | Return | Goto(_) | If(..)
            | Switch(_) | Compare(_) | Negate | Not | Convert(_) | Narrow(_) => false,
            _ => true,
        }
    }

    /// Whether the next step can follow it.
    pub(super) fn falls_through(&self) -> bool {
        !matches!(
            self.action,
            Action::Invalid(_) | Action::Return | Action::Throw | Action::Goto(_)
        )
    }

    /// Whether nothing can follow it in its block.
    pub(super) fn ends_block(&self) -> bool {
        !self.falls_through() || matches!(self.action, Action::If(..) | Action::Switch(_))
    }

    /// The positions that it jumps to, which may be outside the code.
    pub(super) fn targets(&self) -> impl Iterator<Item = i64> + use<'a> {
        let (only, cases) = match self.action {
            Action::Goto(offset) | Action::If(_, offset) => (Some(offset), &[][..]),
            Action::Switch(cases) => (None, cases),
            _ => (None, &[][..]),
        };
        let base = i64::from(self.position.0);
        only.into_iter().chain(cases.iter().map(|case| case.1)).map(move |it| base + i64::from(it))
    }
}
