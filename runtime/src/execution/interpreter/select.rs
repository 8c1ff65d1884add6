//! Chooses an opcode for each piece of IR, and lays the blocks out in a line.
//!
//! The front ends put each check right before the access that relies on it. Here an access makes
//! its own checks, so those go and leave it their handler.

use std::cmp::Ordering;

use oatmill_ir::{
    ArenaVec, Bias, BinaryOp, Block, Case, Condition, Constant, Entity, Function, Inst,
    Instruction, Op, Position, Table, Terminator, Value,
};
use oatmill_model::{Helper, Kind, Storage};

use super::instruction::Opcode::*;
use super::instruction::{CALL_ARGUMENTS, Opcode, PASS_ARGUMENTS, outcome_bit, pack};
use super::program::Fork;

/// An instruction over the IR's values and blocks.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) opcode: Opcode,
    /// What it was made from.
    pub(super) source: Instruction<'a>,
    /// Which instruction that is, unless it is a terminator or has been added.
    pub(super) inst: Option<Inst>,
    pub(super) data: u64,
    /// Where it jumps, or a switch's default.
    pub(super) target: Option<Block>,
    pub(super) cases: &'a [Case<'a>],
    pub(super) handler: Option<Block>,
    pub(super) fork: Option<Fork>,
}

/// A function's steps.
pub(super) struct Selection<'a> {
    pub(super) steps: ArenaVec<'a, Step<'a>>,
    /// Each block that jumps may lead to, with the index of its first step, in order.
    pub(super) labels: ArenaVec<'a, (Block, usize)>,
}

struct Selector<'f, 'a> {
    function: &'f Function<'a>,
    selection: Selection<'a>,
    /// The `int` or the null that each value always holds.
    constants: Table<'a, Value, Option<i32>>,
    /// How often each value is read.
    uses: Table<'a, Value, u32>,
    /// A null check that the next step may make unnecessary.
    null_check: Option<Inst>,
    /// The handler of the checks that were dropped since the last step.
    handler: Option<Block>,
    is_counting: bool,
}

/// If it `is_counting`, the entry and each loop's header get a `Count`.
pub(super) fn select<'a>(function: &Function<'a>, is_counting: bool) -> Selection<'a> {
    let mut selector = Selector::new(function, is_counting);
    let mut is_continuation = function.per_block(false);
    for &block in &function.order {
        if let Terminator::Try { normal, .. } = function[block].terminator {
            is_continuation[normal.target] = true;
        }
    }
    let mut heads =
        function.order.iter().copied().filter(|&head| !is_continuation[head]).peekable();
    while let Some(head) = heads.next() {
        selector.run(head, heads.peek().copied());
    }
    selector.selection
}

impl<'f, 'a> Selector<'f, 'a> {
    fn new(function: &'f Function<'a>, is_counting: bool) -> Self {
        let mut constants = function.per_value(None);
        let mut is_assigned = function.per_value(false);
        let mut uses = function.per_value(0);
        function[Block::ENTRY].params.iter().for_each(|&param| is_assigned[param] = true);
        for &block in &function.order {
            for inst in function.instructions(block) {
                inst.args.iter().for_each(|&arg| uses[arg] += 1);
                if let Some(result) = inst.result {
                    let is_first = !std::mem::replace(&mut is_assigned[result], true);
                    constants[result] = match inst.op {
                        Op::Const(Constant::Int(value)) if is_first => Some(value),
                        Op::Const(Constant::Null) if is_first => Some(0),
                        _ => None,
                    };
                }
            }
            function[block].terminator.args().iter().for_each(|&arg| uses[arg] += 1);
        }
        let steps = ArenaVec::with_capacity_in(function.size(), function.arena);
        let selection = Selection { steps, labels: ArenaVec::new_in(function.arena) };
        Self { function, selection, constants, uses, null_check: None, handler: None, is_counting }
    }

    /// Selects `head` and the blocks that only exception edges have split from it.
    fn run(&mut self, head: Block, next: Option<Block>) {
        self.selection.labels.push((head, self.selection.steps.len()));
        if head == Block::ENTRY {
            self.count(head, Position(0));
        }
        let mut block = head;
        loop {
            let data = &self.function[block];
            for &inst in &data.insts {
                if let Terminator::Try { inst: covered, handler, .. } = data.terminator
                    && covered == inst
                {
                    self.flush_unless_checked_by(&self.function[inst]);
                    self.handler = Some(handler.target);
                }
                self.instruction(inst);
                if self.function[inst].op == Op::SuspendCheck && data.insts[0] == inst {
                    self.count(block, self.function[inst].position);
                }
            }
            match data.terminator {
                Terminator::Try { normal, .. } => block = normal.target,
                terminator => return self.terminator(block, terminator, next),
            }
        }
    }

    fn count(&mut self, block: Block, position: Position) {
        if self.is_counting {
            self.control(Count, &[], block.index() as u64).source.position = position;
        }
    }

    fn push(&mut self, opcode: Opcode, source: Instruction<'a>, data: u64) -> &mut Step<'a> {
        // A boolean is narrowed between the checks of its field and the store.
        let handler = if matches!(source.op, Op::Narrow(_)) { None } else { self.handler.take() };
        let step = Step {
            opcode,
            source,
            inst: None,
            data,
            target: None,
            cases: &[],
            handler,
            fork: None,
        };
        self.selection.steps.push(step);
        self.selection.steps.last_mut().expect("one was pushed")
    }

    fn flush(&mut self) {
        if let Some(check) = self.null_check.take() {
            self.push(NullCheck, self.function[check], 0).inst = Some(check);
        }
    }

    fn flush_unless_checked_by(&mut self, inst: &Instruction<'a>) {
        let Some(check) = self.null_check.map(|check| self.function[check]) else { return };
        let checks_first_arg = match inst.op {
            Op::Narrow(_) if inst.position == check.position => return,
            Op::Get(field) | Op::Put(field, _) => !field.access.is_static(),
            Op::Call(method, _) => method.kind.has_receiver(),
            op => matches!(op, Op::ArrayLength | Op::MonitorEnter | Op::MonitorExit),
        };
        if checks_first_arg && inst.position == check.position && inst.args[0] == check.args[0] {
            self.null_check = None;
        }
        self.flush();
    }

    fn instruction(&mut self, id: Inst) {
        let inst = self.function[id];
        self.flush_unless_checked_by(&inst);
        let kind = |index: usize| self.function.kind(inst.args[index]);
        let (opcode, data) = match inst.op {
            Op::NullCheck => return self.null_check = Some(id),
            Op::BoundsCheck => {
                // An array's length is loaded only for this check, and an access follows.
                let is_length = |step: &Step| {
                    step.opcode == ArrayLength && step.source.result == Some(inst.args[1])
                };
                if self.selection.steps.last().is_some_and(is_length) {
                    self.selection.steps.pop();
                    return;
                }
                (BoundsCheck, 0)
            }
            Op::Nop | Op::ZeroCheck | Op::StoreCheck | Op::FieldCheck(_) | Op::MethodCheck(_) => {
                return;
            }
            Op::Select(_) | Op::InitCheck(_) | Op::Assume(_) | Op::Checkpoint(_) | Op::Known(_) => {
                unreachable!("only passes make these")
            }

            Op::Const(constant) => (Const, word(constant)),
            Op::Move => (Move, 0),
            Op::Binary(op) => return self.binary(op, inst).inst = Some(id),
            Op::Negate if kind(0) == Kind::Int => (MulWith, immediate(-1)),
            Op::Negate => ([NegateLong, NegateFloat, NegateDouble][kind(0) as usize - 1], 0),
            Op::Convert => {
                let to = self.function.kind(inst.result.expect("a conversion has a result"));
                (CONVERSIONS[kind(0) as usize][to as usize], 0)
            }
            Op::Narrow(Storage::Boolean) => (AndWith, immediate(1)),
            Op::Narrow(Storage::Char) => (AndWith, immediate(0xffff)),
            Op::Narrow(Storage::Byte) => (IntToByte, 0),
            Op::Narrow(_) => (IntToShort, 0),
            Op::Compare(bias) => (
                [CompareLong, CompareFloat, CompareDouble][kind(0) as usize - 1],
                immediate(unordered(bias) as i32),
            ),
            Op::ArrayLoad(element) => (ELEMENT_ACCESSES[element as usize].0, 0),
            Op::ArrayStore(element, _) => (ELEMENT_ACCESSES[element as usize].1, 0),

            Op::String(_) => (String, 0),
            Op::Mirror(_) => (Mirror, 0),
            Op::CastCheck(..) => (CastCheck, 0),
            Op::SuspendCheck => (Poll, 0),
            Op::InstanceOf(..) => (InstanceOf, 0),
            Op::Catch => (Catch, 0),
            Op::Catches(_) => (Catches, 0),
            Op::New(_) => (New, 0),
            Op::NewArray(_) => (NewArray, 0),
            Op::NewMultiArray(_) => (NewMultiArray, 0),
            Op::ArrayLength => (ArrayLength, 0),
            Op::FillArray(_) => (FillArray, 0),
            Op::Get(_) => (Get, 0),
            Op::Put(_, _) => (Put, 0),
            Op::Call(..) | Op::CallDynamic(_) | Op::CallVariable(..) => return self.call(id),
            Op::MonitorEnter => (MonitorEnter, 0),
            Op::MonitorExit => (MonitorExit, 0),
            Op::MarkConstructed => (MarkConstructed, 0),
            Op::PublishFence => (Fence, 0),
            Op::Leaf(Helper::Trace) => (Trace, 0),
            Op::Leaf(helper) if helper.is_function() => (MathFunction, helper as u64),
            Op::CallRecord(_)
            | Op::Vector(_)
            | Op::IsExactly(_)
            | Op::Selects(_)
            | Op::Intrinsic(_)
            | Op::Access(..)
            | Op::Leaf(_) => {
                unreachable!("only passes make {:?}", inst.op)
            }
        };
        self.push(opcode, inst, data).inst = Some(id);
    }

    fn call(&mut self, id: Inst) {
        let inst = self.function[id];
        self.push(Call, inst, 0).inst = Some(id);
        for _ in (CALL_ARGUMENTS..inst.args.len()).step_by(PASS_ARGUMENTS) {
            self.control(Pass, &[], 0);
        }
    }

    fn binary(&mut self, op: BinaryOp, inst: Instruction<'a>) -> &mut Step<'a> {
        let kind = self.function.kind(inst.args[0]);
        match (WITH_IMMEDIATE[op as usize], self.constants[inst.args[1]]) {
            (Some(opcode), Some(right)) if kind == Kind::Int => {
                let right = if op == BinaryOp::Sub { right.wrapping_neg() } else { right };
                self.push(opcode, Instruction { args: &inst.args[..1], ..inst }, immediate(right))
            }
            _ => self.push(ARITHMETIC[kind as usize][op as usize], inst, 0),
        }
    }

    fn control(&mut self, opcode: Opcode, args: &[Value], data: u64) -> &mut Step<'a> {
        let args = self.function.arena.alloc_slice_copy(args);
        self.push(
            opcode,
            Instruction { op: Op::Nop, args, result: None, position: Position(0) },
            data,
        )
    }

    fn goto(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            let first = self.function.instructions(target).next();
            let polls = first.is_some_and(|first| first.op == Op::SuspendCheck);
            self.control(if polls { Loop } else { Goto }, &[], 0).target = Some(target);
        }
    }

    fn terminator(&mut self, block: Block, terminator: Terminator<'a>, next: Option<Block>) {
        self.flush();
        match terminator {
            Terminator::Goto(edge) => self.goto(edge.target, next),
            Terminator::Branch { condition, args, if_true, if_false } => {
                let is_negated = Some(if_true.target) == next;
                let (condition, taken, other) = match is_negated {
                    true => (condition.negated(self.function.kind(args[0])), if_false, if_true),
                    false => (condition, if_true, if_false),
                };
                let step = self.branch(condition, args);
                (step.target, step.fork) = (Some(taken.target), Some(Fork { block, is_negated }));
                self.goto(other.target, next);
            }
            Terminator::Switch { value, cases, default } => {
                let step = self.control(Switch, &[value], 0);
                (step.target, step.cases) = (Some(default.target), cases);
            }
            Terminator::Return(value) => _ = self.control(Return, value.as_slice(), 0),
            Terminator::Throw { exception, position } => {
                self.control(Throw, &[exception], 0).source.position = position;
            }
            Terminator::Try { .. } | Terminator::Unreachable => {
                unreachable!("the front ends end every run")
            }
        }
    }

    fn branch(&mut self, condition: Condition, args: [Value; 2]) -> &mut Step<'a> {
        let kind = self.function.kind(args[0]);
        if !matches!(kind, Kind::Int | Kind::Ref) {
            return self.branch_on_outcomes(&args, |outcome| condition.holds(outcome));
        }
        let right = self.constants[args[1]];
        if right == Some(0)
            && let Some((bias, compared)) = self.take_comparison(args[0])
        {
            return self.branch_on_outcomes(compared, |outcome| {
                condition.holds(outcome.or(Some(unordered(bias))))
            });
        }
        let (_, plain, with) = *BRANCHES.iter().find(|row| row.0 == condition).expect("it suits");
        match right {
            Some(right) => self.control(with, &args[..1], immediate(right)),
            None => self.control(plain, &args, 0),
        }
    }

    /// Takes back the comparison that has just computed `value` for one use only.
    fn take_comparison(&mut self, value: Value) -> Option<(Bias, &'a [Value])> {
        let start = self.selection.labels.last()?.1;
        let steps = &mut self.selection.steps;
        // The zero that it is tested against comes between.
        let [.., compare, zero] = &steps[start..] else { return None };
        let Instruction { op: Op::Compare(bias), args, result, .. } = compare.source else {
            return None;
        };
        let is_harmless =
            zero.opcode == Const && args.iter().all(|&arg| Some(arg) != zero.source.result);
        (is_harmless && result == Some(value) && self.uses[value] == 1).then(|| {
            steps.remove(steps.len() - 2);
            (bias, args)
        })
    }

    fn branch_on_outcomes(
        &mut self,
        args: &[Value],
        holds: impl Fn(Option<Ordering>) -> bool,
    ) -> &mut Step<'a> {
        let all = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
        let bit = |it: Option<_>| {
            outcome_bit(it.is_some_and(Ordering::is_le), it.is_some_and(Ordering::is_ge))
        };
        let outcomes = all.into_iter().filter(|&outcome| holds(outcome)).map(bit).sum();
        let opcode = [IfLong, IfFloat, IfDouble][self.function.kind(args[0]) as usize - 1];
        self.control(opcode, args, immediate(outcomes))
    }
}

fn immediate(value: i32) -> u64 {
    pack(0, value.cast_unsigned())
}

fn unordered(bias: Bias) -> Ordering {
    if bias == Bias::Less { Ordering::Less } else { Ordering::Greater }
}

fn word(constant: Constant) -> u64 {
    match constant {
        Constant::Int(value) => value.cast_unsigned().into(),
        Constant::Long(value) => value.cast_unsigned(),
        Constant::Float(bits) => bits.into(),
        Constant::Double(bits) => bits,
        Constant::Null => 0,
    }
}

/// By kind and operation.
#[rustfmt::skip]
const ARITHMETIC: [&[Opcode]; 4] = [
    &[AddInt, SubInt, MulInt, DivInt, RemInt, AndInt, OrInt, XorInt, ShlInt, ShrInt, UshrInt],
    &[AddLong, SubLong, MulLong, DivLong, RemLong, AndLong, OrLong, XorLong,
      ShlLong, ShrLong, UshrLong],
    &[AddFloat, SubFloat, MulFloat, DivFloat, RemFloat],
    &[AddDouble, SubDouble, MulDouble, DivDouble, RemDouble],
];

/// By operation. A subtraction adds the negation.
#[rustfmt::skip]
const WITH_IMMEDIATE: [Option<Opcode>; 11] = [
    Some(AddWith), Some(AddWith), Some(MulWith), None, None, Some(AndWith), Some(OrWith),
    Some(XorWith), Some(ShlWith), Some(ShrWith), Some(UshrWith),
];

/// By the kinds from and to. An `int` is the low half of a word, whatever the rest is.
const CONVERSIONS: [[Opcode; 4]; 4] = [
    [Move, IntToLong, IntToFloat, IntToDouble],
    [Move, Move, LongToFloat, LongToDouble],
    [FloatToInt, FloatToLong, Move, FloatToDouble],
    [DoubleToInt, DoubleToLong, DoubleToFloat, Move],
];

/// The load and the store, by storage.
#[rustfmt::skip]
const ELEMENT_ACCESSES: [(Opcode, Opcode); 9] = [
    (LoadByte, Store8), (LoadByte, Store8), (LoadChar, Store16), (LoadShort, Store16),
    (Load32, Store32), (Load64, Store64), (Load32, Store32), (Load64, Store64), (Load32, StoreRef),
];

const BRANCHES: [(Condition, Opcode, Opcode); 6] = [
    (Condition::EQ, IfEq, IfEqWith),
    (Condition::NE, IfNe, IfNeWith),
    (Condition::LT, IfLt, IfLtWith),
    (Condition::GE, IfGe, IfGeWith),
    (Condition::GT, IfGt, IfGtWith),
    (Condition::LE, IfLe, IfLeWith),
];
