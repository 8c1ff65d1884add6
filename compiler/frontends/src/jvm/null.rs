//! Traces each stack entry to the instruction that pushed it, for the [messages](crate::null) of
//! null pointers. Like HotSpot it visits an instruction only once, which shows in what it says.

use std::collections::BTreeSet;

use oatmill_classpath::classfile::JvmCode;
use oatmill_ir::{Arena, Constant, Position};
use oatmill_model::{CallKind, FieldAccess, Kind, MethodRef, MethodType, Storage};

use super::Budget;
use super::decode::{Bytecode, Instruction, decode};
use crate::null::{Failure, Source, Tracer};

/// What is known before an instruction.
#[derive(Clone, Default)]
struct State {
    /// For each slot of the stack, the index of the only instruction that can have pushed it.
    pushers: Vec<Option<usize>>,
    /// Which of the first 64 variables have been stored to.
    written: u64,
}

/// A slot of an instruction's stack, counting from the top.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    user: usize,
    depth: usize,
}

pub(crate) struct Stacks<'a> {
    code: JvmCode<'a>,
    instructions: &'a [Instruction<'a>],
    states: Vec<Option<State>>,
}

impl<'a> Stacks<'a> {
    /// Gives up on code that is invalid or too complex.
    pub(crate) fn new(arena: &'a Arena, code: JvmCode<'a>) -> Option<Self> {
        let instructions = decode(arena, code.bytes).ok()?;
        let mut stacks = Self { code, instructions, states: vec![None; instructions.len()] };
        let (mut waiting, mut budget) = (BTreeSet::from([0]), Budget::default());
        stacks.states[0] = Some(State::default());
        for handler in code.handlers() {
            let index = stacks.index_of(Position(handler.ok()?.handler.into()))?;
            stacks.states[index] = Some(State { pushers: vec![None], written: 0 });
            waiting.insert(index);
        }
        while let Some(index) = waiting.pop_first() {
            let (bytecode, state) = (instructions[index].bytecode, stacks.after(index)?);
            let targets: Vec<_> = bytecode.targets().map(|it| stacks.index_of(it)).collect();
            let continues = bytecode.falls_through() && !matches!(bytecode, Bytecode::Jsr(_));
            for next in continues.then_some(Some(index + 1)).into_iter().chain(targets) {
                budget.spend(state.pushers.len()).ok()?;
                let mut merged = state.clone();
                if let Some(old) = stacks.states.get(next?)? {
                    merged.written |= old.written;
                    for (pusher, old) in merged.pushers.iter_mut().zip(&old.pushers) {
                        pusher.take_if(|pusher| Some(*pusher) != *old);
                    }
                } else {
                    waiting.insert(next?);
                }
                stacks.states[next?] = Some(merged);
            }
        }
        Some(stacks)
    }

    fn index_of(&self, position: Position) -> Option<usize> {
        self.instructions.binary_search_by_key(&position.0, |it| it.position.0).ok()
    }

    fn after(&self, index: usize) -> Option<State> {
        let (mut state, bytecode) =
            (self.states[index].clone()?, self.instructions[index].bytecode);
        let stack = &mut state.pushers;
        let top = stack.len();
        match bytecode {
            Bytecode::Dup { slots, under } => {
                let below = top.checked_sub((slots + under).into())?;
                stack.extend_from_within(top - usize::from(slots)..);
                stack[below..].rotate_right(slots.into());
            }
            Bytecode::Swap => stack.swap(top.checked_sub(2)?, top - 1),
            _ => {
                let (popped, pushed) = self.effect(bytecode)?;
                stack.truncate(top.checked_sub(popped)?);
                stack.extend(std::iter::repeat_n(Some(index), pushed));
            }
        }
        if let Bytecode::Store(kind, slot) = bytecode {
            state.written |= ((1_u64 << kind.slots()) - 1).unbounded_shl(slot.into());
        }
        Some(state)
    }

    /// How many slots it pops, and how many new ones it pushes.
    fn effect(&self, bytecode: Bytecode<'a>) -> Option<(usize, usize)> {
        use Bytecode::*;
        let call = |ty: MethodType<'_>, has_receiver: bool| {
            let params: usize = ty.params().map(|param| param.kind().slots()).sum();
            (params + usize::from(has_receiver), ty.result().map_or(0, |ty| ty.kind().slots()))
        };
        Some(match bytecode {
            Nop | Increment(..) | Goto(_) | Ret(_) | Return(_) | CheckCast(_) => (0, 0),
            Dup { .. } | Swap => return None,
            Const(constant) => (0, constant.kind().slots()),
            Ldc { is_wide, .. } => (0, 1 + usize::from(is_wide)),
            Load(kind, _) => (0, kind.slots()),
            Store(kind, _) => (kind.slots(), 0),
            ArrayLoad(element) => (2, element.kind().slots()),
            ArrayStore(element) => (2 + element.kind().slots(), 0),
            Pop { slots } => (slots.into(), 0),
            Binary(op, kind) if op.is_shift() => (kind.slots() + 1, kind.slots()),
            Binary(_, kind) => (2 * kind.slots(), kind.slots()),
            Negate(kind) => (kind.slots(), kind.slots()),
            Convert { from, to } => (from.slots(), to.slots()),
            Compare(kind, _) => (2 * kind.slots(), 1),
            IfZero(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, 0),
            If(..) => (2, 0),
            Jsr(_) | New(_) => (0, 1),
            Narrow(_) | NewPrimitiveArray(_) | NewReferenceArray(_) => (1, 1),
            ArrayLength | InstanceOf(_) => (1, 1),
            NewMultiArray { dimensions, .. } => (dimensions.into(), 1),
            Field(access, index) => {
                let value = self.code.pool.field(index).ok()?.ty.kind().slots();
                match access {
                    FieldAccess::GetStatic => (0, value),
                    FieldAccess::PutStatic => (value, 0),
                    FieldAccess::Get => (1, value),
                    FieldAccess::Put => (1 + value, 0),
                }
            }
            Invoke(kind, index) => call(self.method(index)?.ty, kind.has_receiver()),
            InvokeInterface { index, .. } => call(self.method(index)?.ty, true),
            InvokeDynamic(index) => call(self.code.pool.call_site(index).ok()?.ty, false),
        })
    }

    fn method(&self, index: u16) -> Option<MethodRef<'a>> {
        self.code.pool.method(index).ok().map(|(method, _)| method)
    }
}

impl<'a> Tracer<'a> for Stacks<'a> {
    type Operand = Operand;

    fn failure(&self, position: u32) -> Option<(Failure<'a>, Operand)> {
        use Bytecode::*;
        let (user, pool) = (self.index_of(Position(position))?, self.code.pool);
        let bytecode = self.instructions[user].bytecode;
        let failure = match bytecode {
            ArrayLoad(element) => Failure::Load(element),
            ArrayStore(element) => Failure::Store(element),
            ArrayLength => Failure::Length,
            Throw => Failure::Throw,
            MonitorEnter => Failure::Enter,
            MonitorExit => Failure::Exit,
            Field(FieldAccess::Get, index) => Failure::Read(pool.field(index).ok()?.name),
            Field(FieldAccess::Put, index) => Failure::Assign(pool.field(index).ok()?.name),
            Invoke(CallKind::Static, _) => return None,
            Invoke(_, index) | InvokeInterface { index, .. } => {
                Failure::Invoke(self.method(index)?)
            }
            _ => return None,
        };
        // The reference is the first operand of them all.
        Some((failure, Operand { user, depth: self.effect(bytecode)?.0 - 1 }))
    }

    fn source(&self, Operand { user, depth }: Operand) -> Option<Source<'a, Operand>> {
        use Bytecode::*;
        let (state, pool) = (self.states[user].as_ref()?, self.code.pool);
        let pusher = (*state.pushers.iter().nth_back(depth)?)?;
        let Instruction { position, bytecode } = self.instructions[pusher];
        let operand = |depth| Operand { user: pusher, depth };
        Some(match bytecode {
            Load(Kind::Int | Kind::Ref, number) => {
                let is_intact =
                    state.written.checked_shr(number.into()).is_some_and(|it| it & 1 == 0);
                let unnamed = Source::Local { number, argument: is_intact.then_some(number) };
                self.code.local_name(number, position.0).map_or(unnamed, Source::Named)
            }
            Const(Constant::Null) => Source::Null,
            Const(Constant::Int(value)) => Source::Int(value),
            ArrayLoad(Storage::Int | Storage::Ref) => {
                Source::Element { array: operand(1), index: operand(0) }
            }
            Field(FieldAccess::GetStatic, index) => Source::Static(pool.field(index).ok()?),
            Field(_, index) => Source::Field(operand(0), pool.field(index).ok()?.name),
            Invoke(_, index) | InvokeInterface { index, .. } => Source::Result(self.method(index)?),
            _ => return None,
        })
    }
}
