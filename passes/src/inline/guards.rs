//! Inlines what a dispatched call is only expected to reach, behind tests of its receiver.
//!
//! If they all fail, the real call is made or, in speculative code, left to the interpreter.

use oatmill_ir::{
    ArenaVec, Block, Class, Condition, Constant, Edge, Fact, Guess, Instruction, Method, Op,
    Readiness, Receivers, Terminator, Type,
};
use oatmill_model::{ClassName, Kind, MethodBinding};

use super::frequency::Frequency;
use super::policy::{Evidence, GUARD_SIZE, Heat, TEST_SIZE};
use super::refusal::Refusal;
use super::{Inlinee, Inliner, Replacement};
use crate::devirtualize;

/// The callees that a profile has seen at one call, and that are worth inlining.
pub(super) struct Cases<'a> {
    call: Instruction<'a>,
    /// Each with the classes that choose it, the most frequent first.
    bodies: ArenaVec<'a, (&'a [ClassName<'a>], Inlinee<'a>)>,
    /// Whether they cover every receiver that was seen.
    are_all: bool,
}

impl<'a> Inliner<'_, 'a> {
    /// Goes by the receivers that were seen or, if that yields nothing, by the hierarchy.
    pub(super) fn speculate(
        &mut self,
        call: Instruction<'a>,
        method: &'a Method<'a>,
        heat: Heat,
    ) -> Result<Replacement<'a>, Refusal<'a>> {
        if self.allowance(&call, heat, true).growth < GUARD_SIZE {
            return Err(Refusal::NotWorthGuard(heat));
        }
        match self.follow_profile(call, method, heat) {
            Some(cases) => Ok(Replacement::Cases(cases)),
            None => self.follow_hierarchy(call, method, heat).map(Replacement::Body),
        }
    }

    fn follow_hierarchy(
        &mut self,
        call: Instruction<'a>,
        method: &Method<'a>,
        heat: Heat,
    ) -> Result<Inlinee<'a>, Refusal<'a>> {
        let arena = self.function.arena;
        let likely = self.program.likely_callee(method).ok_or(Refusal::Polymorphic)?;
        let guard = match likely.receiver {
            Some(class) => self.is_exactly(class),
            None => Op::Selects(arena.alloc(Guess { call: *method, holder: likely.holder })),
        };
        let binding = Some(MethodBinding::Direct(likely.holder));
        let direct = calling(call, arena.alloc(Method { binding, ..*method }));
        let inlinee = self.admit(direct, heat, Evidence::Guessed)?;
        Ok(Inlinee { guard: Some((guard, call.op)), receiver: likely.receiver, ..inlinee })
    }

    fn follow_profile(
        &mut self,
        call: Instruction<'a>,
        method: &Method<'a>,
        heat: Heat,
    ) -> Option<Cases<'a>> {
        let (arena, program) = (self.function.arena, self.program);
        let (host, offset) = self.function.locate(call.position);
        let Receivers::Seen(seen) = program.receivers(host, offset, method)? else { return None };
        // A class for which the call would not choose a method is no receiver here.
        let choice = |&class: &ClassName<'a>| {
            Some((class, devirtualize::bind(arena, program, Type::Exact(class), method)?))
        };
        let mut choices = ArenaVec::from_iter_in(seen.iter().filter_map(choice), arena);
        let count = choices.len();
        if count > Receivers::MAX_CLASSES {
            return None;
        }

        let mut cases = Cases { call, bodies: ArenaVec::new_in(arena), are_all: true };
        while let Some(&(_, direct)) = choices.first() {
            let agreeing = choices.iter().filter(|it| it.1 == direct).map(|it| it.0);
            let classes = ArenaVec::from_iter_in(agreeing, arena).into_bump_slice();
            choices.retain(|it| it.1 != direct);

            let heat = heat.times(Frequency::ratio(classes.len() as u64, count as u64));
            let first_test = if cases.bodies.is_empty() { GUARD_SIZE } else { TEST_SIZE };
            let guard_size = first_test + (classes.len() as i32 - 1) * TEST_SIZE;
            let receiver = Some(classes[0]).filter(|_| classes.len() == 1);
            match self.admit(calling(call, direct), heat, Evidence::Seen { guard_size }) {
                Ok(inlinee) => cases.bodies.push((classes, Inlinee { receiver, ..inlinee })),
                Err(_) => cases.are_all = false,
            }
        }
        (!cases.bodies.is_empty()).then_some(cases)
    }

    /// The class is known to link, though the caller may have no right to name it.
    fn is_exactly(&self, name: ClassName<'a>) -> Op<'a> {
        let binding = Some(self.program.known_class(name).unwrap_or_default());
        Op::IsExactly(self.function.arena.alloc(Class { name, binding }))
    }

    /// Like [`Self::splice`], for a chain of tests with a copy behind each.
    pub(super) fn splice_cases(
        &mut self,
        mut block: Block,
        Cases { call, bodies, are_all }: Cases<'a>,
        handler: Option<Edge<'a>>,
    ) -> Block {
        let (host, _) = self.function.locate(call.position);
        let may_trap = are_all && self.program.is_speculative();
        let trap = self.state.filter(|it| may_trap && !self.program.has_failed(host, it.point()));
        // With a single way on, the result needs no phi, and keeps what is known of it.
        let is_single = trap.is_some() && bodies.len() == 1;
        let mut rest = self.function.add_block();
        self.function[rest].params.extend(call.result.filter(|_| !is_single));
        for (classes, mut inlinee) in bodies {
            let passed = self.function.add_block();
            for &class in classes {
                let failed = self.function.add_block();
                self.test_receiver(block, self.is_exactly(class), &call, passed, failed);
                block = failed;
            }
            if is_single {
                rest = self.splice(passed, &inlinee, handler);
                continue;
            }
            inlinee.call = self.with_own_result(inlinee.call);
            let last = self.splice(passed, &inlinee, handler);
            self.leave_with_result(last, &inlinee.call, rest);
        }
        self.function[block].is_cold = are_all;
        match trap {
            Some(state) => {
                let test = state.assume(self.function, Fact::Unreached, call.position);
                self.function[block].insts.push(test);
            }
            None => self.make_call(block, call, rest, handler),
        }
        rest
    }

    /// Ends `block` with a test of the call's receiver.
    pub(super) fn test_receiver(
        &mut self,
        block: Block,
        test: Op<'a>,
        call: &Instruction<'a>,
        passed: Block,
        failed: Block,
    ) {
        let function = &mut *self.function;
        let [holds, zero] = [Kind::Int; 2].map(|kind| function.add_value(kind));
        function.append(block, test, &call.args[..1], Some(holds), call.position);
        function.append(block, Op::Const(Constant::Int(0)), &[], Some(zero), call.position);
        function[block].terminator = Terminator::Branch {
            condition: Condition::EQ,
            args: [holds, zero],
            if_true: failed.into(),
            if_false: passed.into(),
        };
    }

    /// Makes a call after all, and takes its result to `rest`.
    pub(super) fn make_call(
        &mut self,
        block: Block,
        call: Instruction<'a>,
        rest: Block,
        handler: Option<Edge<'a>>,
    ) {
        let call = self.with_own_result(call);
        let inst = self.function.add_inst(call.op, call.args, call.result, call.position);
        let last = self.emit(block, inst, handler);
        self.leave_with_result(last, &call, rest);
    }

    fn with_own_result(&mut self, call: Instruction<'a>) -> Instruction<'a> {
        let result = call.result.map(|it| self.function.add_value(self.function.kind(it)));
        Instruction { result, ..call }
    }

    fn leave_with_result(&mut self, block: Block, call: &Instruction<'a>, rest: Block) {
        let args = self.function.arena.alloc_slice_copy(call.result.as_slice());
        self.function[block].terminator = Terminator::Goto(Edge::new(rest, args));
    }
}

/// A call with the same arguments, of another method.
pub(super) fn calling<'a>(call: Instruction<'a>, method: &'a Method<'a>) -> Instruction<'a> {
    Instruction { op: Op::Call(method, Readiness::Ready), ..call }
}
