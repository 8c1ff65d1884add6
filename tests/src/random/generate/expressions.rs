//! Expressions. Most that could throw are made so that they seldom do, or little else would run.

use super::Builder;
use crate::random::library::{CHECK_INDEX, FIELDS, FUNCTIONS, Field, Holder, MAX, MIN, SMALL};
use crate::random::model::Arithmetic::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
use crate::random::model::Comparison::{self, Eq, Ge, Gt, Le, Lt, Ne};
use crate::random::model::{Class, Expression, Linkage, Op, Type};

pub(super) const COMPARISONS: [Comparison; 6] = [Eq, Ne, Lt, Ge, Gt, Le];
const NUMBERS: [Type; 4] = [Type::Int, Type::Long, Type::Float, Type::Double];
/// The most statements that one call site may run in one call of its method.
const CALL_BUDGET: usize = 400;

impl Builder<'_> {
    pub(super) fn expression(&mut self, ty: Type, depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1).filter(|_| ty != Type::Void) else {
            return self.leaf(ty);
        };
        let made = match self.dice.below(16) {
            0 | 1 => self.dice.pick_any(self.seen.iter().filter(|seen| seen.ty == ty)).cloned(),
            2 | 3 => self.call(Some(ty), depth),
            4 => {
                let condition = self.condition(depth);
                Some(condition.choose(self.expression(ty, depth), self.expression(ty, depth)))
            }
            5 => None,
            _ => {
                let cost = self.cost;
                let made = match ty.is_number() {
                    true => self.number(ty, depth),
                    false => self.reference(ty, depth),
                };
                // Otherwise it has a call, which a loop might not afford.
                if self.cost == cost {
                    self.seen.push(made.clone());
                }
                Some(made)
            }
        };
        made.unwrap_or_else(|| self.leaf(ty))
    }

    pub(super) fn leaf(&mut self, ty: Type) -> Expression {
        if ty == Type::Void || ty.is_number() && self.dice.one_in(4) {
            return self.constant(ty);
        }
        if ty == Type::Int && !self.counters.is_empty() && self.dice.one_in(3) {
            return Expression::local(ty, self.dice.pick(&self.counters));
        }
        match self.variable(ty) {
            Some(local) if !self.dice.one_in(8) => self.read(local),
            _ => {
                let fits =
                    |field: &&&Field| field.holder == Holder::World && field.ty.loaded() == ty;
                self.dice
                    .pick_any(FIELDS.iter().filter(fits))
                    .expect("World has each type")
                    .load([])
            }
        }
    }

    fn number(&mut self, ty: Type, depth: usize) -> Expression {
        match self.dice.below(16) {
            0 => Expression::new(ty, Op::Negate, [self.expression(ty, depth)]),
            1 if ty == Type::Int => {
                let narrow = self.dice.pick(&[Type::Byte, Type::Char, Type::Short]);
                self.expression(ty, depth).convert(narrow)
            }
            1 | 2 => {
                let from = self.dice.pick(&NUMBERS);
                self.expression(from, depth).convert(ty)
            }
            3 | 4 => {
                let functions = FUNCTIONS.iter().filter(|function| function.result == ty);
                let function = self.dice.pick_any(functions).expect("each number has functions");
                function.call(self.arguments(function.parameters, depth))
            }
            5..=8 => self.place(depth).convert(ty),
            _ => self.arithmetic(ty, depth),
        }
    }

    fn arithmetic(&mut self, ty: Type, depth: usize) -> Expression {
        let operations = [Add, Sub, Mul, Div, Rem, Add, And, Or, Xor, Shl, Shr, Ushr];
        let operation = self.dice.pick(&operations[..if ty.is_floating() { 6 } else { 12 }]);
        let left = self.expression(ty, depth);
        let right = match operation {
            Shl | Shr | Ushr => self.expression(Type::Int, depth),
            _ if self.dice.one_in(3) => self.constant(ty),
            _ if self.dice.one_in(12) => left.clone(),
            Div | Rem if !ty.is_floating() && !self.dice.one_in(4) => {
                self.expression(ty, depth).with(Or, Expression::constant(ty, 1))
            }
            _ => self.expression(ty, depth),
        };
        left.with(operation, right)
    }

    fn reference(&mut self, ty: Type, depth: usize) -> Expression {
        match (ty, self.dice.below(24)) {
            (_, 0) => self.constant(ty),
            (_, 1..=3) => {
                let fields = FIELDS.iter().filter(|field| field.ty.loaded() == ty);
                let field = self.dice.pick_any(fields).expect("World has each type");
                self.field(field, depth)
            }
            (Type::Object, 4) => {
                let class = self.dice.pick(&Class::CONCRETE);
                Expression::new(ty, Op::Cast(class), [self.expression(ty, depth)])
            }
            (Type::Object, 5..=7) => self.element(Type::Array(&Type::Node), depth),
            (Type::Object, 8..=15) => self.new_object(),
            (Type::Array(_), 4) => {
                let length = self.leaf(Type::Int).with(Rem, Expression::int(12));
                self.new_array(ty, length)
            }
            (Type::Array(_), 5..=11) => {
                let length = Expression::int(self.dice.pick(&[4, 7, 8, 8, 8, 9, 17]));
                self.new_array(ty, length)
            }
            _ => self.leaf(ty),
        }
    }

    pub(super) fn new_array(&mut self, ty: Type, length: Expression) -> Expression {
        let is_covariant = ty.element() == Type::Node && self.dice.one_in(2);
        let class = is_covariant.then(|| self.dice.pick(&Class::CONCRETE));
        Expression::new(ty, Op::NewArray(class), [SMALL.call([length])])
    }

    pub(super) fn array_type(&mut self) -> Type {
        let arrays = self.theme.types.iter().filter(|ty| matches!(ty, Type::Array(_)));
        *self.dice.pick_any(arrays).expect("a theme has arrays")
    }

    /// A load of a number from memory.
    pub(super) fn place(&mut self, depth: usize) -> Expression {
        let array = self.array_type();
        if self.dice.one_in(2) && array.element() != Type::Node {
            return self.element(array, depth);
        }
        let field = self.dice.pick(&self.theme.fields);
        self.field(field, depth)
    }

    pub(super) fn field(&mut self, field: &'static Field, depth: usize) -> Expression {
        match field.holder {
            Holder::Node => field.load([self.expression(Type::Object, depth)]),
            _ => field.load([]),
        }
    }

    pub(super) fn element(&mut self, ty: Type, depth: usize) -> Expression {
        let array = self.leaf(ty);
        let index = self.index(&array, depth);
        array.at(index)
    }

    /// An index that can often be proven in bounds, or that just misses being so.
    pub(super) fn index(&mut self, array: &Expression, depth: usize) -> Expression {
        let (length, int) = (array.clone().length(), Expression::int);
        if !self.counters.is_empty() && self.dice.one_in(2) {
            let counter = Expression::local(Type::Int, self.dice.pick(&self.counters));
            return counter.plus(self.slip());
        }
        let (any, slip) = (self.expression(Type::Int, depth), self.slip());
        match self.dice.below(20) {
            0..=5 => int(self.dice.within(0..=3)),
            6..=9 => any.with(And, int(self.dice.pick(&[1, 3, 3, 7]) + slip)),
            10 => any.with(And, length.plus(slip - 1)),
            11 | 12 => length.plus(slip - 1),
            13 | 14 => any.with(Ushr, int(1 + slip)).with(Rem, length.plus(self.slip())),
            15 => any.with(self.dice.pick(&[Ushr, Ushr, Shr]), int(29 + slip)),
            16 => MIN.call([MAX.call([any, int(self.slip())]), length.plus(slip - 1)]),
            17 => CHECK_INDEX.call([any.with(And, int(7)).plus(slip), length.plus(self.slip())]),
            18 => any.with(Rem, length),
            _ => length.plus(slip - 1).with(Sub, any.with(And, int(3))),
        }
    }

    /// Mostly 0, and else an error by one.
    pub(super) fn slip(&mut self) -> i32 {
        self.dice.weighted(&[(6, 0), (1, 1), (1, -1)])
    }

    pub(super) fn condition(&mut self, depth: usize) -> Expression {
        let boolean = |op, operands: Vec<_>| Expression::new(Type::Boolean, op, operands);
        let earlier = self.seen.iter().filter(|seen| seen.ty == Type::Boolean);
        if let Some(mut earlier) = self.dice.pick_any(earlier).cloned()
            && self.dice.one_in(4)
        {
            // An earlier branch decides some tests of the same operands, and not others.
            earlier.op = Op::Compare(self.dice.pick(&COMPARISONS));
            if self.dice.one_in(3) {
                earlier.operands.reverse();
            }
            return earlier;
        }
        match self.dice.below(16) {
            0 => boolean(Op::Not, vec![self.condition(depth)]),
            1 | 2 if depth > 0 => {
                let op = self.dice.pick(&[Op::Both, Op::Either]);
                boolean(op, vec![self.condition(depth - 1), self.condition(depth - 1)])
            }
            3 => {
                let class = self.dice.pick(&[Class::I, Class::B, Class::B, Class::C]);
                boolean(Op::InstanceOf(class), vec![self.expression(Type::Object, depth)])
            }
            4..=6 => {
                let bit = Expression::int(1 << self.dice.below(3));
                self.expression(Type::Int, depth).with(And, bit).is(Eq, Expression::int(0))
            }
            _ => self.comparison(depth),
        }
    }

    fn comparison(&mut self, depth: usize) -> Expression {
        let (ty, cost) = (self.dice.pick(&self.theme.types), self.cost);
        let left = self.expression(ty, depth);
        let right = if self.dice.one_in(3) { self.constant(ty) } else { self.leaf(ty) };
        if !ty.is_number() {
            return left.is(self.dice.pick(&[Eq, Ne]), right);
        }
        let made = left.is(self.dice.pick(&COMPARISONS), right);
        if self.cost == cost {
            self.seen.push(made.clone());
        }
        made
    }

    /// A call of an earlier routine with such a result, or with any, if the method can afford one.
    pub(super) fn call(&mut self, result: Option<Type>, depth: usize) -> Option<Expression> {
        let fits = |&routine: &usize| {
            let callee = &self.callees[routine];
            callee.linkage != Linkage::Initializer
                && result.is_none_or(|result| result == callee.result)
                && self.cost + self.costs[routine] * self.repeats <= CALL_BUDGET
        };
        let routine = self.dice.pick_any((0..self.callees.len()).filter(fits))?;
        Some(self.call_of(routine, depth))
    }

    pub(super) fn call_of(&mut self, routine: usize, depth: usize) -> Expression {
        let callee = &self.callees[routine];
        self.cost += self.costs[routine] * self.repeats;
        let is_interface = callee.linkage == Linkage::Interface && !self.dice.one_in(4);
        let op = Op::Call(routine, if is_interface { Class::I } else { Class::A });
        Expression::new(callee.result, op, self.arguments(&callee.parameters, depth))
    }

    fn arguments(&mut self, parameters: &[Type], depth: usize) -> Vec<Expression> {
        let depth = if parameters.len() > 5 { 0 } else { depth };
        parameters.iter().map(|&ty| self.expression(ty, depth)).collect()
    }
}
