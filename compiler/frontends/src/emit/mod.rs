//! What bytecode means, written once for both formats.
//!
//! A front end makes a [label](Emitter::label) for each of its blocks, and for each instruction
//! says where it is ([`Emitter::at`]), which handlers cover it ([`Emitter::cover`]) and what it
//! does. The emitter adds the checks, the exception edges, the suspend checks and the locking of a
//! synchronized method. It trusts the kinds of the values that it is given.
//!
//! Every operation returns a fresh temporary, and [`Emitter::assign`] puts that in a register,
//! usually without an instruction. So a register keeps its old value if the operation throws.

mod arithmetic;
mod call;
mod control;
mod exception;
mod heap;

pub(crate) use arithmetic::number;
pub(crate) use call::is_signature_polymorphic;
pub(crate) use exception::Handlers;
use oatmill_classpath::{AccessFlags, Class, Method};
use oatmill_ir::{Arena, Block, Function, Inst, Op, Position, Table, Value};
use oatmill_model::{ClassName, Kind};

/// Builds one function.
pub(crate) struct Emitter<'a> {
    function: Function<'a>,
    host: &'a Class,
    /// The block being filled.
    block: Block,
    /// The bytecode being translated, or `None` before the first.
    position: Option<Position>,
    /// The last instruction, while every path to here ends with it and its result may be redirected.
    last: Option<Inst>,
    /// Where each label is in the bytecode, until it is given a suspend check.
    unpolled: Table<'a, Block, Option<Position>>,
    exceptions: exception::Dispatch<'a>,
    /// The object that a synchronized method has locked.
    lock: Option<Value>,
    publishes_final_fields: bool,
}

impl<'a> Emitter<'a> {
    /// Starts the entry block: takes the parameters and, for a synchronized method, the lock.
    pub(crate) fn new(arena: &'a Arena, host: &'a Class, method: Method<'a>) -> Self {
        let mut function = Function::new(arena, method.reference(), method.is_static());
        for kind in function.param_kinds() {
            let param = function.add_value(kind);
            function[Block::ENTRY].params.push(param);
        }
        let is_final = |flags: AccessFlags| {
            flags & (AccessFlags::FINAL | AccessFlags::STATIC) == AccessFlags::FINAL
        };
        let mut emit = Self {
            unpolled: function.per_block(None),
            function,
            host,
            block: Block::ENTRY,
            position: None,
            last: None,
            exceptions: exception::Dispatch::new(arena),
            lock: None,
            publishes_final_fields: method.name() == "<init>"
                && host.fields().any(|field| is_final(field.flags())),
        };
        // The flags of a class's initialiser mean nothing (JVMS 4.6).
        if method.flags().contains(AccessFlags::SYNCHRONIZED) && method.name() != "<clinit>" {
            emit.lock_method();
        }
        emit
    }

    /// The finished function, without the blocks that cannot be reached.
    pub(crate) fn finish(mut self) -> Function<'a> {
        self.build_dispatch();
        if self.function.order.len() > 1 {
            self.function.sweep();
        }
        self.function
    }

    /// Where the function lives.
    pub(crate) fn arena(&self) -> &'a Arena {
        self.function.arena
    }

    /// The class that declares the method.
    pub(crate) fn host(&self) -> &'a Class {
        self.host
    }

    /// The function so far.
    pub(crate) fn function(&self) -> &Function<'a> {
        &self.function
    }

    /// The registers that hold the arguments on entry, `this` first. They may be assigned.
    pub(crate) fn params(&self) -> &'a [Value] {
        self.arena().alloc_slice_copy(&self.function[Block::ENTRY].params)
    }

    /// A register that nothing has assigned yet.
    pub(crate) fn register(&mut self, kind: Kind) -> Value {
        self.function.add_value(kind)
    }

    /// The kind of a register or a temporary.
    pub(crate) fn kind(&self, value: Value) -> Kind {
        self.function.kind(value)
    }

    /// Says which bytecode instruction what follows comes from.
    pub(crate) fn at(&mut self, position: Position) {
        self.position = Some(position);
    }

    /// Copies a value to a register.
    pub(crate) fn copy(&mut self, register: Value, value: Value) {
        if register != value {
            self.inst(Op::Move, &[value], Some(register));
            self.last = None;
        }
    }

    /// A temporary with what a register holds now.
    pub(crate) fn snapshot(&mut self, register: Value) -> Value {
        self.value(Op::Move, &[register], self.kind(register))
    }

    /// Like [`Self::copy`], for a temporary that nothing else uses or will use.
    pub(crate) fn assign(&mut self, register: Value, temporary: Value) {
        match self.last.take() {
            Some(inst) if self.function[inst].result == Some(temporary) => {
                self.function[inst].result = Some(register);
            }
            _ => self.copy(register, temporary),
        }
    }

    /// Emits an operation that has a result, and none of the checks that it may rely on.
    pub(crate) fn value(&mut self, op: Op<'a>, args: &[Value], kind: Kind) -> Value {
        let result = self.register(kind);
        self.inst(op, args, Some(result));
        result
    }

    /// Like [`Self::value`], for an operation without a result.
    pub(crate) fn effect(&mut self, op: Op<'a>, args: &[Value]) {
        self.inst(op, args, None);
    }

    #[inline]
    fn inst(&mut self, op: Op<'a>, args: &[Value], result: Option<Value>) {
        let inst = self.function.append(self.block, op, args, result, self.position());
        if self.exceptions.is_covered() && op.can_throw() {
            self.add_exception_edge(inst);
        }
        self.last = Some(inst);
    }

    fn position(&self) -> Position {
        self.position.unwrap_or_default()
    }

    fn class(&self, name: ClassName<'a>) -> &'a oatmill_ir::Class<'a> {
        self.arena().alloc(oatmill_ir::Class { name, binding: None })
    }
}
