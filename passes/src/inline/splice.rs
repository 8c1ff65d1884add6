//! Copies a callee's body into the place of a call.

use oatmill_ir::{
    ArenaVec, Block, Edge, Function, Inst, Instruction, Op, Position, Program, Readiness, Table,
    Terminator, Value,
};
use oatmill_model::Kind;

use super::states::CallState;
use super::survey::{Fate, Survey, is_redundant};
use super::{Inlinee, Inliner};
use crate::shared;

/// One copy in the making.
struct Copy<'c, 'a> {
    callee: &'c Function<'a>,
    /// Where the callee's positions start.
    start: Position,
    skips_initialization: bool,
    program: &'a dyn Program,
    state: Option<CallState<'a>>,
    values: Table<'a, Value, Option<Value>>,
}

impl<'a> Copy<'_, 'a> {
    fn position(&self, position: Position) -> Position {
        Position(self.start.0 + position.0)
    }

    fn value(&self, value: Value) -> Value {
        self.values[value].expect("a definition comes before its uses")
    }

    fn values(&self, values: &[Value]) -> &'a [Value] {
        self.callee.arena.alloc_slice_fill_iter(values.iter().map(|&value| self.value(value)))
    }

    fn define(&mut self, function: &mut Function<'a>, value: Value) -> Value {
        *self.values[value].insert(function.add_value(self.callee.kind(value)))
    }

    fn pass(&mut self, block: Block, args: &[Value]) {
        let params = self.callee[block].params.iter();
        params.zip(args).for_each(|(&param, &arg)| self.values[param] = Some(arg));
    }

    fn instruction(&mut self, function: &mut Function<'a>, original: &Instruction<'a>) -> Inst {
        let args = self.values(original.args);
        let result = original.result.map(|result| self.define(function, result));
        let op = match original.op {
            Op::Call(method, _) if self.skips_initialization && !method.kind.has_receiver() => {
                Op::Call(method, Readiness::Unknown)
            }
            op => op,
        };
        let inst = function.add_inst(op, &[], result, self.position(original.position));
        function[inst].args = args;
        match (op, self.state) {
            (Op::Checkpoint(_), None) => function.remove(inst),
            (_, Some(state)) => state.enclose(function.arena, &mut function[inst]),
            (_, None) => {}
        }
        if let Op::Assume(assumption) = op {
            self.program.rest_on(assumption.fact);
        }
        inst
    }
}

impl<'a> Inliner<'_, 'a> {
    fn start_copy<'c>(&mut self, inlinee: &'c Inlinee<'a>) -> Copy<'c, 'a> {
        let callee = inlinee.callee;
        let start = self.frames.enter(self.function, inlinee);
        let mut copy = Copy {
            callee,
            start,
            skips_initialization: inlinee.skips_initialization(),
            program: self.program,
            state: inlinee.state,
            values: callee.per_value(None),
        };
        copy.pass(Block::ENTRY, inlinee.call.args);
        copy
    }

    /// What must come before the copy.
    fn checks(&mut self, inlinee: &Inlinee<'a>) -> impl Iterator<Item = Inst> + use<> {
        let at = inlinee.call.position;
        let init_check = inlinee.init_check.map(|op| self.function.add_inst(op, &[], None, at));
        let test = inlinee.fact.zip(inlinee.state).map(|(fact, state)| {
            self.program.rest_on(fact);
            state.assume(self.function, fact, at)
        });
        init_check.into_iter().chain(test)
    }

    /// The instructions that take the place of a call, if no block needs to be split for them.
    pub(super) fn splice_straight(&mut self, inlinee: &Inlinee<'a>) -> ArenaVec<'a, Inst> {
        let (mut copy, call) = (self.start_copy(inlinee), &inlinee.call);
        let mut insts = ArenaVec::from_iter_in(self.checks(inlinee), self.function.arena);
        for &block in inlinee.survey.order {
            let Fate::Copied(end) = inlinee.survey.fates[block] else { continue };
            for original in copy.callee.instructions(block) {
                if !is_redundant(copy.callee, original) {
                    let inst = copy.instruction(self.function, original);
                    self.origins.add(self.function, inst);
                    insts.push(inst);
                }
            }
            match (end, call.result) {
                (Terminator::Goto(edge), _) => copy.pass(edge.target, copy.values(edge.args)),
                (Terminator::Return(Some(value)), Some(result)) => {
                    self.aliases.replace(result, copy.value(value));
                }
                _ => {}
            }
        }
        insts
    }

    /// Ends `block` with the way into the copy, and returns the block in which the caller goes on.
    /// The copy's exceptions take `handler`.
    pub(super) fn splice(
        &mut self,
        mut block: Block,
        inlinee: &Inlinee<'a>,
        handler: Option<Edge<'a>>,
    ) -> Block {
        let Inlinee { call, survey, .. } = inlinee;
        let mut copy = self.start_copy(inlinee);
        let rest = self.function.add_block();
        // With a single way out, the result needs no phi, and keeps what is known of it.
        let result = call.result.filter(|_| survey.returns > 1 || inlinee.guard.is_some());
        self.function[rest].params.extend(result);
        if let Some((guard, dispatched)) = inlinee.guard {
            let (passed, failed) = (self.function.add_block(), self.function.add_block());
            self.test_receiver(block, guard, call, passed, failed);
            self.function[failed].is_cold = true;
            self.make_call(failed, Instruction { op: dispatched, ..*call }, rest, handler);
            block = passed;
        }
        for inst in self.checks(inlinee) {
            block = self.emit(block, inst, handler);
        }

        let blocks = self.add_blocks(&mut copy, survey);
        let heat_of = inlinee.heat_of_blocks();
        let target = |block: Block| blocks[block].expect("the survey has reached it");
        self.function[block].terminator = Terminator::Goto(target(Block::ENTRY).into());
        for &original in survey.order {
            match survey.fates[original] {
                Fate::Unreached => {}
                Fate::Recalled => {
                    let inst = self.function.add_inst(call.op, call.args, None, call.position);
                    self.emit(target(original), inst, handler);
                }
                Fate::Copied(end) => {
                    let first_new = self.function.order.len();
                    let (last, end) =
                        self.copy_block(&mut copy, original, target(original), end, handler);
                    let arena = self.function.arena;
                    self.function[last].terminator = match end {
                        Terminator::Return(value) => {
                            if let (None, Some(old), Some(new)) = (result, call.result, value) {
                                self.aliases.replace(old, new);
                            }
                            let args = arena.alloc_slice_copy(result.and(value).as_slice());
                            Terminator::Goto(Edge::new(rest, args))
                        }
                        mut end => {
                            end.map_edges(arena, |edge| Edge {
                                target: target(edge.target),
                                args: copy.values(edge.args),
                                ..edge
                            });
                            end
                        }
                    };
                    for place in first_new..self.function.order.len() {
                        self.put_off(self.function.order[place], heat_of(original));
                    }
                    self.put_off(target(original), heat_of(original));
                    self.rethrow(last, handler);
                }
            }
        }
        rest
    }

    fn add_blocks(
        &mut self,
        copy: &mut Copy<'_, 'a>,
        survey: &Survey<'a>,
    ) -> Table<'a, Block, Option<Block>> {
        let mut blocks = copy.callee.per_block(None);
        for &original in survey.order.iter().filter(|&&it| survey.fates[it] != Fate::Unreached) {
            let block = *blocks[original].insert(self.function.add_block());
            for &param in copy.callee[original].params.iter().filter(|_| original != Block::ENTRY) {
                let param = copy.define(self.function, param);
                self.function[block].params.push(param);
            }
        }
        blocks
    }

    /// Returns the last block of the copy, and its end with all but the edges translated.
    fn copy_block(
        &mut self,
        copy: &mut Copy<'_, 'a>,
        original: Block,
        mut block: Block,
        mut end: Terminator<'a>,
        handler: Option<Edge<'a>>,
    ) -> (Block, Terminator<'a>) {
        let (callee, tried) = (copy.callee, shared::tried(copy.callee, original));
        for &old in &callee[original].insts {
            if is_redundant(callee, &callee[old]) && tried != Some(old) {
                continue;
            }
            let new = copy.instruction(self.function, &callee[old]);
            self.origins.add(self.function, new);
            block = self.emit(block, new, handler.filter(|_| tried != Some(old)));
            if let Terminator::Try { inst, .. } = &mut end {
                *inst = new;
            }
        }
        end.args_mut().iter_mut().for_each(|arg| *arg = copy.value(*arg));
        if let Terminator::Throw { position, .. } = &mut end {
            *position = copy.position(*position);
        }
        (block, end)
    }

    /// Appends an instruction, and returns the block for the next one.
    pub(super) fn emit(&mut self, block: Block, inst: Inst, handler: Option<Edge<'a>>) -> Block {
        self.function[block].insts.push(inst);
        let Some(handler) = handler.filter(|_| self.function[inst].op.can_throw()) else {
            return block;
        };
        let next = self.function.add_block();
        self.function[block].terminator = Terminator::Try { inst, normal: next.into(), handler };
        next
    }

    /// Turns a `throw` at the end of `block` into a jump to what follows the handler's `catch`.
    fn rethrow(&mut self, block: Block, handler: Option<Edge<'a>>) {
        let (Terminator::Throw { exception, position }, Some(edge)) =
            (self.function[block].terminator, handler)
        else {
            return;
        };
        let check = self.function.add_inst(Op::NullCheck, &[exception], None, position);
        let block = self.emit(block, check, handler);
        let args = shared::extended(self.function.arena, edge.args, [exception]);
        let target = self.after_catch(edge.target);
        self.function[block].terminator = Terminator::Goto(Edge::new(target, args));
    }

    /// Splits a handler after its `catch`, once. The rest takes its parameters and the exception.
    fn after_catch(&mut self, handler: Block) -> Block {
        if let Some(&rest) = self.split_handlers.get(&handler) {
            return rest;
        }
        let function = &mut *self.function;
        let rest = function.add_block();
        function[rest] = function[handler].clone();
        let catch = function[rest].insts.remove(0);
        let exception = function[catch].result.unwrap_or_else(|| function.add_value(Kind::Ref));
        function[rest].params.push(exception);

        let args = function.arena.alloc_slice_copy(&function[rest].params);
        args.iter_mut().for_each(|arg| *arg = function.add_value(function.kind(*arg)));
        let (&exception, params) = args.split_last().expect("the exception is one");
        function[catch].result = Some(exception);
        function[handler].params.copy_from_slice(params);
        function[handler].insts.truncate(1);
        function[handler].terminator = Terminator::Goto(Edge::new(rest, args));
        self.split_handlers.insert(handler, rest);
        rest
    }
}
