//! Statements of each kind, with random parts.

use std::collections::BTreeSet;

use super::{Builder, Maker};
use crate::random::library::{
    DOUBLE_BITS, EXCEPTIONS, FIELDS, FILL, FLOAT_BITS, Holder, INTS, UNBOX,
};
use crate::random::model::Arithmetic::{Add, And, Mul};
use crate::random::model::{
    Action, Block, Bound, Case, Expression, Jump, Loop, MACHINE_STEPS, Op, Statement, Type,
};

pub(super) const MAKERS: &[(usize, Maker)] = &[
    (10, |builder, block| builder.assignment(block)),
    (8, |builder, block| builder.store(block)),
    (8, |builder, block| builder.observation(block)),
    (4, |builder, block| builder.invocation(block)),
    (5, |builder, block| builder.branch(block)),
    (4, |builder, block| builder.jump(block)),
    (2, |builder, block| builder.switch(block)),
    (3, |builder, block| builder.any_loop(block)),
    (2, |builder, block| builder.machine(block)),
    (3, |builder, block| builder.try_catch(block)),
    (2, |builder, block| builder.try_finally(block)),
    (1, |builder, block| builder.synchronized(block)),
];

/// About how often a loop goes round.
const TRIPS: usize = 8;
/// Within so many repeats, a loop's body is made but the loop is left out.
const MAX_REPEATS: usize = TRIPS * TRIPS;

impl Builder<'_> {
    pub(super) fn statement(&mut self, block: &mut Block) {
        self.cost += self.repeats;
        if self.room == 0 {
            return self.dice.pick(&MAKERS[..3]).1(self, block);
        }
        self.room -= 1;
        self.dice.weighted(&self.theme.makers)(self, block);
    }

    pub(super) fn block(&mut self) -> Block {
        let (mut block, variables) = (Block::new(), self.variables.len());
        for _ in 0..self.dice.pick(&[1, 1, 1, 2, 2, 3]).min(self.room + 1) {
            self.statement(&mut block);
        }
        // Beyond the block they would often be null.
        self.variables.truncate(variables);
        block
    }

    pub(super) fn block_or_nothing(&mut self) -> Block {
        if self.dice.one_in(2) { self.block() } else { Block::new() }
    }

    /// Works a value into the checksum.
    pub(super) fn observe(&mut self, value: Expression) -> Statement {
        let value = match value.ty {
            Type::Void => return Statement::new(Action::Call, [value], []),
            Type::Float => FLOAT_BITS.call([value]),
            Type::Double => DOUBLE_BITS.call([value]),
            Type::Boxed => UNBOX.call([value]),
            Type::Boolean => value.choose(Expression::int(1), Expression::int(2)),
            Type::Array(_) => return self.observe(value.at(Expression::int(1))),
            Type::Object => {
                let (field, class) = (self.dice.pick(&self.theme.fields), self.subclass());
                return self.observe(match field.holder {
                    Holder::Node => field.load([value]),
                    _ => Expression::new(Type::Boolean, Op::InstanceOf(class), [value]),
                });
            }
            _ => value,
        };
        let scaled = self.read(self.sum).with(Mul, Expression::constant(Type::Long, 31));
        self.read(self.sum).assign(scaled.with(Add, value.convert(Type::Long)))
    }

    /// Shows in the checksum that this point was reached.
    pub(super) fn mark(&mut self) -> Statement {
        let mark = Expression::constant(Type::Long, self.dice.within(1..=99).into());
        self.observe(mark)
    }

    fn observation(&mut self, block: &mut Block) {
        let ty = self.dice.pick(&self.theme.types);
        let value = self.expression(ty, 3);
        block.push(self.observe(value));
    }

    fn assignment(&mut self, block: &mut Block) {
        let assignable = self.variables.iter().copied().skip(self.routine.receivers());
        let Some(local) = self.dice.pick_any(assignable) else { return self.observation(block) };
        let value = self.expression(self.locals[local], 2);
        block.push(self.read(local).assign(value));
    }

    pub(super) fn store(&mut self, block: &mut Block) {
        let place = match self.dice.below(16) {
            0 => {
                let fill = FILL.call([self.leaf(INTS), self.leaf(Type::Int)]);
                return block.push(self.observe(fill));
            }
            1 | 2 => {
                let field = self.dice.pick(FIELDS);
                self.field(field, 0)
            }
            3..=5 => {
                let array = self.array_type();
                self.element(array, 1)
            }
            _ => self.place(1),
        };
        let value = self.expression(place.ty, 2);
        block.push(place.assign(value));
    }

    pub(super) fn invocation(&mut self, block: &mut Block) {
        match self.call(None, 1) {
            Some(call) if call.ty != Type::Void && self.dice.one_in(4) => {
                block.push(self.fresh(call.ty).assign(call))
            }
            Some(call) => block.push(self.observe(call)),
            None => self.store(block),
        }
    }

    fn branch(&mut self, block: &mut Block) {
        let condition = self.condition(1);
        block.push(Statement::new(
            Action::If,
            [condition],
            [self.block(), self.block_or_nothing()],
        ));
    }

    pub(super) fn jump(&mut self, block: &mut Block) {
        let mut operands = vec![self.condition(1)];
        let jump = match self.dice.pick_any(self.counters.iter().copied()) {
            Some(counter) if !self.dice.one_in(4) => {
                self.dice.pick(&[Jump::Break(counter), Jump::Continue(counter)])
            }
            _ if self.dice.one_in(3) => Jump::Throw(self.dice.pick(EXCEPTIONS)),
            _ => {
                operands.push(self.expression(self.routine.result, 1));
                Jump::Return
            }
        };
        block.push(Statement::new(Action::Jump(jump), operands, []));
    }

    fn switch(&mut self, block: &mut Block) {
        let first = self.dice.pick(&[0, 0, 0, -2, 1000, i32::MAX - 3, i32::MIN]);
        let (gap, count) = (self.dice.pick(&[1, 1, 1, 2, 1 << 28]), self.dice.pick(&[1, 2, 3, 6]));
        let keys = BTreeSet::from_iter((0..count).map(|index| first.wrapping_add(index * gap)));
        let case = |key| Case { key, falls_through: self.dice.one_in(4) };
        let cases: Vec<_> = keys.into_iter().map(case).collect();
        let mut value = self.expression(Type::Int, 1);
        if !self.dice.one_in(4) {
            let spread = value.with(And, Expression::int(7)).plus(-1);
            value = spread.with(Mul, Expression::int(gap)).plus(first);
        }
        let arm = |_| if self.dice.one_in(2) { self.block() } else { vec![self.mark()] };
        let blocks: Vec<_> = (0..=count).map(arm).collect();
        block.push(Statement::new(Action::Switch(cases), [value], blocks));
    }

    pub(super) fn any_loop(&mut self, block: &mut Block) {
        let condition = if self.dice.one_in(3) { self.condition(0) } else { Expression::always() };
        self.short_loop(condition, block, |builder, _| builder.block());
    }

    pub(super) fn short_loop(
        &mut self,
        condition: Expression,
        block: &mut Block,
        body: impl FnOnce(&mut Self, Expression) -> Block,
    ) {
        let end = Bound::constant(self.dice.pick(&[0, 1, 2, 4, 4, 4, 7, 8]));
        self.loop_below(end, condition, block, body);
    }

    /// A loop up from zero to `end`, or down again, whose bounds may be off by one.
    pub(super) fn loop_below(
        &mut self,
        end: Bound,
        condition: Expression,
        block: &mut Block,
        body: impl FnOnce(&mut Self, Expression) -> Block,
    ) {
        if self.repeats >= MAX_REPEATS {
            let count = self.leaf(Type::Int);
            return block.extend(body(self, count));
        }
        let counter = self.locals.len();
        let count = self.fresh(Type::Int);
        let (step, is_inclusive) =
            (self.dice.pick(&[1, 1, 1, 2, 3, -1, -1, -2]), self.dice.one_in(3));
        let low = Bound::constant(self.slip() - i32::from(step < 0 && !is_inclusive));
        let offset = end.offset + self.slip() - i32::from(step < 0 || is_inclusive);
        let high = Bound { offset, ..end };
        let (from, to) = if step > 0 { (low, high) } else { (high, low) };
        let shape = Loop { counter, from, to, is_inclusive, step, tests_last: self.dice.one_in(5) };

        self.counters.push(counter);
        self.repeats *= TRIPS;
        let body = body(self, count);
        self.repeats /= TRIPS;
        self.counters.pop();
        block.push(Statement::new(Action::Loop(shape), [condition], [body]));
    }

    fn machine(&mut self, block: &mut Block) {
        if self.repeats >= MAX_REPEATS {
            return self.branch(block);
        }
        let (fuel, states) = (self.locals.len(), 2 + self.dice.below(3));
        self.fresh(Type::Int);
        // Two ways into one cycle make it irreducible.
        let mut edges = vec![[0, 1]];
        edges.extend((1..=states).map(|next| [next % states, self.dice.below(states + 1)]));
        let visits = MACHINE_STEPS as usize / states;
        self.repeats *= visits;
        let conditions: Vec<_> = edges.iter().map(|_| self.condition(0)).collect();
        let blocks: Vec<_> = (0..states).map(|_| self.block()).collect();
        self.repeats /= visits;
        block.push(Statement::new(Action::Machine { fuel, edges }, conditions, blocks));
    }

    fn try_catch(&mut self, block: &mut Block) {
        let (body, class) = (self.block(), self.dice.pick(EXCEPTIONS));
        let class = self.dice.pick(&[class, "RuntimeException"]);
        let mut statement = self.caught(class, body);
        statement.blocks[1].extend(self.block_or_nothing());
        block.push(statement);
    }

    pub(super) fn caught(&mut self, class: &'static str, body: Block) -> Statement {
        Statement::new(Action::Catch(class), [], [body, vec![self.mark()]])
    }

    fn try_finally(&mut self, block: &mut Block) {
        let body = self.block();
        // It is copied to each way out, so it must stay small.
        let room = self.room.min(1);
        let rest = std::mem::replace(&mut self.room, room) - room;
        block.push(Statement::new(Action::Finally, [], [body, self.block()]));
        self.room += rest;
    }

    fn synchronized(&mut self, block: &mut Block) {
        let lock = self.expression(Type::Object, 1);
        block.push(Statement::new(Action::Synchronized, [lock], [self.block()]));
    }
}
