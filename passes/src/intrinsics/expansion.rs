//! Builds what takes the place of one call.

use oatmill_ir::{
    ArenaVec, BinaryOp, Block, Condition, Constant, Edge, Effects, Form, Function, Inst,
    Instruction, Intrinsic, Op, Overload, Terminator, Value,
};
use oatmill_model::Kind;

/// A call that has been taken out of its block, and the fast path so far.
pub(super) struct Expansion<'f, 'a> {
    pub(super) function: &'f mut Function<'a>,
    pub(super) call: Instruction<'a>,
    inst: Inst,
    /// Where the call's exceptions go, if it is in a try region.
    handler: Option<Edge<'a>>,
    block: Block,
    /// The block that makes the call after all, once a test leads there.
    fallback: Option<Block>,
}

/// What becomes of the call, if it is made after all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fallback {
    Returns,
    Throws,
}

impl<'f, 'a> Expansion<'f, 'a> {
    /// The fast path starts at the end of `block`.
    pub(super) fn new(
        function: &'f mut Function<'a>,
        block: Block,
        inst: Inst,
        handler: Option<Edge<'a>>,
    ) -> Self {
        Self { call: function[inst], function, inst, handler, block, fallback: None }
    }

    pub(super) fn emit(&mut self, op: Op<'a>, args: &[Value], kind: Option<Kind>) -> Option<Value> {
        let result = kind.map(|kind| self.function.add_value(kind));
        let mut inst = self.function.add_inst(op, args, result, self.call.position);
        if self.function.is_resumable && op.effects().contains(Effects::SAFEPOINT) {
            // It does all that the call did, and the interpreter knows only the call's number.
            self.function[self.inst] = self.function[inst];
            inst = self.inst;
        }
        self.function[self.block].insts.push(inst);
        if op.can_throw() && self.handler.is_some() {
            let next = self.add_block();
            self.leave(self.block, inst, next.into());
            self.block = next;
        }
        result
    }

    pub(super) fn compute(&mut self, op: Op<'a>, args: &[Value], kind: Kind) -> Value {
        self.emit(op, args, Some(kind)).expect("a kind was given")
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        self.compute(Op::Const(constant), &[], constant.kind())
    }

    /// A small number, of the kind of `like`.
    pub(super) fn integer(&mut self, number: i32, like: Value) -> Value {
        self.constant(match self.function.kind(like) {
            Kind::Long => Constant::Long(number.into()),
            _ => Constant::Int(number),
        })
    }

    pub(super) fn int(&mut self, number: i32) -> Value {
        self.constant(Constant::Int(number))
    }

    pub(super) fn zero(&mut self, like: Value) -> Value {
        self.constant(Constant::zero(self.function.kind(like)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.compute(Op::Binary(op), &[left, right], self.function.kind(left))
    }

    pub(super) fn select(&mut self, condition: Condition, args: [Value; 4]) -> Value {
        self.compute(Op::Select(condition), &args, self.function.kind(args[2]))
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Value> {
        let kinds = || args.iter().map(|&arg| self.function.kind(arg));
        let suits = |(params, _): &&Overload| kinds().eq(params.iter().copied());
        let &(_, result) = intrinsic.overloads().iter().find(suits).expect("an overload suits");
        self.emit(Op::Intrinsic(intrinsic), args, result)
    }

    /// Like [`Self::intrinsic`], for one that has a result.
    pub(super) fn ask(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.intrinsic(intrinsic, args).expect("the intrinsic has a result")
    }

    /// Makes the call after all unless the comparison holds.
    pub(super) fn require(&mut self, left: Value, condition: Condition, right: Value) {
        let next = self.add_block();
        let fallback = *self.fallback.get_or_insert_with(|| self.function.add_block());
        self.function[self.block].terminator = Terminator::Branch {
            condition: condition.negated(self.function.kind(left)),
            args: [left, right],
            if_true: fallback.into(),
            if_false: next.into(),
        };
        self.block = next;
    }

    /// Compares with zero or null.
    pub(super) fn require_sign(&mut self, value: Value, condition: Condition) {
        let zero = self.zero(value);
        self.require(value, condition, zero);
    }

    /// Ends the fast path with its result. Returns the block in which the method goes on, and
    /// notes in `renamed` any other name that the call's result now has.
    pub(super) fn finish(
        mut self,
        answer: Option<Value>,
        outcome: Fallback,
        renamed: &mut ArenaVec<'a, (Value, Value)>,
    ) -> Block {
        if self.function.form == Form::Registers {
            return self.finish_by_assigning(answer);
        }
        let outputs = self.call.result.zip(answer);
        let mut onward = self.block;
        if let Some(fallback) = self.fallback {
            let next = self.function.add_block();
            let late = outputs.filter(|_| outcome == Fallback::Returns).map(|(result, _)| {
                self.function[next].params.push(result);
                self.function.add_value(self.function.kind(result))
            });
            let arena = self.function.arena;
            let edge = |value: Option<Value>| Edge {
                args: arena.alloc_slice_copy(value.as_slice()),
                ..next.into()
            };
            self.function[self.inst].result = late;
            self.function[fallback].insts.push(self.inst);
            self.function[fallback].is_cold = true;
            self.leave(fallback, self.inst, edge(late));
            self.function[next].is_cold = outcome == Fallback::Throws || self.is_cold();
            if outcome == Fallback::Returns {
                self.function[self.block].terminator = Terminator::Goto(edge(late.and(answer)));
                onward = next;
            }
        }
        renamed.extend(outputs.filter(|_| onward == self.block));
        onward
    }

    /// Before SSA, both paths can assign the call's own result.
    fn finish_by_assigning(mut self, answer: Option<Value>) -> Block {
        if let Some((result, answer)) = self.call.result.zip(answer) {
            self.function.append(self.block, Op::Move, &[answer], Some(result), self.call.position);
        }
        let Some(fallback) = self.fallback else {
            if self.function.is_resumable {
                self.keep_resumable();
            }
            return self.block;
        };
        let next = self.add_block();
        self.function[fallback].insts.push(self.inst);
        self.function[fallback].is_cold = true;
        self.leave(fallback, self.inst, next.into());
        self.function[self.block].terminator = Terminator::Goto(next.into());
        next
    }

    /// The interpreter would make the call, and so needs any receiver until here.
    fn keep_resumable(&mut self) {
        if matches!(self.call.op, Op::Call(method, _) if method.kind.has_receiver()) {
            self.intrinsic(Intrinsic::KeepAlive, &self.call.args[..1]);
        }
    }

    /// Ends a block whose last instruction may throw.
    fn leave(&mut self, block: Block, inst: Inst, normal: Edge<'a>) {
        let tried = self.handler.map(|handler| Terminator::Try { inst, normal, handler });
        self.function[block].terminator = tried.unwrap_or(Terminator::Goto(normal));
    }

    fn is_cold(&self) -> bool {
        self.function[self.block].is_cold
    }

    fn add_block(&mut self) -> Block {
        let block = self.function.add_block();
        self.function[block].is_cold = self.is_cold();
        block
    }
}
