//! Terminators, and the way into and out of the method.

use std::cmp::Ordering::{Equal, Greater, Less};

use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::{Block, Condition, Terminator, Value};
use oatmill_model::Kind;

use super::Generator;
use super::convention::{Passing, Places};
use super::frame::Cell;
use crate::emitter::integer_code;
use crate::machine::{Address, Assembler, Label, Operand, Register};

/// The caller's frame pointer and the return address.
const LINKAGE_SIZE: u32 = 16;

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    /// Takes the parameters. The entry's trace must be planned.
    pub(super) fn take_params(&mut self) {
        let function = self.function;
        // Those in registers go first, as loading the others needs registers.
        for is_on_stack in [false, true] {
            let mut places = Places::new(A::ROLES.arguments);
            for &param in &function[Block::ENTRY].params {
                let (kind, place) = (function.kind(param), places.next(function.kind(param)));
                if matches!(place, Passing::Stack(_)) != is_on_stack
                    || !self.steps.takes(self.liveness, param)
                {
                    continue;
                }
                let register = match place {
                    Passing::Register(register) => register,
                    Passing::Stack(offset) => {
                        let (to, offset) =
                            (self.allocate(kind), (LINKAGE_SIZE + offset).cast_signed());
                        self.code.load(
                            kind.into(),
                            to,
                            Address::at(A::ROLES.frame_pointer, offset),
                        );
                        to
                    }
                };
                let word = self.values.lock(kind, register);
                self.define(param, word);
            }
            self.incoming = places.stack_size();
            if self.incoming == 0 {
                break;
            }
        }
    }

    /// `next` is the block whose code follows.
    pub(super) fn terminator(&mut self, terminator: &Terminator<'a>, next: Option<Block>) {
        match *terminator {
            Terminator::Goto(edge) | Terminator::Try { normal: edge, .. } => {
                self.go_to(edge.target, next);
            }
            Terminator::Branch { mut condition, args, if_true, if_false } => {
                let (mut taken, mut other) = (if_true.target, if_false.target);
                if Some(taken) == next {
                    (taken, other) = (other, taken);
                    condition = condition.negated(self.function.kind(args[0]));
                }
                let label = self.label_of(taken);
                self.branch(condition, args, label);
                self.go_to(other, next);
            }
            Terminator::Switch { value, cases, default } => {
                self.switch(value, cases, default.target)
            }
            Terminator::Return(value) => self.return_(value),
            Terminator::Throw { exception, position } => {
                self.position = position;
                let call = self.prepare(self.scope().throw(exception));
                self.retire();
                self.emit_call(call, Default::default());
            }
            Terminator::Unreachable => self.code.trap(),
        }
    }

    pub(super) fn label_of(&mut self, block: Block) -> Label {
        *self.labels[block].get_or_insert_with(|| self.code.label())
    }

    fn go_to(&mut self, block: Block, next: Option<Block>) {
        if Some(block) != next {
            let label = self.label_of(block);
            self.code.jump(label);
        }
    }

    fn branch(&mut self, mut condition: Condition, args: [Value; 2], target: Label) {
        let [mut left, mut right] = self.operands(&args);
        if let Operand::Immediate(_) = left.operand {
            (left, right, condition) = (right, left, condition.mirrored());
        }
        let is_floating = left.kind.is_floating();
        self.compare(left, right);
        if !is_floating {
            return self.code.jump_if(integer_code(condition), target);
        }
        let otherwise = self.code.label();
        self.code.jump_if_unordered(if condition.holds(None) { target } else { otherwise });
        let [less, at_most, greater, at_least] = A::FLOAT_ORDER;
        match [Less, Equal, Greater].map(|outcome| condition.holds(Some(outcome))) {
            [false, false, false] => {}
            [true, false, false] => self.code.jump_if(less, target),
            [true, true, false] => self.code.jump_if(at_most, target),
            [false, false, true] => self.code.jump_if(greater, target),
            [false, true, true] => self.code.jump_if(at_least, target),
            [false, true, false] => self.code.jump_if(IntCC::Equal, target),
            [true, false, true] => self.code.jump_if(IntCC::NotEqual, target),
            [true, true, true] => self.code.jump(target),
        }
        self.code.bind(otherwise);
    }

    fn return_(&mut self, value: Option<Value>) {
        if let Some(value) = value {
            let (kind, to) =
                (self.function.kind(value), A::ROLES.result(self.function.kind(value)));
            self.step.hint = Some(to);
            let [word] = self.operands(&[value]);
            match self.values.release(word) {
                Operand::Register(from) => self.code.copy(kind, to, from),
                Operand::Immediate(bits) => self.code.constant(kind, to, bits),
            }
        }
        match self.exit {
            Some(exit) => self.code.jump(exit),
            None => {
                // To withdraw the code, the runtime overwrites what each call returns to.
                let offset = Some(self.code.offset()).filter(|&it| !self.sites.has_one_at(it));
                self.epilogue = self.epilogue.or(offset);
                self.code.leave(self.incoming);
            }
        }
    }

    /// The way out of a method that has a handler or is resumable. Returns its offset, and where a
    /// method with a handler keeps its caller's registers.
    ///
    /// Baseline code does not use those, but a frame that an exception has ended may have.
    pub(super) fn emit_exit(&mut self) -> (u32, Option<Cell>) {
        if let Some(offset) = self.epilogue {
            return (offset, None);
        }
        self.code.make_room();
        if self.function.is_resumable && self.sites.has_one_at(self.code.offset()) {
            self.code.trap();
        }
        let offset = self.code.offset();
        let area = self.exit.and_then(|exit| {
            self.code.bind(exit);
            let saved = Register::each_of(A::ROLES.saved);
            saved.map(|_| self.values.cells.take_new(Kind::Long)).last()
        });
        for (register, address) in area.into_iter().flat_map(Self::saved_registers) {
            self.code.load(Kind::Long.into(), register, address);
        }
        if self.exit.is_some() || self.function.is_resumable {
            self.code.leave(self.incoming);
        }
        (offset, area)
    }

    pub(super) fn emit_prologue(code: &mut A, frame_size: u32, save_area: Option<Cell>) {
        code.push_frame();
        if frame_size != 0 {
            code.lower_stack(frame_size);
        }
        for (register, address) in save_area.into_iter().flat_map(Self::saved_registers) {
            code.store(Kind::Long.into(), Operand::Register(register), address);
        }
    }

    fn saved_registers(area: Cell) -> impl Iterator<Item = (Register, Address)> {
        let distances = (0..=area.0).rev().step_by(size_of::<u64>());
        Register::each_of(A::ROLES.saved).zip(distances.map(|it| Self::in_frame(Cell(it))))
    }
}
