//! The fast path of each [`Recipe`].

use std::mem::offset_of;

use oatmill_ir::{
    ArenaVec, BinaryOp, Class, Condition, Constant, Intrinsic, Nullness, Op, Route, Value,
};
use oatmill_model::layout::{ClassRecord, array_data};
use oatmill_model::{AccessMode, DECLINED, Helper, Kind, MethodType, Mutf8, Storage};

use super::expansion::Expansion;
use super::table::{Question, Recipe, Requirement, Term};
use crate::shared;

const FLOAT_NAN: i32 = 0x7fc0_0000;
const DOUBLE_NAN: i64 = 0x7ff8_0000_0000_0000;

impl<'a> Expansion<'_, 'a> {
    /// Returns what stands for the result. `class` is the receiver, if that is a constant class.
    pub(super) fn follow(&mut self, recipe: Recipe, class: Option<&'a Class<'a>>) -> Option<Value> {
        let args = self.call.args;
        Some(match recipe {
            Recipe::Same(intrinsic) => return self.intrinsic(intrinsic, args),
            Recipe::Fence(intrinsic) => return self.intrinsic(intrinsic, &[]),
            Recipe::Choose(condition) => {
                self.select(condition, [args[0], args[1], args[0], args[1]])
            }
            Recipe::AbsInteger => {
                let negated = self.compute(Op::Negate, args, self.function.kind(args[0]));
                let zero = self.zero(args[0]);
                self.select(Condition::LT, [args[0], zero, negated, args[0]])
            }
            Recipe::CanonicalBits => {
                let bits = self.ask(Intrinsic::Reinterpret, args);
                let nan = self.constant(match self.function.kind(bits) {
                    Kind::Int => Constant::Int(FLOAT_NAN),
                    _ => Constant::Long(DOUBLE_NAN),
                });
                self.select(Condition::EQ, [args[0], args[0], bits, nan])
            }
            Recipe::Exact(op) => {
                let right = args.get(1).copied().unwrap_or_else(|| self.integer(1, args[0]));
                self.exact(op, args[0], right)
            }
            Recipe::ToIntExact => self.int_if_exact(args[0]),
            Recipe::Requiring(requirements) => self.requiring(requirements),
            Recipe::Leaf(helper) | Recipe::HotLeaf(helper) => self.leaf(helper, args),
            Recipe::LeafOn(helper, places, result) => {
                let chosen = places.iter().map(|&place| args[place]);
                let answer = self.leaf(helper, self.function.arena.alloc_slice_fill_iter(chosen));
                result.map_or(answer, |place| args[place])
            }
            Recipe::Reading(..) => unreachable!("that has a plan of its own"),
            Recipe::Clock(helper) => self.compute(Op::Leaf(helper), &[], Kind::Long),
            Recipe::Fill => self.fill(),
            Recipe::Unit(mode) => return self.unit(mode),
            Recipe::Unsafe(mode, storage) => return self.access(mode, storage, &args[1..]),
            Recipe::IsInstance => self.is_instance(args[1], class?),
            Recipe::Cast => {
                let (is_instance, null) = (self.is_instance(args[1], class?), self.zero(args[1]));
                let yes = self.int(1);
                let passes = self.select(Condition::EQ, [args[1], null, yes, is_instance]);
                self.require_sign(passes, Condition::NE);
                args[1]
            }
        })
    }

    /// Answers a question by the receiver's field at this offset.
    pub(super) fn read_field(&mut self, offset: u32, question: Question) -> Option<Value> {
        let (args, no, yes) = (self.call.args, self.int(0), self.int(1));
        let offset = self.int(offset.cast_signed());
        let mut in_record = |word: usize| {
            let record = self.access(AccessMode::Load, Storage::Int, &[args[0], offset])?;
            let (null, word) = (self.constant(Constant::Null), self.int(word as i32));
            let address = self.binary(BinaryOp::Add, record, word);
            self.access(AccessMode::Load, Storage::Int, &[null, address])
        };
        Some(match question {
            Question::RefersTo => {
                let referent = self.access(AccessMode::Load, Storage::Ref, &[args[0], offset])?;
                self.select(Condition::EQ, [referent, args[1], yes, no])
            }
            Question::IsArray => {
                let word = in_record(offset_of!(ClassRecord, component_offset))?;
                self.select(Condition::NE, [word, no, yes, no])
            }
            Question::LacksInstances => {
                let cache = in_record(offset_of!(ClassRecord, dispatch_cache))?;
                self.require_sign(cache, Condition::NE);
                no
            }
        })
    }

    /// Does the work of a method handle's adapter, and calls what that would.
    pub(super) fn follow_route(&mut self, route: Route, ty: MethodType<'a>) -> Option<Value> {
        let (arena, args) = (self.function.arena, self.call.args);
        if route.has_receiver {
            self.require_sign(args[0], Condition::NE);
        }
        let passed = args.len() - usize::from(route.takes_last);
        let mut object = *args.get(passed).unwrap_or(&args[0]);
        for offset in route.offsets.into_iter().flatten() {
            let offset = self.int(offset.cast_signed());
            object = self.compute(
                Op::Access(AccessMode::Load, Storage::Ref),
                &[object, offset],
                Kind::Ref,
            );
        }
        let (load, place) = match route.record {
            Some(offset) => (Op::Access(AccessMode::Load, Storage::Int), offset.cast_signed()),
            None => (Op::ArrayLoad(Storage::Int), 0),
        };
        let place = self.int(place);
        let record = self.compute(load, &[object, place], Kind::Int);

        let mut text = ArenaVec::from_iter_in(*b"(", arena);
        ty.params().take(passed).for_each(|param| text.extend_from_slice_copy(param.text().0));
        text.extend_from_slice_copy(b"I)");
        text.extend_from_slice_copy(ty.result().map_or(b"V", |result| result.text().0));
        let ty =
            MethodType::parse(Mutf8(text.into_bump_slice())).expect("the pieces are well formed");
        let kind = self.call.result.map(|result| self.function.kind(result));
        self.emit(Op::CallRecord(ty), shared::extended(arena, &args[..passed], [record]), kind)
    }

    fn is_instance(&mut self, object: Value, class: &'a Class<'a>) -> Value {
        self.compute(Op::InstanceOf(class, Nullness::MaybeNull), &[object], Kind::Int)
    }

    fn exact(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        if self.function.kind(left) == Kind::Int {
            let [left, right] =
                [left, right].map(|it| self.compute(Op::Convert, &[it], Kind::Long));
            let wide = self.binary(op, left, right);
            return self.int_if_exact(wide);
        }
        let result = self.binary(op, left, right);
        if op == BinaryOp::Mul {
            let (high, top_bit) = (self.ask(Intrinsic::MultiplyHigh, &[left, right]), self.int(63));
            let sign = self.binary(BinaryOp::Shr, result, top_bit);
            self.require(high, Condition::EQ, sign);
        } else {
            // A sum overflows if its sign is that of neither term. In a difference, `left` is the sum.
            let (sum, term) = if op == BinaryOp::Add { (result, left) } else { (left, result) };
            let [first, second] = [term, right].map(|term| self.binary(BinaryOp::Xor, sum, term));
            let both = self.binary(BinaryOp::And, first, second);
            self.require_sign(both, Condition::GE);
        }
        result
    }

    fn int_if_exact(&mut self, wide: Value) -> Value {
        let narrow = self.compute(Op::Convert, &[wide], Kind::Int);
        let again = self.compute(Op::Convert, &[narrow], Kind::Long);
        self.require(wide, Condition::EQ, again);
        narrow
    }

    fn requiring(&mut self, requirements: &[Requirement]) -> Value {
        let args = self.call.args;
        for &(left, condition, right) in requirements {
            let [left, right] = [left, right].map(|term| match term {
                Term::Zero => self.zero(args[0]),
                Term::Arg(index) => args[index],
                Term::Difference(from, less) => self.binary(BinaryOp::Sub, args[from], args[less]),
            });
            self.require(left, condition, right);
        }
        args[0]
    }

    fn leaf(&mut self, helper: Helper, args: &[Value]) -> Value {
        let (answer, declined) =
            (self.compute(Op::Leaf(helper), args, Kind::Int), self.int(DECLINED));
        self.require(answer, Condition::NE, declined);
        answer
    }

    fn fill(&mut self) -> Value {
        let (array, from, to, mut value) = match *self.call.args {
            [array, from, to, value] => (array, from, to, value),
            [array, value] => {
                self.require_sign(array, Condition::NE);
                (array, self.int(0), self.compute(Op::ArrayLength, &[array], Kind::Int), value)
            }
            _ => unreachable!("`fill` has no other overloads"),
        };
        if self.function.kind(value).is_floating() {
            value = self.ask(Intrinsic::Reinterpret, &[value]);
        }
        if self.function.kind(value) == Kind::Int {
            value = self.compute(Op::Convert, &[value], Kind::Long);
        }
        let is_reference = self.function.kind(value) == Kind::Ref;
        let helper = if is_reference { Helper::FillReferences } else { Helper::Fill };
        self.leaf(helper, &[array, from, to, value])
    }

    fn unit(&mut self, mode: AccessMode) -> Option<Value> {
        let args = self.function.arena.alloc_slice_copy(self.call.args);
        args[1] = self.element_offset(args[1], Storage::Char.size(), Storage::Byte);
        self.access(mode, Storage::Char, args)
    }

    /// The offset of what lies `index` steps after the first element of an array of `element`.
    pub(super) fn element_offset(&mut self, index: Value, step: u32, element: Storage) -> Value {
        let shift = self.int(step.trailing_zeros().cast_signed());
        let distance = self.binary(BinaryOp::Shl, index, shift);
        let first = self.int(array_data(element).cast_signed());
        self.binary(BinaryOp::Add, distance, first)
    }

    pub(super) fn access(
        &mut self,
        mode: AccessMode,
        storage: Storage,
        args: &[Value],
    ) -> Option<Value> {
        let result = mode.result(storage).map(Storage::kind);
        let found = self.emit(Op::Access(mode, storage), args, result)?;
        if storage != Storage::Boolean {
            return Some(found);
        }
        // The byte may be any that `Unsafe` has put there.
        let (no, yes) = (self.int(0), self.int(1));
        Some(self.select(Condition::NE, [found, no, yes, no]))
    }
}
