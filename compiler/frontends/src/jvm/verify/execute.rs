//! What each instruction needs and leaves (JVMS 4.10.1.9). Where control goes is left to the caller.

use oatmill_classpath::Constant as Loadable;
use oatmill_ir::{Constant, Position};
use oatmill_model::{CallKind, Kind, Storage};

use super::Machine;
use crate::Rejection;
use crate::jvm::decode::{Bytecode, Instruction};
use crate::jvm::operand;
use crate::rejection::{Result, reject, require};
use crate::verify::{Element, Type};

impl Machine<'_, '_> {
    pub(super) fn execute(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        let result = match instruction.bytecode {
            Bytecode::Nop | Bytecode::Goto(_) | Bytecode::Jsr(_) | Bytecode::Ret(_) => {
                return Ok(());
            }
            Bytecode::Const(Constant::Null) => Type::Null,
            Bytecode::Const(constant) => Type::of_kind(constant.kind()),
            Bytecode::Ldc { index, is_wide } => self.constant(index, is_wide)?,
            Bytecode::Load(kind, slot) => self.load(kind, slot)?,
            Bytecode::Store(kind, slot) => return self.store(kind, slot),
            Bytecode::Increment(slot, _) => return self.load(Kind::Int, slot).map(drop),

            Bytecode::Pop { slots } => return self.frame.discard(slots),
            Bytecode::Dup { slots, under } => return self.frame.duplicate(slots, under),
            Bytecode::Swap => return self.frame.swap(),

            Bytecode::Binary(op, kind) => {
                self.pop_kinds(&[if op.is_shift() { Kind::Int } else { kind }, kind], kind)?
            }
            Bytecode::Negate(kind) => self.pop_kinds(&[kind], kind)?,
            Bytecode::Convert { from, to } => self.pop_kinds(&[from], to)?,
            Bytecode::Narrow(_) => self.pop(Type::Int)?,
            Bytecode::Compare(kind, _) => self.pop_kinds(&[kind, kind], Kind::Int)?,

            Bytecode::IfZero(kind, ..) => return self.pop_kind(kind),
            Bytecode::If(kind, ..) => {
                return self.pop_kind(kind).and_then(|()| self.pop_kind(kind));
            }
            Bytecode::Switch(_) => return self.pop_kind(Kind::Int),
            Bytecode::Return(kind) => return self.return_(kind),
            Bytecode::Throw => {
                let throwable = self.types.throwable();
                return self.pop(throwable).map(drop);
            }

            Bytecode::Field(access, index) => return self.field(access, index),
            Bytecode::Invoke(kind, index) => return self.invoke(kind, index),
            Bytecode::InvokeInterface { index, slots } => {
                let callee = self.constants.callee(self.types, CallKind::Interface, index)?;
                let params = callee.signature.params;
                let wide = params.iter().filter(|param| param.is_wide()).count();
                operand::check_count(slots, 1 + params.len() + wide)?;
                return self.invoke(CallKind::Interface, index);
            }
            Bytecode::InvokeDynamic(index) => return self.invoke_dynamic(index),

            Bytecode::New(index) => self.allocate(index, instruction.position)?,
            Bytecode::NewPrimitiveArray(element) => self.new_array(Element::Primitive(element))?,
            Bytecode::NewReferenceArray(index) => {
                let name = operand::element_class(self.code.pool, index)?;
                let element = match name.rank() {
                    0 => self.constants.class(self.types, index)?,
                    _ => self.types.class(name),
                };
                self.new_array(Element::Ref(element))?
            }
            Bytecode::NewMultiArray { index, dimensions } => {
                operand::array_class(self.code.pool, index, dimensions)?;
                (0..dimensions).try_for_each(|_| self.pop_kind(Kind::Int))?;
                Type::Object(self.constants.class(self.types, index)?)
            }
            Bytecode::ArrayLength => {
                let array = self.frame.pop()?;
                match self.types.is_array(array, |_| true)? {
                    true => Type::Int,
                    false => return Err(self.mismatch("an array", array)),
                }
            }
            Bytecode::ArrayLoad(element) => self.pop_element(element)?,
            Bytecode::ArrayStore(element) => {
                self.pop(Type::of_kind(element.kind()))?;
                return self.pop_element(element).map(drop);
            }

            Bytecode::CheckCast(index) => {
                self.pop(Type::OBJECT)?;
                Type::Object(self.constants.class(self.types, index)?)
            }
            Bytecode::InstanceOf(index) => {
                self.pop(Type::OBJECT)?;
                self.constants.class(self.types, index).map(|_| Type::Int)?
            }
            Bytecode::MonitorEnter | Bytecode::MonitorExit => return self.pop_kind(Kind::Ref),
        };
        self.frame.push(result)
    }

    /// Pops a value that must fit a type, and returns the one that it has.
    #[inline]
    pub(super) fn pop(&mut self, needed: Type) -> Result<Type> {
        let found = self.frame.pop()?;
        self.expect(found, needed)
    }

    /// Checks a value that has been popped.
    #[inline]
    pub(super) fn expect(&mut self, found: Type, needed: Type) -> Result<Type> {
        match found == needed || self.types.fits(found, needed)? {
            true => Ok(found),
            false => Err(self.mismatch(self.types.describe(needed), found)),
        }
    }

    #[cold]
    pub(super) fn mismatch(&self, needed: impl std::fmt::Display, found: Type) -> Rejection {
        let found = self.types.describe(found);
        Rejection::new(format_args!("{needed} is needed, but the stack holds {found}"))
            .known_as(super::BAD_OPERAND)
    }

    /// Pops a value of a kind. A reference need not be constructed.
    #[inline]
    fn pop_kind(&mut self, kind: Kind) -> Result<()> {
        let found = self.frame.pop()?;
        if has_kind(found, kind) {
            Ok(())
        } else {
            self.expect(found, Type::of_kind(kind)).map(drop)
        }
    }

    /// Pops operands, the topmost first, and returns the type of the result.
    #[inline]
    fn pop_kinds(&mut self, operands: &[Kind], result: Kind) -> Result<Type> {
        operands.iter().try_for_each(|&kind| self.pop_kind(kind)).map(|()| Type::of_kind(result))
    }

    fn load(&mut self, kind: Kind, slot: u16) -> Result<Type> {
        let found = self.frame.local(slot);
        require!(
            has_kind(found, kind),
            "{} is needed, but local {slot} holds {}",
            self.types.describe(Type::of_kind(kind)),
            self.types.describe(found)
        );
        Ok(found)
    }

    fn store(&mut self, kind: Kind, slot: u16) -> Result<()> {
        let value = self.frame.pop()?;
        if !has_kind(value, kind) && !matches!((value, kind), (Type::ReturnAddress(_), Kind::Ref)) {
            return Err(self.mismatch(self.types.describe(Type::of_kind(kind)), value));
        }
        let before = self.frame.locals().len();
        self.frame.store(slot, value)?;
        self.types.spend(self.frame.locals().len() - before)
    }

    fn constant(&mut self, index: u16, is_wide: bool) -> Result<Type> {
        let (constant, kind) = operand::loadable(self.code.pool, index, is_wide)?;
        Ok(match constant {
            Loadable::String(_) => self.types.named("java/lang/String"),
            Loadable::Class(_) => self.types.named("java/lang/Class"),
            Loadable::MethodType(_) => self.types.named("java/lang/invoke/MethodType"),
            Loadable::MethodHandle(_) => self.types.named("java/lang/invoke/MethodHandle"),
            Loadable::Dynamic { ty, .. } => self.types.of_field(ty),
            _ => Type::of_kind(kind),
        })
    }

    fn return_(&mut self, kind: Option<Kind>) -> Result<()> {
        match (kind, self.result) {
            (None, None) => {}
            (Some(kind), Some(result)) if has_kind(result, kind) => _ = self.pop(result)?,
            _ => {
                let name = kind.map_or("void", Kind::name);
                let headline = match (kind, self.result) {
                    (None, _) => "Method expects a return value",
                    (_, None) => "Method does not expect a return value",
                    _ => "Bad return type",
                };
                reject!(as headline, "a method of type {} returns {name}", self.method.ty())
            }
        }
        require!(!self.frame.is_unconstructed, as "Constructor must call super() or this() before return", "the constructor returns before it calls another");
        Ok(())
    }

    /// What this instruction has allocated before must not pass for the new object.
    fn allocate(&mut self, index: u16, position: Position) -> Result<Type> {
        operand::instance_class(self.code.pool, index)?;
        let fresh = Type::Fresh(position.0);
        require!(
            !self.frame.state().stack.contains(&fresh),
            "the stack still holds {}",
            self.types.describe(fresh)
        );
        self.types.spend(self.frame.replace(fresh, Type::Top)).map(|()| fresh)
    }

    fn new_array(&mut self, element: Element) -> Result<Type> {
        self.pop(Type::Int).map(|_| Type::Object(self.types.array(element)))
    }

    /// Pops an index and an array, and returns the type of the element.
    fn pop_element(&mut self, storage: Storage) -> Result<Type> {
        self.pop(Type::Int)?;
        let array = self.frame.pop()?;
        let suits = |held| held == storage || (held, storage) == (Storage::Boolean, Storage::Byte);
        let element = match storage {
            Storage::Ref => self.types.element(array),
            _ => self.types.is_array(array, suits)?.then_some(Type::of_kind(storage.kind())),
        };
        element.ok_or_else(|| self.mismatch(format_args!("an array of {}", storage.name()), array))
    }
}

#[inline]
fn has_kind(ty: Type, kind: Kind) -> bool {
    if kind == Kind::Ref { ty.is_reference() } else { ty == Type::of_kind(kind) }
}
