//! What each opcode reads, does and writes.

use oatmill_classpath::dex::{DexCode, Instruction};
use oatmill_ir::{Arena, ArenaVec, Bias, BinaryOp, Condition, Position};
use oatmill_model::Kind::{Double, Float, Int, Long, Ref};
use oatmill_model::{CallKind, ClassName, FieldRef, Kind, MethodRef, MethodType, Storage};

use super::Limits;
use super::step::{Action, Input, Output, Step};
use super::types::{Kinds, Type, accesses, kinds_of_variant};
use crate::emit::is_signature_polymorphic;
use crate::rejection::{Result, reject, require};

// Opcodes come in families, and each of these tables is in the order of one.

/// `move`, `move-result` and `return`: plain, `-wide` and `-object`.
const CATEGORIES: [Kinds; 3] = [Kinds::NARROW, Kinds::WIDE, Kinds::REF];
/// Accesses to elements and fields.
const VARIANTS: [Storage; 7] = {
    use Storage::*;
    [Int, Long, Ref, Boolean, Byte, Char, Short]
};
const CONDITIONS: [Condition; 6] =
    [Condition::EQ, Condition::NE, Condition::LT, Condition::GE, Condition::GT, Condition::LE];
const CALLS: [CallKind; 5] = {
    use CallKind::*;
    [Virtual, Super, Special, Static, Interface]
};
const COMPARISONS: [(Kind, Bias); 5] = {
    use Bias::*;
    [(Float, Less), (Float, Greater), (Double, Less), (Double, Greater), (Long, Less)]
};
/// Each with the kind of its input.
const UNARY: [(Kind, Action<'_>); 21] = {
    use Action::{Convert, Narrow, Negate, Not};
    [
        (Int, Negate),
        (Int, Not),
        (Long, Negate),
        (Long, Not),
        (Float, Negate),
        (Double, Negate),
        (Int, Convert(Long)),
        (Int, Convert(Float)),
        (Int, Convert(Double)),
        (Long, Convert(Int)),
        (Long, Convert(Float)),
        (Long, Convert(Double)),
        (Float, Convert(Int)),
        (Float, Convert(Long)),
        (Float, Convert(Double)),
        (Double, Convert(Int)),
        (Double, Convert(Long)),
        (Double, Convert(Float)),
        (Int, Narrow(Storage::Byte)),
        (Int, Narrow(Storage::Char)),
        (Int, Narrow(Storage::Short)),
    ]
};
/// Where each kind's run of [`BinaryOp::ALL`] starts, the last first.
const BINARY: [(usize, Kind); 4] = [(27, Double), (22, Float), (11, Long), (0, Int)];

const GOTO_32: u8 = 0x2a;

/// The steps of a method of type `ty`, in order. The last never falls through.
pub(super) fn steps<'a>(
    arena: &'a Arena,
    code: DexCode<'a>,
    ty: MethodType<'a>,
    limits: &mut Limits,
) -> Result<ArenaVec<'a, Step<'a>>> {
    let steps = ArenaVec::with_capacity_in(code.units.len().min(1 << 12) / 2 + 2, arena);
    let mut decoder = Decoder { arena, code, ty, limits, steps, end: 0, result: None };
    for instruction in code.instructions() {
        let instruction = instruction?;
        if instruction.position != decoder.end {
            decoder.seal("control reaches a payload");
        }
        decoder.add(&instruction).map_err(|error| error.at(Position(instruction.position)))?;
        require!(
            decoder.steps.len() <= Limits::MAX_INSTRUCTIONS,
            "the method is over the limit of {} instructions",
            Limits::MAX_INSTRUCTIONS
        );
    }
    decoder.seal("control runs past the last instruction");
    Ok(decoder.steps)
}

struct Decoder<'a, 'l> {
    arena: &'a Arena,
    code: DexCode<'a>,
    ty: MethodType<'a>,
    limits: &'l mut Limits,
    steps: ArenaVec<'a, Step<'a>>,
    /// Where the last instruction ends.
    end: u32,
    /// What the last instruction leaves for a `move-result`.
    result: Option<Type>,
}

/// A step's action, its inputs, and the type that it gives to the instruction's first register.
type Meaning<'a> = (Action<'a>, &'a mut [Input], Option<Type>);

impl<'a> Decoder<'a, '_> {
    fn add(&mut self, it: &Instruction) -> Result<()> {
        self.end = it.position + u32::from(it.length);
        let pending = self.result.take();
        if let (0x0a..=0x0c, Some(ty)) = (it.opcode, pending) {
            let allowed = CATEGORIES[usize::from(it.opcode - 0x0a)];
            require!(allowed.intersects(ty.kinds), "the result is {}, not {allowed}", ty.kinds);
            let output = self.output(it, ty)?;
            self.steps.last_mut().expect("a step has left the result").output = Some(output);
            return Ok(());
        }
        let (action, inputs, ty) = self.meaning(it)?;
        let output = ty.map(|ty| self.output(it, ty)).transpose()?;
        let position = Position(it.position);
        self.steps.push(Step { position, action, inputs, output, handlers: None });
        Ok(())
    }

    /// Guards what follows the last instruction.
    fn seal(&mut self, cause: &'static str) {
        self.result = None;
        if self.steps.last().is_none_or(Step::falls_through) {
            let (position, action) = (Position(self.end), Action::Invalid(cause));
            self.steps.push(Step {
                position,
                action,
                inputs: &mut [],
                output: None,
                handlers: None,
            });
        }
    }

    fn output(&self, it: &Instruction, ty: Type) -> Result<Output> {
        let output = Output::new(it.registers.at(0), ty);
        let fits = !output.is_wide || output.register + 1 < self.code.registers;
        require!(fits, "a wide value starts in the last register");
        Ok(output)
    }

    fn meaning(&mut self, it: &Instruction) -> Result<Meaning<'a>> {
        let (arena, file, index) = (self.arena, self.code.file, it.operand as u32);
        // The registers from a place in the instruction's list, each as a kind.
        let read = |first: usize, kinds: &[Kind]| {
            let input = |place| Input::new(it.registers.at(first + place), kinds[place]);
            arena.alloc_slice_fill_with(kinds.len(), input)
        };
        let none = || read(0, &[]);
        let since = |first: u8| usize::from(it.opcode - first);
        let number = |kind: Kind| Some(Type::plain(kind.into()));
        let constant = |bits, kinds| (Action::Constant(bits), none(), Some(Type::plain(kinds)));
        let narrow = if it.operand == 0 { Kinds::NARROW | Kinds::REF } else { Kinds::NARROW };
        let object = |action| (action, none(), Some(Type::OBJECT));
        Ok(match it.opcode {
            0x00 => (Action::Nop, none(), None),
            0x01..=0x09 => {
                let kinds = CATEGORIES[since(0x01) / 3];
                let source = arena.alloc([Input::new(it.registers.at(1), kinds)]);
                (Action::Move, source, Some(Type::plain(kinds)))
            }
            0x0a..=0x0c => (Action::Invalid("there is no result to move"), none(), None),
            0x0d => object(Action::Exception),
            0x0e..=0x11 => {
                let allowed = since(0x0e).checked_sub(1).map(|category| CATEGORIES[category]);
                match (self.ty.result().map(|ty| ty.kind()), allowed) {
                    (None, None) => (Action::Return, none(), None),
                    (Some(kind), Some(allowed)) if allowed.intersects(kind.into()) => {
                        (Action::Return, read(0, &[kind]), None)
                    }
                    _ => (Action::Invalid("the return does not suit the method"), none(), None),
                }
            }
            0x12..=0x14 => constant(it.operand, narrow),
            0x15 => constant(it.operand << 16, narrow),
            0x16..=0x18 => constant(it.operand, Kinds::WIDE),
            0x19 => constant(it.operand << 48, Kinds::WIDE),
            0x1a | 0x1b => object(Action::String(file.string(index)?)),
            0x1c => object(Action::Mirror(file.class_name(index)?)),
            0x1d => (Action::MonitorEnter, read(0, &[Ref]), None),
            0x1e => (Action::MonitorExit, read(0, &[Ref]), None),
            0x1f => (Action::CheckCast(file.class_name(index)?), read(0, &[Ref]), None),
            0x20 => (Action::InstanceOf(file.class_name(index)?), read(1, &[Ref]), number(Int)),
            0x21 => (Action::ArrayLength, read(1, &[Ref]), number(Int)),
            0x22 => {
                let class = file.class_name(index)?;
                require!(class.component().is_none(), "new-instance names the array class {class}");
                object(Action::New(class))
            }
            0x23 => {
                let (class, _) = self.array_class(index)?;
                (Action::NewArray(class), read(1, &[Int]), Some(Type::of_class(class)))
            }
            0x24 | 0x25 => {
                let (class, element) = self.array_class(index)?;
                require!(!element.kind().is_wide(), "filled-new-array names the wide {class}");
                self.result = Some(Type::of_class(class));
                let inputs = it.registers.iter().map(|it| Input::new(it, element.kind()));
                (Action::FilledArray(class, element), arena.alloc_slice_fill_iter(inputs), None)
            }
            0x26 => (self.array_data(it)?, read(0, &[Ref]), None),
            0x27 => (Action::Throw, read(0, &[Ref]), None),
            0x28..=GOTO_32 => (Action::Goto(branch_offset(it)?), none(), None),
            0x2b => (self.switch(self.code.packed_cases(it)?)?, read(0, &[Int]), None),
            0x2c => (self.switch(self.code.sparse_cases(it)?)?, read(0, &[Int]), None),
            0x2d..=0x31 => {
                let (kind, bias) = COMPARISONS[since(0x2d)];
                (Action::Compare(bias), read(1, &[kind, kind]), number(Int))
            }
            0x32..=0x3d => {
                let condition = CONDITIONS[since(0x32) % CONDITIONS.len()];
                let kinds = if condition.suits(Ref) { Kinds::INT | Kinds::REF } else { Kinds::INT };
                let inputs = it.registers.iter().map(|register| Input::new(register, kinds));
                let action = Action::If(condition, branch_offset(it)?);
                (action, arena.alloc_slice_fill_iter(inputs), None)
            }
            0x44..=0x4a => {
                let variant = VARIANTS[since(0x44)];
                let unknown = Type::plain(kinds_of_variant(variant));
                (Action::ArrayLoad(variant), read(1, &[Ref, Int]), Some(unknown))
            }
            0x4b..=0x51 => {
                let variant = VARIANTS[since(0x4b)];
                let inputs = [(1, Kinds::REF), (2, Kinds::INT), (0, kinds_of_variant(variant))];
                let inputs = inputs.map(|(place, kinds)| Input::new(it.registers.at(place), kinds));
                (Action::ArrayStore(variant), arena.alloc(inputs), None)
            }
            // `iget`, `iput`, `sget` and `sput`.
            0x52..=0x6d => {
                let field = self.field(index, VARIANTS[since(0x52) % VARIANTS.len()])?;
                let kinds = &[field.ty.kind(), Ref][..it.registers.iter().len()];
                match since(0x52) / VARIANTS.len() % 2 {
                    0 => (Action::Get(field), read(1, &kinds[1..]), Some(Type::of_field(field.ty))),
                    _ => (Action::Put(field), read(0, kinds), None),
                }
            }
            0x6e..=0x72 => self.call(it, CALLS[since(0x6e)])?,
            0x74..=0x78 => self.call(it, CALLS[since(0x74)])?,
            0x7b..=0x8f => {
                let (kind, action) = UNARY[since(0x7b)];
                let result = if let Action::Convert(to) = action { to } else { kind };
                (action, read(1, &[kind]), number(result))
            }
            // With three registers, and then `/2addr`.
            0x90..=0xcf => {
                let place = since(0x90) % 32;
                let (start, kind) = BINARY[BINARY.partition_point(|run| run.0 > place)];
                let op = BinaryOp::ALL[place - start];
                let kinds = [kind, if op.is_shift() { Int } else { kind }];
                (Action::Binary(op), read(it.registers.iter().len() - 2, &kinds), number(kind))
            }
            0xd0..=0xe2 => {
                let op = BinaryOp::ALL[since(if it.opcode < 0xd8 { 0xd0 } else { 0xd8 })];
                (Action::BinaryLiteral(op, it.operand as i32), read(1, &[Int]), number(Int))
            }
            0xfa | 0xfb => {
                let method = MethodRef { ty: file.proto(it.proto.into())?, ..file.method(index)? };
                require!(is_signature_polymorphic(method), "{method} is not polymorphic");
                let inputs = self.arguments(it, true, method.ty)?;
                (Action::CallPolymorphic(arena.alloc(method)), inputs, None)
            }
            0xfc | 0xfd => (
                Action::CallSite(index),
                self.arguments(it, false, file.call_site(index)?.ty)?,
                None,
            ),
            0xfe => file.method_handle(index).map(|_| object(Action::MethodHandle))?,
            0xff => file.proto(index).map(|_| object(Action::MethodType))?,
            0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => unreachable!("these do not decode"),
        })
    }

    fn array_class(&self, index: u32) -> Result<(ClassName<'a>, Storage)> {
        let class = self.code.file.class_name(index)?;
        let Some(element) = class.component() else { reject!("{class} is not an array class") };
        Ok((class, element.storage()))
    }

    fn array_data(&self, it: &Instruction) -> Result<Action<'a>> {
        let (size, bytes) = self.code.array_data(it)?;
        let sizes = [Storage::Byte, Storage::Short, Storage::Int, Storage::Long];
        match sizes.into_iter().find(|element| element.size() == size.into()) {
            Some(element) => Ok(Action::FillArray(element, bytes)),
            None => reject!("array data has elements of {size} bytes"),
        }
    }

    fn switch(&mut self, cases: impl Iterator<Item = (i32, i32)>) -> Result<Action<'a>> {
        let cases = ArenaVec::from_iter_in(cases, self.arena).into_bump_slice();
        self.limits.spend_edges(cases.len())?;
        Ok(Action::Switch(cases))
    }

    fn field(&self, index: u32, variant: Storage) -> Result<&'a FieldRef<'a>> {
        let field = self.code.file.field(index)?;
        require!(accesses(variant, field.ty.storage()), "{field} is used as {}", variant.name());
        Ok(self.arena.alloc(field))
    }

    fn call(&mut self, it: &Instruction, kind: CallKind) -> Result<Meaning<'a>> {
        let method = self.code.file.method(it.operand as u32)?;
        let is_construction =
            method.name == "<init>" && kind == CallKind::Special && method.ty.result().is_none();
        require!(is_construction || !method.name.0.starts_with(b"<"), "{method} cannot be called");
        let inputs = self.arguments(it, kind.has_receiver(), method.ty)?;
        Ok((Action::Call(kind, self.arena.alloc(method)), inputs, None))
    }

    /// Matches a call's registers to its type, and leaves its result for a `move-result`.
    fn arguments(
        &mut self,
        it: &Instruction,
        has_receiver: bool,
        ty: MethodType<'a>,
    ) -> Result<&'a mut [Input]> {
        let mut registers = it.registers.iter();
        let mut inputs = ArenaVec::with_capacity_in(registers.len(), self.arena);
        for kind in has_receiver.then_some(Ref).into_iter().chain(ty.params().map(|it| it.kind())) {
            let Some(first) = registers.next() else { reject!("too few registers for {ty}") };
            let is_whole = !kind.is_wide() || registers.next() == Some(first + 1);
            require!(is_whole, "the wide argument in v{first} lacks its second half");
            inputs.push(Input::new(first, kind));
        }
        require!(registers.len() == 0, "too many registers for {ty}");
        self.result = ty.result().map(Type::of_field);
        Ok(inputs.into_bump_slice_mut())
    }
}

fn branch_offset(it: &Instruction) -> Result<i32> {
    require!(it.operand != 0 || it.opcode == GOTO_32, "only goto/32 may branch to itself");
    Ok(it.operand as i32)
}
