//! Checks and fast paths, and the slow paths that follow the method's own code.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::{ArenaVec, Constant, Instruction, Op, Position, Value};
use oatmill_model::layout::ThreadRecord;
use oatmill_model::{Helper, Kind};
use oatmill_oat::SiteKind;

use super::Generator;
use super::calls::Call;
use super::sites::Stop;
use super::values::Word;
use crate::Part;
use crate::abi::{Doubt, HelperCall, Sequences, null_shortcut, starts_by_accessing};
use crate::machine::{Address, Assembler, Label, Operand, Register};

/// A slow path that is yet to be emitted.
pub(super) struct Launchpad<'a> {
    label: Label,
    part: Part,
    position: Position,
    call: Call<'a>,
    stop: Stop,
    /// `None` if the helper throws.
    rejoin: Option<Rejoin>,
}

#[derive(Clone, Copy)]
struct Rejoin {
    label: Label,
    helper: Helper,
    /// Where the fast path leaves its result.
    answer: Option<(Kind, Register)>,
}

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    /// Outside a try region the check is an access that faults, and mostly one that was due anyway.
    pub(super) fn null_check(&mut self, object: Value, throw: HelperCall<'a>) {
        if self.step.handler.is_some() {
            return self.zero_check(object, throw);
        }
        let function = self.function;
        let ahead = self.steps.pending.iter().rev().map_while(|step| match step.part {
            Part::Inst(inst) => Some(&function[inst]).filter(|it| !step.is_idle(it)),
            _ => None,
        });
        let next = { ahead }.find(|next| !matches!(next.op, Op::Const(_)));
        if next.is_some_and(|next| starts_by_accessing(next, object)) {
            self.unchecked = Some(self.position);
            return self.retire();
        }
        let [object] = self.operands(&[object]);
        let header = self.in_object(object, 0);
        let address = self.resolve(header);
        let offset = self.code.probe(address);
        self.sites.add(offset, SiteKind::NullFault, self.position, Stop::default());
    }

    pub(super) fn zero_check(&mut self, value: Value, throw: HelperCall<'a>) {
        let zero = Word::constant(Constant::zero(self.function.kind(value)));
        let [value] = self.operands(&[value]);
        self.compare(value, zero);
        let call = self.prepare(throw);
        self.throw_if(IntCC::Equal, call);
    }

    pub(super) fn bounds_check(&mut self, args: &[Value], throw: HelperCall<'a>) {
        let (index, length) = (self.read(args[0]), self.read(args[1]));
        let length = self.in_register(length);
        let call = self.prepare(throw);
        self.retire();
        self.compare(length, index);
        self.throw_if(IntCC::UnsignedLessThanOrEqual, call);
    }

    fn throw_if(&mut self, condition: IntCC, call: Call<'a>) {
        let (label, stop) = (self.code.label(), self.stop_for_throw());
        self.code.jump_if(condition, label);
        self.add_launchpad(label, call, stop, None);
    }

    /// The cache ends here as at a call, so that the slow path need save and restore nothing.
    pub(super) fn try_fast_path(
        &mut self,
        &Instruction { op, args, .. }: &Instruction<'a>,
        call: HelperCall<'a>,
    ) -> Option<Word> {
        let arena = self.function.arena;
        let words = args.iter().map(|&arg| {
            let word = self.read(arg);
            self.in_register(word)
        });
        let words = ArenaVec::from_iter_in(words, arena);
        let (helper, call) = (call.in_slow_path().helper, self.prepare(call.in_slow_path()));
        self.retire();
        self.flush();
        let (launchpad, join) = (self.code.label(), self.code.label());
        // The helper fills a string's slot, so reading that again is shorter than taking its answer.
        let starts_over = matches!(op, Op::String(_));
        if starts_over {
            self.code.bind(join);
        }
        if let Some(index) = null_shortcut(op) {
            let object = self.share(&words[index]);
            self.compare(object, Word::constant(Constant::Null));
            // The helper also knows what to answer for null.
            self.code.jump_if(IntCC::Equal, self.step.result.map_or(join, |_| launchpad));
        }
        let (doubt, answer) = self.fast_path(self.scope(), op, &words);
        let zero = |word: &Word| Word { kind: word.kind, operand: Operand::Immediate(0) };
        let (condition, right, left) = match doubt {
            Doubt::None => unreachable!("baseline code knows no record"),
            Doubt::Zero(word) => (IntCC::Equal, zero(&word), word),
            Doubt::Nonzero(word) => (IntCC::NotEqual, zero(&word), word),
            Doubt::Unequal(left, right) => (IntCC::NotEqual, right, left),
        };
        self.compare(left, right);
        self.code.jump_if(condition, launchpad);
        if !starts_over {
            self.code.bind(join);
        }
        words.into_iter().for_each(|word| _ = self.values.release(word));
        self.values.forget();

        let place = |word: &Word| match word.operand {
            Operand::Register(register) => (word.kind, register),
            Operand::Immediate(_) => unreachable!("an answer is computed"),
        };
        let rejoin = Rejoin {
            label: join,
            helper,
            answer: answer.as_ref().filter(|_| !starts_over).map(place),
        };
        let stop = self.stop_for_return();
        self.add_launchpad(launchpad, call, stop, Some(rejoin));
        answer
    }

    /// The helper changes no register and lets no object move, so the cache goes on.
    pub(super) fn count_entry(&mut self) {
        let count = self.count(self.scope());
        self.compare(count, Word::constant(Constant::Int(0)));
        let (launchpad, join, helper) = (self.code.label(), self.code.label(), Helper::HotEntry);
        self.code.jump_if(IntCC::Equal, launchpad);
        self.code.bind(join);
        let call = self.prepare(HelperCall { helper, args: &[] });
        let rejoin = Rejoin { label: join, helper, answer: None };
        self.add_launchpad(launchpad, call, Stop::default(), Some(rejoin));
    }

    fn add_launchpad(&mut self, label: Label, call: Call<'a>, stop: Stop, rejoin: Option<Rejoin>) {
        let (part, position) = (self.step.part, self.position);
        self.launchpads.push(Launchpad { label, part, position, call, stop, rejoin });
    }

    pub(super) fn emit_launchpads(&mut self) {
        let none = ArenaVec::new_in(self.function.arena);
        for launchpad in std::mem::replace(&mut self.launchpads, none) {
            let Launchpad { label, part, position, call, stop, rejoin } = launchpad;
            self.begin(part);
            self.position = position;
            self.code.bind(label);
            self.emit_call(call, stop);
            let Some(Rejoin { label, helper, answer }) = rejoin else { continue };
            match (answer, helper.signature().result) {
                (Some((kind, to)), Some(_)) => self.code.copy(kind, to, A::ROLES.result(kind)),
                (Some((kind, to)), None) => {
                    let offset = offset_of!(ThreadRecord, result) as i32;
                    self.code.load(kind.into(), to, Address::at(A::ROLES.thread, offset));
                }
                (None, _) => {}
            }
            self.code.jump(label);
        }
    }
}
