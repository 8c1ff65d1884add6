//! Wegman and Zadeck's sparse conditional propagation, in which a check can also end a block.
//!
//! Most values vary from the start and never change again. So uses are not listed in advance: a
//! user subscribes to an operand only when it finds that operand constant.

use oatmill_ir::{ArenaVec, Block, Edge, Function, Inst, Program, Table, Terminator, Value};

use super::lattice::{Estimate, Estimates, Verdict};
use crate::shared::{self, Lists, arithmetic};

/// What holds on every run.
pub(super) struct Solution<'a> {
    pub(super) estimates: Estimates<'a>,
    /// For a block that can be reached, how many instructions can complete. Any next one throws.
    pub(super) progress: Table<'a, Block, Option<u32>>,
}

impl<'a> Solution<'a> {
    pub(super) fn new(function: &Function<'a>, program: &'a dyn Program) -> Self {
        let estimates = Estimates { table: function.per_value(Estimate::Unreached), program };
        let mut solver = Solver {
            function,
            solution: Self { estimates, progress: function.per_block(None) },
            subscribers: Lists::new(function.arena, function.value_count()),
            has_subscribed: function.per_inst(false),
            has_end_subscribed: function.per_block(false),
            pending: ArenaVec::new_in(function.arena),
        };
        function[Block::ENTRY]
            .params
            .iter()
            .for_each(|&param| solver.lower(param, Estimate::Varying));
        solver.follow(Block::ENTRY.into());
        while let Some(user) = solver.pending.pop() {
            match user {
                User::Inst(block, index) => solver.visit_from(block, index),
                User::Terminator(block) => solver.visit_terminator(block),
                User::Phi { phi, input } => solver.lower(phi, solver.solution.estimates[input]),
            }
        }
        solver.solution
    }

    /// The only edge that a block's jump, branch or switch can take.
    pub(super) fn taken_edge(&self, function: &Function<'a>, block: Block) -> Option<Edge<'a>> {
        let terminator = &function[block].terminator;
        match *terminator {
            Terminator::Branch { condition, args, .. } => {
                shared::side(terminator, self.estimates.decide(function, condition, args)?)
            }
            _ => arithmetic::taken_edge(terminator, |value| self.estimates.constant(value)),
        }
    }
}

/// Something to look at again when an estimate changes.
#[derive(Clone, Copy)]
enum User {
    Inst(Block, u32),
    Terminator(Block),
    Phi { phi: Value, input: Value },
}

struct Solver<'f, 'a> {
    function: &'f Function<'a>,
    solution: Solution<'a>,
    subscribers: Lists<'a, Value, User>,
    /// Subscribing again on each visit would double a user's visits with each operand that changes.
    has_subscribed: Table<'a, Inst, bool>,
    has_end_subscribed: Table<'a, Block, bool>,
    pending: ArenaVec<'a, User>,
}

impl<'a> Solver<'_, 'a> {
    /// Visits one instruction, and if the block had got no further, goes on as far as it can.
    fn visit_from(&mut self, block: Block, mut index: u32) {
        let function = self.function;
        while let Some(&inst) = function[block].insts.get(index as usize) {
            let instruction = &function[inst];
            if !std::mem::replace(&mut self.has_subscribed[inst], true) {
                self.subscribe(instruction.args, User::Inst(block, index));
            }
            let verdict = self.solution.estimates.verdict(instruction);
            if let Terminator::Try { inst: tried, handler, .. } = function[block].terminator
                && tried == inst
                && verdict != Verdict::Passes
            {
                self.follow(handler);
            }
            if verdict == Verdict::Throws {
                return;
            }
            if let Some(result) = instruction.result {
                let kind = function.kind(result);
                self.lower(result, self.solution.estimates.of_result(function, instruction, kind));
            }
            if self.solution.progress[block] != Some(index) {
                return;
            }
            index += 1;
            self.solution.progress[block] = Some(index);
        }
        self.visit_terminator(block);
    }

    fn visit_terminator(&mut self, block: Block) {
        let terminator = &self.function[block].terminator;
        if let Terminator::Try { normal, .. } = *terminator {
            self.follow(normal);
        } else if let Some(edge) = self.solution.taken_edge(self.function, block) {
            if !std::mem::replace(&mut self.has_end_subscribed[block], true) {
                self.subscribe(terminator.args(), User::Terminator(block));
            }
            self.follow(edge);
        } else {
            terminator.edges().for_each(|edge| self.follow(edge));
        }
    }

    fn follow(&mut self, edge: Edge<'a>) {
        for (&phi, &input) in self.function[edge.target].params.iter().zip(edge.args) {
            self.feed(phi, input);
        }
        if self.solution.progress[edge.target].is_none() {
            self.solution.progress[edge.target] = Some(0);
            self.pending.push(User::Inst(edge.target, 0));
        }
    }

    fn feed(&mut self, phi: Value, input: Value) {
        self.subscribe(&[input], User::Phi { phi, input });
        self.lower(phi, self.solution.estimates[input]);
    }

    fn subscribe(&mut self, operands: &[Value], user: User) {
        for &operand in operands {
            if !matches!(self.solution.estimates[operand], Estimate::Varying) {
                self.subscribers.push(operand, user);
            }
        }
    }

    fn lower(&mut self, value: Value, estimate: Estimate<'a>) {
        let known = &mut self.solution.estimates.table[value];
        if std::mem::replace(known, known.meet(estimate)) != *known {
            self.pending.extend(self.subscribers.of(value));
        }
    }
}
