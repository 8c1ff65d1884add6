//! Operations that a helper can do: the call, and any fast path before it.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::{Class, Constant, Inst, Instruction, Op};
use oatmill_model::{Kind, Storage};

use super::Lowering;
use super::control::{Jump, Test};
use super::launchpads::Rejoin;
use crate::abi::{Doubt, HelperCall, Sequences, StringRun, has_fast_path, null_shortcut};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn helped(
        &mut self,
        instruction: &Instruction<'a>,
        call: HelperCall<'a>,
        following: &[Inst],
    ) -> Option<clif::Value> {
        let &Instruction { op, args, result, .. } = instruction;
        let kind = result.map(|result| self.function.kind(result));
        match op {
            Op::NullCheck => self.null_check(args[0], call, following),
            Op::BoundsCheck => self.bounds_check(args[0], args[1], call),
            Op::ZeroCheck => self.zero_check(args[0], call),
            Op::New(class) => return Some(self.new_object(class, call)),
            Op::NewArray(class) => return Some(self.new_array(class, args[0], call)),
            Op::Mirror(class) if !self.at.is_compact => return Some(self.mirror(class, call)),
            _ if has_fast_path(op, self.at.is_compact) => {
                return self.fast_path(instruction, call, kind);
            }
            _ => {
                let call = self.lower_call(call);
                return self.call_helper(call, kind.map(Storage::from));
            }
        }
        None
    }

    fn fast_path(
        &mut self,
        instruction: &Instruction<'a>,
        call: HelperCall<'a>,
        kind: Option<Kind>,
    ) -> Option<clif::Value> {
        let (args, call) = (self.lowered(instruction.args), call.in_slow_path());
        let (scope, op) = (self.scope(), instruction.op);
        // A late launchpad gives no answer, but the slot of a string has that afterwards.
        let is_mute = kind.is_none() || matches!(op, Op::String(_));
        let late = is_mute.then(|| self.late_launchpad(call)).flatten();
        let mut join = None;
        if let Some(index) = null_shortcut(op) {
            let (join, _) = *join.insert(self.add_join_for(kind));
            let no = kind.map(|kind| BlockArg::Value(self.emit.constant(Constant::zero(kind))));
            self.leave_if(Test::zero(args[index]), Jump { block: join, args: no.as_slice() });
        }
        let (doubt, mut answer) = self.emit.fast_path(scope, op, args);
        let test = match doubt {
            Doubt::None => None,
            Doubt::Zero(word) => Some(Test::zero(word)),
            Doubt::Nonzero(word) => Some(Test::nonzero(word)),
            Doubt::Unequal(a, b) => Some(self.compare_integers(IntCC::NotEqual, a, b)),
        };
        match (test, late) {
            (None, _) => {}
            (Some(test), Some(late)) => {
                self.call_if(test, late);
                answer = kind.and_then(|_| self.emit.fast_path(scope, op, args).1);
            }
            (Some(test), None) => {
                let (join, result) = join.unwrap_or_else(|| self.add_join_for(kind));
                let call = self.lower_call(call);
                let launchpad = self.launchpad(call, Rejoin::At(join, kind.map(Storage::from)));
                self.finish_unless(test, launchpad, join, result.and(answer));
                return result;
            }
        }
        let Some((join, result)) = join else { return answer };
        self.emit.ins().jump(join, result.and(answer).map(BlockArg::Value).as_slice());
        self.emit.switch_to(join);
        result
    }

    fn mirror(&mut self, class: &Class<'a>, call: HelperCall<'a>) -> clif::Value {
        let (join, result) = self.add_join(Kind::Ref);
        let call = self.lower_call(call);
        let launchpad = self.launchpad(call, Rejoin::At(join, Some(Storage::Ref)));
        let record = self.emit.slot_value(self.scope().class_slot(class));
        self.leave_if(Test::zero(record), launchpad.into());
        let mirror = self.emit.mirror_of(record);
        self.finish_unless(Test::zero(mirror), launchpad, join, Some(mirror));
        result
    }

    /// Ends a fast path: takes any answer to `join` unless the test holds, and goes on there.
    fn finish_unless(
        &mut self,
        test: Test,
        launchpad: clif::Block,
        join: clif::Block,
        answer: Option<clif::Value>,
    ) {
        let answer = answer.map(BlockArg::Value);
        self.branch(test, launchpad.into(), Jump { block: join, args: answer.as_slice() });
        self.emit.switch_to(join);
    }

    /// If `insts` start by storing strings in consecutive elements of an array, has one call do
    /// that. Returns how many instructions it stands for.
    pub(super) fn fill_strings(&mut self, insts: &[Inst]) -> Option<usize> {
        let (function, uses) = (self.function, self.uses.as_ref()?);
        let mut run = StringRun::new(function.arena);
        let pairs = insts.as_chunks().0.iter().map(|pair| pair.map(|inst| &function[inst]));
        let int_constant = |value| match self.values.constant(value) {
            Some(Constant::Int(number)) => Some(number),
            _ => None,
        };
        let count = pairs
            .take_while(|pair| pair[0].result.is_some_and(|string| uses[string] == 1))
            .take_while(|&pair| run.extend(pair, int_constant))
            .count();
        let call = self.literals.fill_strings(run)?;
        let call = self.lower_call(call);
        self.call_helper(call, None);
        self.values.pass_safepoint();
        Some(2 * count)
    }
}
