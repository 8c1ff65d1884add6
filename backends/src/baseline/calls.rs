//! Calls to methods, helpers and stencils. Each may change every register that the cache uses.

use oatmill_ir::{Method, Readiness, Value};
use oatmill_model::{Convention, Helper, Kind, Storage};
use oatmill_oat::{RelocationTarget, SiteKind};

use super::Generator;
use super::convention::{Passing, Places};
use super::frame::Cell;
use super::sites::Stop;
use super::values::{Home, Whereabouts, Word};
use crate::abi::{self, Argument, HelperCall, Sequences};
use crate::machine::{Address, Assembler, Label, Operand, Register};

/// Where an argument comes from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Operand(Operand),
    Cell(Cell),
    Address(RelocationTarget<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    Named(RelocationTarget<'a>),
    Computed(Register),
    Stencil(Label),
}

/// A call whose arguments have been found.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) callee: Callee<'a>,
    pub(super) args: &'a [(Kind, Source<'a>)],
    pub(super) is_preserving: bool,
}

/// Copies between registers, as `(to, from)`, that are to happen all at once.
struct Shuffle {
    copies: [(Kind, Register, Register); Self::MAX],
    count: usize,
}

impl Shuffle {
    /// One for each register that takes an argument, and one for the callee.
    const MAX: usize = 16;

    fn add(&mut self, kind: Kind, to: Register, from: Register) {
        self.copies[self.count] = (kind, to, from);
        self.count += usize::from(to != from);
    }

    fn emit<A: Assembler>(&mut self, code: &mut A) {
        while let copies @ [_, ..] = &mut self.copies[..self.count] {
            let sources = copies.iter().fold(0, |all, &(_, _, from)| all | from.bit());
            if let Some(index) = copies.iter().position(|&(_, to, _)| sources & to.bit() == 0) {
                let (kind, to, from) = copies[index];
                code.copy(kind, to, from);
                self.count -= 1;
                copies[index] = copies[self.count];
            } else {
                // Only cycles are left, so nothing else reads this one's source.
                let (kind, _, from) = &mut copies[0];
                let scratch = A::ROLES.scratch[usize::from(kind.is_floating())];
                code.copy(*kind, scratch, std::mem::replace(from, scratch));
            }
        }
    }
}

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    pub(super) fn call_method(
        &mut self,
        method: &Method<'a>,
        readiness: Readiness,
        args: &[Value],
    ) -> Option<Word> {
        let scope = self.scope();
        let callee = match scope.callee(method, readiness) {
            abi::Callee::Named(target) => Callee::Named(target),
            abi::Callee::Dispatched => {
                // The result's register is of no use before the call.
                self.step.hint = Some(A::ROLES.arguments[0][0]);
                let receiver = self.read(args[0]);
                self.step.hint = Some(A::ROLES.callee);
                let entry = self.dispatch(scope.dispatch(method), receiver);
                Callee::Computed(self.consume(entry))
            }
        };
        self.call_java(callee, args)
    }

    pub(super) fn call_java(&mut self, callee: Callee<'a>, args: &[Value]) -> Option<Word> {
        self.calls_java = true;
        self.call_with(callee, args)
    }

    /// Calls by the convention of methods.
    pub(super) fn call_with(&mut self, callee: Callee<'a>, args: &[Value]) -> Option<Word> {
        let arena = self.function.arena;
        let args = arena.alloc_slice_fill_iter(args.iter().map(|&arg| self.source(arg)));
        self.call(Call { callee, args, is_preserving: false });
        self.result_in_register()
    }

    pub(super) fn call_helper(&mut self, call: HelperCall<'a>) -> Option<Word> {
        let helper = call.helper;
        let call = self.prepare(call);
        self.call(call);
        match helper.signature().result {
            Some(_) => self.result_in_register(),
            None => self.result_kind().map(|kind| self.helper_answer(kind.into())),
        }
    }

    /// Finds a helper's arguments where they are now.
    pub(super) fn prepare(&mut self, HelperCall { helper, args }: HelperCall<'a>) -> Call<'a> {
        let arena = self.function.arena;
        let args = arena.alloc_slice_fill_iter(args.iter().map(|&arg| match arg {
            Argument::Value(value) => self.source(value),
            Argument::Int(it) => (Kind::Int, Source::Operand(Operand::Immediate(it.into()))),
            Argument::Address(target) => (Kind::Ref, Source::Address(target)),
        }));
        Call {
            callee: Callee::Named(RelocationTarget::Helper(helper)),
            args,
            is_preserving: preserves(helper),
        }
    }

    fn source(&mut self, value: Value) -> (Kind, Source<'a>) {
        let source = match self.find(value) {
            Whereabouts { register: Some(it), .. } => Source::Operand(Operand::Register(it)),
            Whereabouts { home: Home::Constant(bits), .. } => {
                Source::Operand(Operand::Immediate(bits))
            }
            Whereabouts { home: Home::Cell(cell), .. } => Source::Cell(cell),
            Whereabouts { home: Home::Nowhere, .. } => panic!("{value} is not assigned"),
        };
        (self.function.kind(value), source)
    }

    pub(super) fn result_kind(&self) -> Option<Kind> {
        self.step.result.map(|result| self.function.kind(result))
    }

    fn result_in_register(&mut self) -> Option<Word> {
        self.result_kind().map(|kind| self.values.lock(kind, A::ROLES.result(kind)))
    }

    fn call(&mut self, call: Call<'a>) {
        self.retire();
        self.flush();
        let stop = self.stop_for_return();
        self.emit_call(call, stop);
        self.values.forget();
    }

    /// Leaves the cache as it is.
    pub(super) fn emit_call(&mut self, call: Call<'a>, stop: Stop) {
        let popped = self.pass_arguments(call);
        match call.callee {
            Callee::Named(target) => {
                let hole = self.code.call_symbol();
                self.relocate(hole, target);
            }
            Callee::Computed(_) => self.code.call_register(A::ROLES.callee),
            Callee::Stencil(label) => self.code.call_label(label),
        }
        self.sites.add(self.code.offset(), SiteKind::Call, self.position, stop);
        if popped != 0 {
            self.code.lower_stack(popped);
            self.outgoing = self.outgoing.max(popped);
        }
    }

    /// Returns the bytes that they take on the stack.
    fn pass_arguments(&mut self, Call { callee, args, is_preserving }: Call<'a>) -> u32 {
        let mut registers = A::ROLES.arguments;
        if is_preserving {
            registers[0] = A::ROLES.preserving_arguments;
        }
        let mut shuffle = Shuffle { copies: [(Kind::Int, Register(0), Register(0)); _], count: 0 };
        if let Callee::Computed(entry) = callee {
            shuffle.add(Kind::Ref, A::ROLES.callee, entry);
        }
        let mut places = Places::new(registers);
        for &(kind, source) in args {
            match (places.next(kind), source) {
                (Passing::Stack(offset), _) => self.pass_on_stack(kind, source, offset),
                (Passing::Register(to), Source::Operand(Operand::Register(from))) => {
                    shuffle.add(kind, to, from);
                }
                (Passing::Register(_), _) => {}
            }
        }
        shuffle.emit(self.code);
        let mut places = Places::new(registers);
        for &(kind, source) in args {
            if let Passing::Register(to) = places.next(kind) {
                self.fetch(kind, to, source);
            }
        }
        places.stack_size()
    }

    fn pass_on_stack(&mut self, kind: Kind, source: Source<'a>, offset: u32) {
        let operand = match source {
            Source::Operand(operand) => operand,
            _ => {
                let scratch = A::ROLES.scratch[usize::from(kind.is_floating())];
                self.fetch(kind, scratch, source);
                Operand::Register(scratch)
            }
        };
        // The callee may read a reference as 64 bits.
        let storage = if kind == Kind::Ref { Storage::Long } else { kind.into() };
        self.code.store(
            storage,
            operand,
            Address::at(A::ROLES.stack_pointer, offset.cast_signed()),
        );
    }

    /// Puts what is in no register in one.
    fn fetch(&mut self, kind: Kind, to: Register, source: Source<'a>) {
        match source {
            Source::Operand(Operand::Register(_)) => {}
            Source::Operand(Operand::Immediate(bits)) => self.code.constant(kind, to, bits),
            Source::Cell(cell) => _ = self.code.load(kind.into(), to, Self::in_frame(cell)),
            Source::Address(target) => {
                let hole = self.code.symbol(to);
                self.relocate(hole, target);
            }
        }
    }
}

fn preserves(helper: Helper) -> bool {
    matches!(helper.signature().convention, Convention::Preserving | Convention::Throwing)
}
