//! Takes each instruction's operands from the stack, the locals and the pool to the emitter.

use oatmill_classpath::Constant as Loadable;
use oatmill_ir::{BinaryOp, Constant, Position, Value};
use oatmill_model::{CallKind, ClassName, FieldAccess, FieldType, Kind, MethodType, Storage};

use super::decode::{Bytecode, Instruction};
use super::stack::{Content, Entry};
use super::{Translator, operand};
use crate::emit::{is_signature_polymorphic, number};
use crate::rejection::{Result, require};

impl<'a> Translator<'a> {
    /// Translates the instructions of a run that is followed by `end`.
    pub(super) fn translate_instructions(
        &mut self,
        run: &[Instruction<'a>],
        end: Position,
    ) -> Result<()> {
        let mut index = 0;
        while let Some(&Instruction { position, bytecode }) = run.get(index) {
            self.position = position;
            self.emit.at(position);
            if bytecode == Bytecode::ArrayStore(Storage::Byte) {
                self.narrow_for_booleans(run[..index].last())?;
            }
            self.instruction(bytecode, end)?;
            if let Bytecode::NewPrimitiveArray(element) = bytecode
                && let Some(data) = self.initializer(element, &run[..index], &run[index + 1..])
            {
                let array = self.peek_reference()?;
                self.emit.fill_array(array, element, data.bytes);
                index += data.instructions;
            }
            index += 1;
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, bytecode: Bytecode<'a>, run_end: Position) -> Result<()> {
        use Kind::{Int, Ref};
        let Self { emit, stack, pool, .. } = self;
        let result = match bytecode {
            Bytecode::Nop => None,
            Bytecode::Const(constant) => Some(emit.constant(constant)),
            Bytecode::Ldc { index, is_wide } => Some(self.load_constant(index, is_wide)?),
            Bytecode::Load(kind, slot) => {
                let register = self.locals.load(emit, slot, kind, self.position)?;
                return stack.push(Entry::Shared(register, kind));
            }
            Bytecode::Store(kind, slot) => return self.store(kind, slot),
            Bytecode::Increment(slot, step) => return self.increment(slot, step),

            Bytecode::Pop { slots } => return stack.discard(slots),
            Bytecode::Dup { slots, under } => return stack.duplicate(slots, under),
            Bytecode::Swap => return stack.swap(),

            Bytecode::Binary(op, kind) => {
                let right = stack.pop(if op.is_shift() { Int } else { kind })?;
                Some(emit.binary(op, stack.pop(kind)?, right))
            }
            Bytecode::Negate(kind) => Some(emit.negate(stack.pop(kind)?)),
            Bytecode::Convert { from, to } => Some(emit.convert(stack.pop(from)?, to)),
            Bytecode::Narrow(storage) => Some(emit.narrow(storage, stack.pop(Int)?)),
            Bytecode::Compare(kind, bias) => {
                let right = stack.pop(kind)?;
                Some(emit.compare(bias, stack.pop(kind)?, right))
            }

            Bytecode::IfZero(kind, condition, target) => {
                let args = [stack.pop(kind)?, emit.constant(Constant::zero(kind))];
                return self.branch(condition, args, target, run_end);
            }
            Bytecode::If(kind, condition, target) => {
                let (right, left) = (stack.pop(kind)?, stack.pop(kind)?);
                return self.branch(condition, [left, right], target, run_end);
            }
            Bytecode::Goto(target) => return self.goto(target),
            Bytecode::Jsr(target) => return self.call_subroutine(target, run_end),
            Bytecode::Ret(slot) => return self.return_from_subroutine(slot),
            Bytecode::Switch(table) => return self.switch(table.cases, table.default),
            Bytecode::Return(kind) => return self.return_(kind),
            Bytecode::Throw => {
                emit.throw(stack.pop(Ref)?);
                None
            }

            Bytecode::Field(access, index) => self.field(access, index)?,
            Bytecode::Invoke(kind, index) => self.invoke(kind, index)?,
            Bytecode::InvokeInterface { index, slots } => {
                let result = self.invoke(CallKind::Interface, index)?;
                let taken: usize =
                    self.kinds.iter().map(|&kind| Content::Value(kind).slots()).sum();
                operand::check_count(slots, taken)?;
                result
            }
            Bytecode::InvokeDynamic(index) => {
                let site = pool.call_site(index)?;
                self.budget.spend(site.bootstrap.arguments.len() * super::STEPS_PER_CONSTANT)?;
                self.pop_arguments(false, site.ty)?;
                self.emit.call_site(index.into(), &site, &self.args)
            }

            Bytecode::New(index) => Some(emit.new_object(operand::instance_class(pool, index)?)),
            Bytecode::NewPrimitiveArray(element) => {
                Some(emit.new_array(primitive_array(element), stack.pop(Int)?))
            }
            Bytecode::NewReferenceArray(index) => Some(self.new_reference_array(index)?),
            Bytecode::NewMultiArray { index, dimensions } => {
                Some(self.new_multi_array(index, dimensions)?)
            }
            Bytecode::ArrayLength => Some(emit.array_length(stack.pop(Ref)?)),
            Bytecode::ArrayLoad(element) => {
                let index = stack.pop(Int)?;
                Some(emit.array_load(element, stack.pop(Ref)?, index))
            }
            Bytecode::ArrayStore(element) => {
                let (value, index) = (stack.pop(element.kind())?, stack.pop(Int)?);
                emit.array_store(element, stack.pop(Ref)?, index, value);
                None
            }

            Bytecode::CheckCast(index) => {
                let (class, object) = (pool.class(index)?, self.peek_reference()?);
                self.emit.check_cast(class, object);
                None
            }
            Bytecode::InstanceOf(index) => {
                Some(emit.instance_of(pool.class(index)?, stack.pop(Ref)?))
            }
            Bytecode::MonitorEnter => {
                emit.monitor_enter(stack.pop(Ref)?);
                None
            }
            Bytecode::MonitorExit => {
                emit.monitor_exit(stack.pop(Ref)?);
                None
            }
        };
        match result {
            Some(value) => self.stack.push(Entry::Temporary(value, self.emit.kind(value))),
            None => Ok(()),
        }
    }

    /// The reference on top of the stack, which the caller uses and leaves there.
    fn peek_reference(&mut self) -> Result<Value> {
        let object = self.stack.pop(Kind::Ref)?;
        self.stack.push(Entry::Shared(object, Kind::Ref))?;
        Ok(object)
    }

    fn load_constant(&mut self, index: u16, is_wide: bool) -> Result<Value> {
        let (constant, _) = operand::loadable(self.pool, index, is_wide)?;
        Ok(match (number(constant), constant) {
            (Some(number), _) => self.emit.constant(number),
            (_, Loadable::String(text)) => self.emit.string(text),
            (_, Loadable::Class(class)) => self.emit.mirror(class),
            (_, Loadable::MethodType(_)) => self.emit.method_type_constant(),
            (_, Loadable::MethodHandle(_)) => self.emit.method_handle_constant(),
            (_, Loadable::Dynamic { ty, .. }) => self.emit.dynamic_constant(ty),
            _ => unreachable!("only DEX has other constants"),
        })
    }

    fn store(&mut self, kind: Kind, slot: u16) -> Result<()> {
        match self.stack.pop_entry()? {
            Entry::Temporary(value, found) if found == kind => {
                let register = self.overwrite(kind, slot)?;
                self.emit.assign(register, value);
            }
            Entry::Shared(value, found) if found == kind => {
                let register = self.overwrite(kind, slot)?;
                self.emit.copy(register, value);
            }
            Entry::ReturnAddress(call) if kind == Kind::Ref => {
                self.locals.store_address(self.emit.current_block(), slot, call)?;
            }
            entry => return Err(entry.mismatch(kind)),
        }
        Ok(())
    }

    fn increment(&mut self, slot: u16, step: i16) -> Result<()> {
        self.locals.load(&mut self.emit, slot, Kind::Int, self.position)?;
        let register = self.overwrite(Kind::Int, slot)?;
        let step = self.emit.int(step.into());
        let sum = self.emit.binary(BinaryOp::Add, register, step);
        self.emit.assign(register, sum);
        Ok(())
    }

    /// A local's register, ready to be assigned: what the stack has loaded from it is saved.
    fn overwrite(&mut self, kind: Kind, slot: u16) -> Result<Value> {
        let register = self.locals.store(&mut self.emit, slot, kind)?;
        self.budget.spend(self.stack.entries().len())?;
        self.stack.detach(register, || self.emit.snapshot(register));
        Ok(register)
    }

    fn return_(&mut self, kind: Option<Kind>) -> Result<()> {
        let ty = self.emit.function().method.ty;
        let name = kind.map_or("void", Kind::name);
        require!(ty.result().map(FieldType::kind) == kind, "a method of type {ty} returns {name}");
        let value = kind.map(|kind| self.stack.pop(kind)).transpose()?;
        self.emit.return_(value);
        Ok(())
    }

    fn field(&mut self, access: FieldAccess, index: u16) -> Result<Option<Value>> {
        let field = self.pool.field(index)?;
        let value = access.is_put().then(|| self.stack.pop(field.ty.kind())).transpose()?;
        let object = (!access.is_static()).then(|| self.stack.pop(Kind::Ref)).transpose()?;
        let Some(value) = value else { return Ok(Some(self.emit.get(field, object))) };
        self.emit.put(field, object, value);
        Ok(None)
    }

    fn invoke(&mut self, kind: CallKind, index: u16) -> Result<Option<Value>> {
        let (method, names_interface) = self.pool.method(index)?;
        operand::check_callee(kind, method, names_interface)?;
        self.pop_arguments(kind.has_receiver(), method.ty)?;
        if kind == CallKind::Special && method.name != "<init>" && self.emit.host().is_interface() {
            crate::desugar::check_receiver(&mut self.emit, self.args[0]);
        }
        // A call of the wrong sort is left to fail in resolution.
        let is_right_sort = kind.has_receiver() != method.name.0.starts_with(b"linkTo");
        Ok(match is_signature_polymorphic(method) && is_right_sort {
            true => self.emit.call_polymorphic(kind, method, &self.args),
            false => self.emit.call(kind, method, Some(names_interface), &self.args),
        })
    }

    fn pop_arguments(&mut self, has_receiver: bool, ty: MethodType<'a>) -> Result<()> {
        self.kinds.clear();
        self.kinds.extend(has_receiver.then_some(Kind::Ref));
        self.kinds.extend(ty.params().map(FieldType::kind));
        self.stack.pop_all(&self.kinds, &mut self.args)
    }

    fn new_reference_array(&mut self, index: u16) -> Result<Value> {
        let element = operand::element_class(self.pool, index)?;
        let name = match element.bytes() {
            name @ [b'[', ..] => self.emit.join(&[b"[", name]),
            name => self.emit.join(&[b"[L", name, b";"]),
        };
        Ok(self.emit.new_array(ClassName(name), self.stack.pop(Kind::Int)?))
    }

    fn new_multi_array(&mut self, index: u16, dimensions: u8) -> Result<Value> {
        let class = operand::array_class(self.pool, index, dimensions)?;
        self.stack.pop_all(&[Kind::Int; u8::MAX as usize][..dimensions.into()], &mut self.args)?;
        Ok(self.emit.new_multi_array(class, &self.args))
    }
}

fn primitive_array(element: Storage) -> ClassName<'static> {
    ClassName::plain(["[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"][element as usize])
}
