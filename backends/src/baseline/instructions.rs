//! The code of each instruction.

use oatmill_ir::{Barrier, BinaryOp, Constant, Field, Instruction, Intrinsic, Op, Value};
use oatmill_model::{Kind, Storage, layout};

use super::Generator;
use super::calls::Callee;
use super::values::{Home, Word};
use super::words::Place;
use crate::Part;
use crate::abi::{HelperCall, Sequences, StringRun, has_fast_path};
use crate::machine::{Assembler, Operand};

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) {
        self.position = instruction.position;
        if self.step.is_idle(instruction) {
            return self.retire();
        }
        if self.runs_once
            && matches!(instruction.op, Op::String(_))
            && self.fill_strings(instruction)
        {
            return;
        }
        let word = match self.scope().helper_call(instruction, self.target) {
            Some(call) => self.helped(instruction, call),
            None => self.unaided(instruction),
        };
        match (word, self.step.result) {
            (Some(word), Some(result)) => self.define(result, word),
            (Some(word), None) => _ = self.values.release(word),
            (None, _) => {}
        }
    }

    fn helped(&mut self, instruction: &Instruction<'a>, call: HelperCall<'a>) -> Option<Word> {
        let args = instruction.args;
        match instruction.op {
            Op::NullCheck => self.null_check(args[0], call),
            Op::BoundsCheck => self.bounds_check(args, call),
            Op::ZeroCheck => self.zero_check(args[0], call),
            op if has_fast_path(op, self.is_compact) => {
                return self.try_fast_path(instruction, call);
            }
            _ => return self.call_helper(call),
        }
        None
    }

    fn unaided(&mut self, instruction: &Instruction<'a>) -> Option<Word> {
        let (&Instruction { op, args, .. }, scope) = (instruction, self.scope());
        let kind = |index: usize| self.function.kind(args[index]);
        Some(match op {
            Op::Const(constant) => Word::constant(constant),
            Op::Move => self.operand(args),
            Op::Binary(op) if !op.is_division() || kind(0).is_floating() => {
                let [left, right] = self.operands(args);
                self.binary(op, left.kind, left, right)
            }
            Op::Negate if kind(0).is_integer() => {
                let word = self.operand(args);
                let zero = Word::constant(Constant::zero(word.kind));
                self.binary(BinaryOp::Sub, word.kind, zero, word)
            }
            Op::Narrow(storage) => self.narrow(storage, args),
            Op::Convert if kind(0).is_integer() || self.result_kind()?.is_floating() => {
                let (kind, word) = (self.result_kind()?, self.operand(args));
                let from = (word.kind, self.consume(word));
                let to = self.destination(kind, from.1);
                self.code.convert((kind, to), from);
                self.values.lock(kind, to)
            }

            Op::IsExactly(class) => self.apply(args, |this, it| this.is_exactly(scope, it, class)),
            Op::Selects(guess) => self.apply(args, |this, it| this.selects(scope, it, guess)),
            Op::ArrayLength => self.apply(args, Self::array_length),
            Op::Intrinsic(Intrinsic::ClassRecord) => {
                let class = self.apply(args, Self::class_of);
                self.low_half(class)
            }
            Op::Intrinsic(Intrinsic::CurrentThread) => self.current_thread(),
            Op::Catch => self.catch(),
            Op::Get(field) => self.get(field, args),
            Op::ArrayLoad(storage) => {
                let [array, index] = self.operands(args);
                let place = self.element_place(storage, array, index);
                self.load(storage, place)
            }
            Op::Call(method, readiness) => self.call_method(method, readiness, args)?,
            Op::CallDynamic(_) | Op::CallVariable(..) => {
                self.call_java(Callee::Named(scope.dynamic_callee()), args)?
            }
            _ => return self.statement(instruction),
        })
    }

    /// What never has a result, and what is too rare to have code of its own here.
    fn statement(&mut self, instruction: &Instruction<'a>) -> Option<Word> {
        let args = instruction.args;
        match instruction.op {
            Op::Nop | Op::FieldCheck(_) | Op::Intrinsic(Intrinsic::KeepAlive) => self.retire(),
            Op::PublishFence | Op::Intrinsic(Intrinsic::Fence) => self.code.order_accesses(),
            Op::MarkConstructed => self.apply(args, Self::mark_constructed),
            Op::Put(field, barrier) => self.put(field, barrier, args),
            Op::ArrayStore(storage, barrier) => {
                let [array, index, value] = self.operands(args);
                let place = self.element_place(storage, array, index);
                self.write(storage, value, place, barrier, Self::store);
            }
            Op::FillArray(data) => {
                let call = self.literals.fill_array(args[0], *data);
                return self.call_helper(call);
            }
            _ => return self.call_stencil(instruction),
        }
        None
    }

    fn operand(&mut self, args: &[Value]) -> Word {
        let [word] = self.operands(args);
        word
    }

    fn apply<R>(&mut self, args: &[Value], sequence: impl FnOnce(&mut Self, Word) -> R) -> R {
        let word = self.operand(args);
        sequence(self, word)
    }

    fn narrow(&mut self, storage: Storage, args: &[Value]) -> Word {
        let word = self.operand(args);
        match (storage, word.operand) {
            (_, Operand::Immediate(0 | 1)) => word,
            (Storage::Boolean, _) => {
                self.binary(BinaryOp::And, Kind::Int, word, Word::constant(Constant::Int(1)))
            }
            _ => {
                let from = self.consume(word);
                let to = self.destination(Kind::Int, from);
                self.code.narrow(storage, to, from);
                self.values.lock(Kind::Int, to)
            }
        }
    }

    fn get(&mut self, field: &Field<'a>, args: &[Value]) -> Word {
        let object = (!field.access.is_static()).then(|| self.operand(args));
        let (storage, place) =
            (field.reference.ty.storage(), self.field_place(self.scope(), field, object));
        if !field.may_be_volatile() {
            return self.load(storage, place);
        }
        let (address, to) = (self.resolve(place), self.allocate(storage.kind()));
        self.code.load_volatile(storage, to, address);
        self.values.lock(storage.kind(), to)
    }

    fn put(&mut self, field: &Field<'a>, barrier: Barrier, args: &[Value]) {
        let object = (!field.access.is_static()).then(|| self.read(args[0]));
        let value = self.operand(&args[args.len() - 1..]);
        let (storage, place) =
            (field.reference.ty.storage(), self.field_place(self.scope(), field, object));
        if !field.may_be_volatile() {
            return self.write(storage, value, place, barrier, Self::store);
        }
        self.write(storage, value, place, barrier, |this, storage, value, place| {
            let (value, address) = (this.hold(value), this.resolve(place));
            this.code.store_volatile(storage, value, address);
            this.values.unlock(value);
        });
    }

    fn element_place(&mut self, storage: Storage, array: Word, index: Word) -> Place {
        let first = layout::array_data(storage);
        if let Operand::Immediate(index @ 0..) = index.operand
            && let Ok(offset) = i32::try_from(index * i64::from(storage.size()) + i64::from(first))
        {
            return Place { is_in_object: false, ..self.in_object(array, offset as usize) };
        }
        Place { index: Some(index), ..Self::at(self.object_address(array), first as usize) }
    }

    /// A store, and any write barrier.
    fn write(
        &mut self,
        storage: Storage,
        value: Word,
        place: Place,
        barrier: Barrier,
        store: impl FnOnce(&mut Self, Storage, Word, Place),
    ) {
        let is_constant = matches!(value.operand, Operand::Immediate(_));
        if barrier == Barrier::Needless || storage != Storage::Ref || is_constant {
            return store(self, storage, value, place);
        }
        let index = place.index.as_ref().map(|index| self.share(index));
        let same = Place { base: self.share(&place.base), index, ..place };
        store(self, storage, value, same);
        if place.is_reference {
            return self.mark_card_in(place.base, place.offset);
        }
        let (address, to) = (self.resolve(place), self.allocate(Kind::Long));
        self.code.address(to, address);
        let stored_to = self.values.lock(Kind::Long, to);
        self.mark_card(stored_to);
    }

    /// If the trace goes on by storing strings in consecutive elements of an array, has one call do
    /// that.
    fn fill_strings(&mut self, first: &Instruction<'a>) -> bool {
        let function = self.function;
        let mut run = StringRun::new(function.arena);
        let (mut string, mut constant, mut covered) = (Some(first), None, 0);
        let mut deaths = &self.steps.deaths[..];
        for (step, count) in self.steps.pending.iter().rev().zip(1..) {
            let Part::Inst(inst) = step.part else { break };
            let dying = deaths.split_off(deaths.len() - step.deaths as usize..).unwrap_or_default();
            let int_constant = |index| match (constant, self.values.whereabouts[index].home) {
                (Some((value, number)), _) if value == index => Some(number),
                (None, Home::Constant(bits)) => Some(bits as i32),
                _ => None,
            };
            match (function[inst].op, string) {
                (Op::Const(Constant::Int(number)), None) => {
                    constant = step.result.zip(Some(number))
                }
                (Op::String(_), None) => string = Some(&function[inst]),
                (_, Some(loading))
                    if loading.result.is_some_and(|string| dying.contains(&string))
                        && run.extend([loading, &function[inst]], int_constant) =>
                {
                    (string, covered) = (None, count);
                }
                _ => break,
            }
        }
        let Some(call) = self.literals.fill_strings(run) else { return false };
        self.step.result = None;
        _ = self.call_helper(call);
        for _ in 0..covered {
            self.step = self.steps.pending.pop().expect("it was counted");
            match self.step.part {
                Part::Inst(inst) if matches!(function[inst].op, Op::Const(_)) => {
                    self.instruction(&function[inst]);
                }
                _ => self.retire(),
            }
        }
        true
    }
}
