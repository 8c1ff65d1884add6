//! The number and kinds of what each operation and terminator takes and gives.

use oatmill_model::Kind::{self, Int, Ref};
use oatmill_model::{Convention, FieldType, MethodType, Storage};

use super::{Checked, Place, Verifier};
use crate::{
    Assumption, Bias, BinaryOp, Block, Checkpoint, Condition, Instruction, Op, Readiness, Source,
    StateItem, Terminator, Value,
};

impl Verifier<'_, '_> {
    pub(super) fn check_kinds(&self) -> Checked {
        let function = self.function;
        let params = &function[Block::ENTRY].params;
        self.expect(Place::Label(Block::ENTRY), "parameters", params, function.param_kinds())?;
        for &block in &function.order {
            for &inst in &function[block].insts {
                let place = Place::Inst(block, inst);
                self.check_signature(place, &function[inst])?;
                if let Some(problem) = self.misfit(&function[inst]) {
                    return Err(self.error(place, problem));
                }
            }
            self.check_terminator(Place::End(block), &function[block].terminator)?;
        }
        Ok(())
    }

    fn expect(
        &self,
        place: Place,
        what: &str,
        values: &[Value],
        kinds: impl IntoIterator<Item = Kind>,
    ) -> Checked {
        let arena = self.function.arena;
        let wanted = crate::ArenaVec::from_iter_in(kinds, arena);
        let found = values.iter().map(|&value| self.function.kind(value));
        if found.clone().eq(wanted.iter().copied()) {
            return Ok(());
        }
        let (wanted, found) = (names(wanted.into_iter()), names(found));
        Err(self.error(place, format!("the {what} must be ({wanted}), not ({found})")))
    }

    /// The kind of an argument that decides the others. If it is absent, any kind leads to an error.
    fn arg_kind(&self, instruction: &Instruction<'_>, index: usize) -> Kind {
        instruction.args.get(index).map_or(Int, |&arg| self.function.kind(arg))
    }

    fn check_signature(&self, place: Place, instruction: &Instruction<'_>) -> Checked {
        let result = instruction.result.as_slice();
        let takes = |args: &[Kind], gives: Option<Kind>| {
            self.expect(place, "arguments", instruction.args, args.iter().copied())?;
            self.expect(place, "result", result, gives)
        };
        let calls = |receiver: Option<Kind>, ty: MethodType<'_>| {
            let params = receiver.into_iter().chain(ty.params().map(FieldType::kind));
            self.expect(place, "arguments", instruction.args, params)?;
            let gives = ty.result().filter(|_| !result.is_empty());
            self.expect(place, "result", result, gives.map(FieldType::kind))
        };
        let first = self.arg_kind(instruction, 0);
        match instruction.op {
            Op::Nop
            | Op::InitCheck(_)
            | Op::FieldCheck(_)
            | Op::SuspendCheck
            | Op::PublishFence => takes(&[], None),
            Op::Const(constant) => takes(&[], Some(constant.kind())),
            Op::Move | Op::Negate => takes(&[first], Some(first)),
            Op::Binary(op) => takes(&[first, if op.is_shift() { Int } else { first }], Some(first)),
            Op::Convert => {
                takes(&[first], Some(instruction.result.map_or(Int, |to| self.function.kind(to))))
            }
            Op::Narrow(_) => takes(&[Int], Some(Int)),
            Op::Compare(_) => takes(&[first, first], Some(Int)),
            Op::Select(_) => {
                let chosen = self.arg_kind(instruction, 2);
                takes(&[first, first, chosen, chosen], Some(chosen))
            }
            Op::String(_) | Op::Mirror(_) | Op::Known(_) | Op::Catch | Op::New(_) => {
                takes(&[], Some(Ref))
            }
            Op::NullCheck
            | Op::CastCheck(..)
            | Op::MethodCheck(_)
            | Op::FillArray(_)
            | Op::MarkConstructed
            | Op::MonitorEnter
            | Op::MonitorExit => takes(&[Ref], None),
            Op::BoundsCheck => takes(&[Int, Int], None),
            Op::ZeroCheck => takes(&[first], None),
            Op::StoreCheck => takes(&[Ref, Ref], None),
            Op::InstanceOf(..)
            | Op::Catches(_)
            | Op::IsExactly(_)
            | Op::Selects(_)
            | Op::ArrayLength => takes(&[Ref], Some(Int)),
            Op::NewArray(_) => takes(&[Int], Some(Ref)),
            Op::NewMultiArray(_) => takes(&[Ref], Some(Ref)),
            Op::ArrayLoad(element) => takes(&[Ref, Int], Some(element.kind())),
            Op::ArrayStore(element, _) => takes(&[Ref, Int, element.kind()], None),
            Op::Get(field) | Op::Put(field, _) => {
                let kind = field.reference.ty.kind();
                match (field.access.is_static(), field.access.is_put()) {
                    (false, false) => takes(&[Ref], Some(kind)),
                    (false, true) => takes(&[Ref, kind], None),
                    (true, false) => takes(&[], Some(kind)),
                    (true, true) => takes(&[kind], None),
                }
            }
            Op::Call(method, _) => {
                calls(method.kind.has_receiver().then_some(Ref), method.reference.ty)
            }
            Op::CallDynamic(ty) | Op::CallVariable(_, ty) | Op::CallRecord(ty) => calls(None, ty),
            Op::Vector(kernel) => {
                let malformed = || self.error(place, "the kernel's steps do not fit together");
                let (params, gives) = kernel.signature().ok_or_else(malformed)?;
                takes(&params, gives)
            }
            Op::Intrinsic(intrinsic) => {
                let overloads = intrinsic.overloads();
                let suited = overloads.iter().find(|(params, _)| params.first() == Some(&first));
                let (params, gives) = *suited.unwrap_or(&overloads[0]);
                takes(params, gives)
            }
            Op::Access(mode, storage) => {
                let offset = Some(self.arg_kind(instruction, 1)).filter(|kind| kind.is_integer());
                let params = [Ref, offset.unwrap_or(Int), storage.kind(), storage.kind()];
                takes(&params[..2 + mode.value_count()], mode.result(storage).map(Storage::kind))
            }
            Op::Assume(&Assumption { state, .. }) | Op::Checkpoint(&Checkpoint { state, .. }) => {
                let count = state.0.iter().filter(|item| item.takes_argument()).count();
                let kinds = (0..count).map(|index| self.arg_kind(instruction, index));
                self.expect(place, "arguments", instruction.args, kinds)?;
                self.expect(place, "result", result, None)
            }
            Op::Leaf(helper) => {
                let signature = helper.signature();
                let params = signature.params.iter().map(|param| param.kind());
                self.expect(place, "arguments", instruction.args, params)?;
                self.expect(place, "result", result, signature.result.map(|it| it.kind()))
            }
        }
    }

    /// What is wrong with an instruction whose signature is right.
    fn misfit(&self, instruction: &Instruction<'_>) -> Option<&'static str> {
        let first = self.arg_kind(instruction, 0);
        let result = instruction.result.map(|result| self.function.kind(result));
        let (fits, problem) = match instruction.op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
            | Op::Binary(BinaryOp::Div | BinaryOp::Rem)
            | Op::Negate => (first != Ref, "it takes numbers"),
            Op::Binary(_) | Op::ZeroCheck => (first.is_integer(), "it takes ints or longs"),
            Op::Convert => (
                first != Ref && result != Some(Ref) && result != Some(first),
                "it turns a number into one of another kind",
            ),
            Op::Narrow(storage) => (storage.size() < Storage::Int.size(), "the type is not narrow"),
            Op::Compare(Bias::Less) => {
                (first == Kind::Long || first.is_floating(), "it takes longs, floats or doubles")
            }
            Op::Compare(Bias::Greater) => (first.is_floating(), "it takes floats or doubles"),
            Op::Select(condition) => suits(condition, first),
            Op::InitCheck(class) => (class.binding.is_some(), "the class must be bound"),
            Op::Selects(guess) => (guess.call.kind.is_dispatched(), "the call is not dispatched"),
            Op::MethodCheck(method) => (method.kind.has_receiver(), "the callee has no receiver"),
            Op::NewArray(class) | Op::NewMultiArray(class) => {
                (class.name.component().is_some(), "the class must be an array's")
            }
            Op::FillArray(data) => (
                data.element != Storage::Ref
                    && data.bytes.len().is_multiple_of(data.element.size() as usize),
                "the data must be whole elements of a primitive type",
            ),
            Op::Access(mode, storage) => (mode.suits(storage), "the access does not suit the type"),
            Op::Leaf(helper) => {
                (helper.signature().convention == Convention::Leaf, "the helper is no leaf")
            }
            Op::Checkpoint(Checkpoint { state, passed }) => {
                let is_register =
                    |item: &&_| matches!(item, StateItem::Register(_, Source::Argument));
                let registers = state.0.iter().rev().take_while(is_register).count();
                (*passed as usize <= registers, "it passes more registers than its frame has")
            }
            Op::CallVariable(..) => (first == Ref, "the first argument must be the handle"),
            Op::CallRecord(ty) => (
                ty.params().last().is_some_and(|it| it.kind() == Int),
                "the last argument must be the record",
            ),
            Op::Get(field) => (!field.access.is_put(), "a get must not ask to write"),
            Op::Put(field, _) => (field.access.is_put(), "a put must ask to write"),
            Op::Call(method, Readiness::Unknown) => {
                (!method.kind.has_receiver(), "a call with a receiver is always ready")
            }
            _ => return None,
        };
        (!fits).then_some(problem)
    }

    fn check_terminator(&self, place: Place, terminator: &Terminator<'_>) -> Checked {
        let function = self.function;
        let args = terminator.args();
        match *terminator {
            Terminator::Branch { condition, args: [left, _], .. } => {
                self.expect(place, "arguments", args, [function.kind(left); 2])?;
                let (fits, problem) = suits(condition, function.kind(left));
                self.require(fits, place, problem)?;
            }
            Terminator::Switch { .. } => self.expect(place, "argument", args, [Int])?,
            Terminator::Throw { .. } => self.expect(place, "argument", args, [Ref])?,
            Terminator::Return(_) => {
                self.expect(
                    place,
                    "result",
                    args,
                    function.method.ty.result().map(FieldType::kind),
                )?;
            }
            Terminator::Goto(_) | Terminator::Try { .. } | Terminator::Unreachable => {}
        }
        terminator.edges().try_for_each(|edge| {
            let params = function[edge.target].params.iter().map(|&param| function.kind(param));
            self.expect(place, "edge's arguments", edge.args, params)
        })
    }
}

fn suits(condition: Condition, operands: Kind) -> (bool, &'static str) {
    (condition.suits(operands), "the condition does not suit the arguments")
}

fn names(kinds: impl Iterator<Item = Kind>) -> String {
    kinds.map(Kind::name).collect::<Vec<_>>().join(", ")
}
