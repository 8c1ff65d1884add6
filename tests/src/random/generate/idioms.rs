//! Shapes that tempt a pass: each is what the pass looks for, or differs from that by a little.

use super::expressions::COMPARISONS;
use super::{Builder, Maker};
use crate::random::library::{BOX, FIELDS, Holder, NEXT, OTHER, UNBOX};
use crate::random::model::Arithmetic::{Add, And, Div, Sub};
use crate::random::model::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use crate::random::model::{Action, Block, Bound, Class, Expression, Op, Statement, Type};

pub(super) const MAKERS: &[(usize, Maker)] = &[
    (4, |builder, block| builder.risky(block, Builder::sweep)),
    (1, |builder, block| builder.risky(block, Builder::fill_new_array)),
    (2, |builder, block| builder.risky(block, Builder::guarded_index)),
    (1, |builder, block| builder.risky(block, Builder::wrapping_index)),
    (3, |builder, block| builder.load_around_store(block)),
    (3, |builder, block| builder.risky(block, Builder::invariant_in_loop)),
    (1, |builder, block| builder.risky(block, Builder::overwritten_store)),
    (3, |builder, block| builder.short_lived_object(block)),
    (1, |builder, block| builder.risky(block, Builder::short_lived_array)),
    (1, |builder, block| builder.boxed_sum(block)),
    (2, |builder, block| builder.maybe_null(block)),
    (2, |builder, block| builder.flag(block)),
    (1, |builder, block| builder.risky(block, Builder::tested_cast)),
    (2, |builder, block| builder.changing_receiver(block)),
    (1, |builder, block| builder.linked_objects(block)),
    (1, |builder, block| builder.rotation(block)),
];

fn when(condition: Expression, then: Block) -> Statement {
    Statement::new(Action::If, [condition], [then, Block::new()])
}

impl Builder<'_> {
    /// Checks are compiled in one way inside a try region, and in another outside.
    fn risky(&mut self, block: &mut Block, idiom: fn(&mut Self, &mut Block)) {
        if self.dice.one_in(2) {
            return idiom(self, block);
        }
        let mut body = Block::new();
        idiom(self, &mut body);
        block.push(self.caught("RuntimeException", body));
    }

    /// Reads or writes a place.
    fn touch(&mut self, place: Expression) -> Statement {
        match self.dice.one_in(2) {
            true => self.observe(place),
            false => place.clone().assign(self.expression(place.ty, 1)),
        }
    }

    /// Some statements between two others.
    fn around(&mut self, first: Statement, last: Statement) -> Block {
        [vec![first], self.block_or_nothing(), vec![last]].concat()
    }

    pub(super) fn subclass(&mut self) -> Class {
        self.dice.pick(&[Class::B, Class::C])
    }

    /// For `BoundsCheckElimination` and `SuspendCheckElimination`: a loop over an array.
    fn sweep(&mut self, block: &mut Block) {
        let ty = self.array_type();
        let local = self.variable(ty).unwrap_or_else(|| self.variable_in(ty, block));
        let end = Bound { array: Some((ty, local)), offset: 0 };
        self.loop_below(end, Expression::always(), block, |builder, count| {
            let array = if builder.dice.one_in(6) { builder.leaf(ty) } else { builder.read(local) };
            let index = match builder.dice.one_in(6) {
                true => array.clone().length().plus(-1).with(Sub, count),
                false => count,
            };
            let place = array.at(index.plus(builder.slip()));
            [builder.block_or_nothing(), vec![builder.touch(place)]].concat()
        });
    }

    /// For `BoundsCheckElimination`: an index that is compared with what an array was made from.
    fn fill_new_array(&mut self, block: &mut Block) {
        let (ty, length) = (self.array_type(), self.fresh(Type::Int));
        block.push(length.clone().assign(self.leaf(Type::Int).with(And, Expression::int(7))));
        let (array, size) = (self.fresh(ty), length.clone().plus(self.slip()));
        block.push(array.clone().assign(self.new_array(ty, size)));
        self.loop_below(Bound::constant(8), Expression::always(), block, |builder, count| {
            let fits = count.clone().is(builder.dice.pick(&[Lt, Lt, Le]), length);
            vec![when(fits, vec![builder.touch(array.clone().at(count))])]
        });
        block.push(self.observe(array));
    }

    /// For `BoundsCheckElimination`: an index that the program checks itself, more or less.
    fn guarded_index(&mut self, block: &mut Block) {
        let ty = self.array_type();
        let (array, index) = (self.leaf(ty), self.fresh(Type::Int));
        block.push(index.clone().assign(self.expression(Type::Int, 1)));
        let offset = self.dice.pick(&[0, 0, 0, 1, 2, -1]);
        let low = index.clone().is(self.dice.pick(&[Ge, Ge, Gt, Ne]), Expression::int(self.slip()));
        let (test, length) = (self.dice.pick(&[Lt, Lt, Le]), array.clone().length());
        let high = match self.dice.one_in(2) {
            // Unlike the other, this sum can wrap.
            true => index.clone().plus(offset).is(test, length),
            false => index.clone().is(test, length.plus(-offset)),
        };
        let place = array.at(index.plus(offset + self.slip()));
        block.push(when(low.and(high), vec![self.touch(place)]));
    }

    /// For `BoundsCheckElimination`: an index that only grows, until it wraps.
    fn wrapping_index(&mut self, block: &mut Block) {
        let ty = self.array_type();
        let (array, index) = (self.leaf(ty), self.fresh(Type::Int));
        let start = self.dice.pick(&[0, 1, 2, i32::MAX - 2]);
        let step = self.dice.pick(&[1, 2, 1 << 30, i32::MAX - 1, i32::MAX]);
        block.push(index.clone().assign(Expression::int(start)));
        let fits = index.clone().is(Lt, array.clone().length());
        let (before, inside) = match self.dice.one_in(2) {
            true => (fits, Expression::always()),
            false => (Expression::always(), fits),
        };
        self.short_loop(before, block, |builder, _| {
            let access = when(inside, vec![builder.touch(array.at(index.clone()))]);
            vec![access, index.clone().assign(index.plus(step))]
        });
    }

    /// A write that may or may not change what `load` reads.
    fn rival(&mut self, load: &Expression) -> Block {
        let (mut block, mut place) = (Block::new(), load.clone());
        if self.dice.one_in(5) {
            self.invocation(&mut block);
            return block;
        }
        if let Some(base) = place.operands.first_mut() {
            *base = self.leaf(base.ty);
        }
        if let [array, index] = &mut place.operands[..]
            && self.dice.one_in(2)
        {
            *index = self.index(array, 0);
        }
        block.push(place.assign(self.expression(load.ty, 1)));
        match self.dice.below(6) {
            0 | 1 => vec![when(self.condition(0), block)],
            2 => vec![Statement::new(Action::Finally, [], [self.block(), block])],
            _ => block,
        }
    }

    /// For `GVN`: a value that is known, unless a write since has changed it.
    fn load_around_store(&mut self, block: &mut Block) {
        let load = self.place(0);
        block.push(self.touch(load.clone()));
        block.extend(self.rival(&load));
        block.push(self.observe(load));
    }

    /// For `LICM` and `LoopPeeling`: what may be invariant and may throw, in a loop that may not run.
    fn invariant_in_loop(&mut self, block: &mut Block) {
        let (load, value) = (self.place(0), self.expression(Type::Int, 2));
        self.short_loop(Expression::always(), block, |builder, _| {
            let mut parts = vec![vec![builder.observe(load.clone())], builder.block_or_nothing()];
            if builder.dice.one_in(2) {
                parts.push(vec![builder.observe(value)]);
            }
            if !builder.dice.one_in(3) {
                parts.push(builder.rival(&load));
            }
            let first = builder.dice.below(parts.len());
            parts.rotate_left(first);
            parts.concat()
        });
    }

    /// For `GVN`: a store that is dead, unless something reads it or throws.
    fn overwritten_store(&mut self, block: &mut Block) {
        let place = self.place(0);
        let first = place.clone().assign(self.leaf(place.ty));
        let mut value = self.expression(place.ty, 1);
        if self.dice.one_in(2) {
            // It may throw, and touches no memory.
            let divisor = self.leaf(Type::Int).with(And, Expression::int(3));
            value = self.leaf(Type::Int).with(Div, divisor).convert(place.ty);
        }
        let last = place.assign(value);
        block.extend(self.around(first, last));
    }

    /// For `ScalarReplacement`: an object that escapes, or meets another, on at most one path.
    fn short_lived_object(&mut self, block: &mut Block) {
        let fields = FIELDS.iter().filter(|field| field.holder == Holder::Node);
        let field = self.dice.pick_any(fields).expect("Node has fields");
        let (object, other) = (self.fresh(Type::Object), self.fresh(Type::Object));
        let [place, other_place] = [&object, &other].map(|base| field.load([base.clone()]));
        let make = |builder: &mut Self, object: &Expression| {
            let store = field.load([object.clone()]).assign(builder.expression(place.ty, 1));
            vec![object.clone().assign(builder.new_object()), store]
        };
        block.extend([make(self, &object), make(self, &other)].concat());
        let step = |builder: &mut Self| {
            let event = match builder.dice.below(8) {
                0 => vec![OTHER.load([]).assign(object.clone())],
                1 => make(builder, &object),
                2 => vec![object.clone().assign(other.clone())],
                3 => vec![NEXT.load([other.clone()]).assign(object.clone())],
                4 => {
                    vec![Statement::new(Action::Synchronized, [object.clone()], [builder.block()])]
                }
                5 => vec![builder.observe(object.clone().is(Eq, other.clone()))],
                6 => vec![other_place.clone().assign(place.clone())],
                _ => builder.block(),
            };
            vec![when(builder.condition(0), event), builder.touch(place.clone())]
        };
        match self.dice.below(3) {
            0 => self.short_loop(Expression::always(), block, |builder, _| step(builder)),
            1 => {
                let body = [step(self), step(self)].concat();
                block.push(self.caught("RuntimeException", body));
            }
            _ => block.extend(step(self)),
        }
        block.extend([self.observe(place.clone()), self.observe(other_place.clone())]);
    }

    /// For `ScalarReplacement`: an array at constant indices, nearly always.
    fn short_lived_array(&mut self, block: &mut Block) {
        let (ty, length) = (self.array_type(), self.dice.pick(&[2, 2, 3, 16, 17]));
        let array = self.fresh(ty);
        block.push(array.clone().assign(self.new_array(ty, Expression::int(length))));
        for _ in 0..3 {
            let index = match self.dice.below(12) {
                0 => self.index(&array, 0),
                1 => Expression::int(length),
                _ => Expression::int(self.dice.within(0..=1)),
            };
            let access = self.touch(array.clone().at(index));
            block.push(if self.dice.one_in(3) {
                when(self.condition(0), vec![access])
            } else {
                access
            });
        }
        block.push(self.observe(array));
    }

    /// For `ScalarReplacement`: boxes that meet in a loop's header.
    fn boxed_sum(&mut self, block: &mut Block) {
        let boxed = self.fresh(Type::Boxed);
        block.push(boxed.clone().assign(BOX.call([self.leaf(Type::Int)])));
        self.short_loop(Expression::always(), block, |builder, _| {
            let sum = UNBOX.call([boxed.clone()]).with(Add, builder.expression(Type::Int, 1));
            vec![when(builder.condition(0), vec![boxed.clone().assign(BOX.call([sum]))])]
        });
        block.push(self.observe(boxed));
    }

    /// For `NullCheckElimination`: a check that proves nothing to its handler or to the next round.
    fn maybe_null(&mut self, block: &mut Block) {
        let (object, null) = (self.fresh(Type::Object), self.constant(Type::Object));
        let value = self.condition(0).choose(null.clone(), self.expression(Type::Object, 1));
        let (set, read) = (object.clone().assign(value), NEXT.load([object.clone()]));
        let mut body = vec![self.observe(read.clone().is(Eq, null.clone()))];
        if self.dice.one_in(2) {
            block.push(object.clone().assign(self.new_object()));
            let step =
                [body.remove(0), self.dice.pick_any([set, object.clone().assign(read)]).unwrap()];
            self.short_loop(Expression::always(), &mut body, |_, _| step.into());
        } else {
            block.push(set);
        }
        block.push(self.caught("NullPointerException", body));
        block.push(self.observe(object.is(Eq, null)));
    }

    /// For `JumpThreading`, `ConstantProp` and `BBOpt`: a test that some ways into it decide.
    fn flag(&mut self, block: &mut Block) {
        let ty = self.dice.pick(&[Type::Int, Type::Int, Type::Long, Type::Float, Type::Double]);
        let (flag, first) = (self.fresh(ty), self.constant(ty));
        let second = if self.dice.one_in(3) { self.leaf(ty) } else { self.constant(ty) };
        block.push(flag.clone().assign(first.clone()));
        let change = [self.block_or_nothing(), vec![flag.clone().assign(second)]].concat();
        let change = when(self.condition(0), change);
        let test = when(flag.is(self.dice.pick(&COMPARISONS), first), self.block());
        match self.dice.one_in(3) {
            true => self
                .short_loop(Expression::always(), block, |builder, _| builder.around(test, change)),
            false => block.extend(self.around(change, test)),
        }
    }

    /// For `GVN`: a cast that a type test may cover.
    fn tested_cast(&mut self, block: &mut Block) {
        let object = self.leaf(Type::Object);
        let test =
            Expression::new(Type::Boolean, Op::InstanceOf(self.subclass()), [object.clone()]);
        let cast = |_| {
            let cast = Expression::new(Type::Object, Op::Cast(self.subclass()), [object.clone()]);
            vec![self.observe(cast)]
        };
        block.push(Statement::new(Action::If, [test], [0, 1].map(cast)));
    }

    /// For `Devirtualize`, `Inline` and profiles: a receiver whose class changes after some calls.
    fn changing_receiver(&mut self, block: &mut Block) {
        let receiver = self.fresh(Type::Object);
        let first = if self.dice.one_in(2) { OTHER.load([]) } else { self.new_object() };
        block.push(receiver.clone().assign(first));
        self.short_loop(Expression::always(), block, |builder, count| {
            let Some(mut call) = builder.call(None, 0) else { return builder.block() };
            if let Some(first) = call.operands.first_mut().filter(|first| first.ty == Type::Object)
            {
                *first = receiver.clone();
            }
            let is_late = count.is(Eq, Expression::int(builder.dice.within(1..=8)));
            vec![builder.observe(call), when(is_late, vec![receiver.assign(builder.new_object())])]
        });
    }

    /// For `WriteBarrierElimination`: a store into an object that may no longer be the youngest.
    fn linked_objects(&mut self, block: &mut Block) {
        let object = self.fresh(Type::Object);
        let make = object.clone().assign(self.new_object());
        let link = NEXT.load([object.clone()]).assign(self.expression(Type::Object, 1));
        block.extend(self.around(make, link));
        block.push(OTHER.load([]).assign(object));
    }

    /// For `SSATransform` and the register allocator: values that change places in each round.
    fn rotation(&mut self, block: &mut Block) {
        let ty = self.dice.pick(&self.theme.types);
        let count = self.dice.pick(&[2, 2, 3, 9]);
        let ring: Vec<_> = (0..=count).map(|_| self.fresh(ty)).collect();
        block.extend(ring[1..].iter().map(|local| local.clone().assign(self.leaf(ty))));
        self.short_loop(Expression::always(), block, |builder, _| {
            let sources = ring.iter().cycle().skip(1).cloned();
            let moves = ring.iter().zip(sources).map(|(to, from)| to.clone().assign(from));
            [moves.collect(), builder.block_or_nothing()].concat()
        });
        block.extend(ring.into_iter().take(3).map(|local| self.observe(local)));
    }
}
