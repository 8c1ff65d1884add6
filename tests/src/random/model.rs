//! A random program, as a tree that can be written in Java and in smali.
//!
//! Every tree ends when it runs, whatever the shrinker has cut from it: a loop's bounds are small by
//! their type, nothing assigns its counter, and a routine calls only those before it. Each local
//! starts as zero, and each jump has a condition, so that javac finds nothing unreachable.

use super::library::{FIELDS, Field, Function, Holder};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    Void,
    /// Only conditions have it.
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// The program's class `A`.
    Object,
    /// The superclass of every program's `A`, which is how memory holds an object.
    Node,
    /// An `Integer`.
    Boxed,
    Array(&'static Type),
}

impl Type {
    /// The type of a value that was kept in memory as this.
    pub(super) fn loaded(self) -> Self {
        match self {
            Self::Byte | Self::Char | Self::Short => Self::Int,
            Self::Node => Self::Object,
            other => other,
        }
    }

    pub(super) fn is_number(self) -> bool {
        self.is_floating() || matches!(self, Self::Int | Self::Long)
    }

    pub(super) fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub(super) fn element(self) -> Self {
        let Self::Array(element) = self else { panic!("{self:?} is not an array") };
        *element
    }
}

/// A program's classes. `A` implements the interface `I`, and `B` and `C` are below `A`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    I,
    A,
    B,
    C,
}

impl Class {
    pub(super) const CONCRETE: [Self; 3] = [Self::A, Self::B, Self::C];

    pub(super) fn static_fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().copied().filter(move |field| field.holder == Holder::Own(self))
    }
}

/// An index into a method's locals.
pub(super) type Local = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Local(Local),
    /// The object is an operand, unless the field is static.
    Field(&'static Field),
    /// The array and the index are operands.
    Element,
}

impl Place {
    /// How memory holds it, if it is not a local.
    pub(super) fn stored_type(self, operands: &[Expression]) -> Option<Type> {
        match self {
            Self::Local(_) => None,
            Self::Field(field) => Some(field.ty),
            Self::Element => Some(operands[0].ty.element()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Comparison {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    /// An integer, the bits of a float or a double, or zero for null.
    Constant(i64),
    Load(Place),
    Arithmetic(Arithmetic),
    Negate,
    Convert(Type),
    Length,
    New(Class),
    /// An array of objects may be made as one of a class below `Node`.
    NewArray(Option<Class>),
    Cast(Class),
    /// A routine's number, and the class that the call names. Any receiver is the first operand.
    Call(usize, Class),
    Library(&'static Function),
    /// Java's `?:`.
    Choose,
    Compare(Comparison),
    InstanceOf(Class),
    Not,
    Both,
    Either,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Expression {
    pub(super) ty: Type,
    pub(super) op: Op,
    pub(super) operands: Vec<Expression>,
}

impl Expression {
    pub(super) fn new(ty: Type, op: Op, operands: impl Into<Vec<Self>>) -> Self {
        Self { ty, op, operands: operands.into() }
    }

    pub(super) fn constant(ty: Type, bits: i64) -> Self {
        Self::new(ty, Op::Constant(bits), [])
    }

    pub(super) fn int(value: i32) -> Self {
        Self::constant(Type::Int, value.into())
    }

    pub(super) fn always() -> Self {
        Self::constant(Type::Boolean, 1)
    }

    pub(super) fn local(ty: Type, local: Local) -> Self {
        Self::new(ty, Op::Load(Place::Local(local)), [])
    }

    pub(super) fn with(self, operation: Arithmetic, right: Self) -> Self {
        Self::new(self.ty, Op::Arithmetic(operation), [self, right])
    }

    pub(super) fn plus(self, offset: i32) -> Self {
        if offset == 0 { self } else { self.with(Arithmetic::Add, Self::int(offset)) }
    }

    pub(super) fn is(self, comparison: Comparison, right: Self) -> Self {
        Self::new(Type::Boolean, Op::Compare(comparison), [self, right])
    }

    pub(super) fn and(self, right: Self) -> Self {
        if right == Self::always() { self } else { Self::new(self.ty, Op::Both, [self, right]) }
    }

    pub(super) fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::new(then.ty, Op::Choose, [self, then, otherwise])
    }

    pub(super) fn convert(self, to: Type) -> Self {
        if self.ty == to { self } else { Self::new(to.loaded(), Op::Convert(to), [self]) }
    }

    pub(super) fn length(self) -> Self {
        Self::new(Type::Int, Op::Length, [self])
    }

    pub(super) fn at(self, index: Self) -> Self {
        Self::new(self.ty.element().loaded(), Op::Load(Place::Element), [self, index])
    }

    /// The store to the place that this loads from.
    pub(super) fn assign(mut self, value: Self) -> Statement {
        let Op::Load(place) = self.op else { panic!("{self:?} is not a place") };
        self.operands.push(value);
        Statement::new(Action::Store(place), self.operands, [])
    }
}

/// A small constant, to which the length of an array may be added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bound {
    pub(super) array: Option<(Type, Local)>,
    pub(super) offset: i32,
}

impl Bound {
    pub(super) fn constant(offset: i32) -> Self {
        Self { array: None, offset }
    }

    pub(super) fn value(self) -> Expression {
        let length = |(ty, local)| Expression::local(ty, local).length().plus(self.offset);
        self.array.map_or(Expression::int(self.offset), length)
    }
}

/// A counted loop, which its counter names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Loop {
    pub(super) counter: Local,
    pub(super) from: Bound,
    pub(super) to: Bound,
    pub(super) is_inclusive: bool,
    pub(super) step: i32,
    /// Whether it is a `do` loop.
    pub(super) tests_last: bool,
}

impl Loop {
    pub(super) fn comparison(&self) -> Comparison {
        match (self.step > 0, self.is_inclusive) {
            (true, false) => Comparison::Lt,
            (true, true) => Comparison::Le,
            (false, false) => Comparison::Gt,
            (false, true) => Comparison::Ge,
        }
    }

    pub(super) fn count(&self) -> Expression {
        Expression::local(Type::Int, self.counter)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Jump {
    Break(Local),
    Continue(Local),
    /// The second operand is the result.
    Return,
    /// A class of `java.lang`.
    Throw(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Case {
    pub(super) key: i32,
    pub(super) falls_through: bool,
}

/// How many states a [`Action::Machine`] passes through at most.
pub(super) const MACHINE_STEPS: i32 = 9;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// The value is the last operand.
    Store(Place),
    /// A call without a result.
    Call,
    If,
    /// It is taken if the first operand holds.
    Jump(Jump),
    /// The last block is the default.
    Switch(Vec<Case>),
    /// Its operand is a further condition for going on.
    Loop(Loop),
    /// Any graph of blocks, so mostly an irreducible one. Condition `n` picks one of `edges[n]`; the
    /// first is the way in, and each other follows a block. An edge past the last block leads out.
    Machine {
        fuel: Local,
        edges: Vec<[usize; 2]>,
    },
    /// A block and its handler, for a class of `java.lang`.
    Catch(&'static str),
    Finally,
    Synchronized,
}

pub(super) type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Statement {
    pub(super) action: Action,
    pub(super) operands: Vec<Expression>,
    pub(super) blocks: Vec<Block>,
}

impl Statement {
    pub(super) fn new(
        action: Action,
        operands: impl Into<Vec<Expression>>,
        blocks: impl Into<Vec<Block>>,
    ) -> Self {
        Self { action, operands: operands.into(), blocks: blocks.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Linkage {
    Static,
    Virtual,
    /// It is virtual, and `I` declares it too.
    Interface,
    /// The override of `Node.run`.
    Entry,
    Initializer,
}

/// What a method shares with its overrides.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Routine {
    pub(super) name: String,
    pub(super) linkage: Linkage,
    /// Any receiver is the first.
    pub(super) parameters: Vec<Type>,
    pub(super) result: Type,
}

impl Routine {
    /// 1 if it has a receiver, and otherwise 0.
    pub(super) fn receivers(&self) -> usize {
        usize::from(!matches!(self.linkage, Linkage::Static | Linkage::Initializer))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Method {
    pub(super) routine: usize,
    pub(super) class: Class,
    /// The parameters come first.
    pub(super) locals: Vec<Type>,
    pub(super) body: Block,
    pub(super) result: Expression,
}

/// Four classes with a few methods, which print one line when they are run.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// It is in the names of the classes, so that many programs can share a class path.
    pub(super) number: u64,
    /// The superclass of `C`.
    pub(super) above_c: Class,
    pub(super) routines: Vec<Routine>,
    pub(super) methods: Vec<Method>,
}

impl Program {
    /// How many random methods it has.
    pub(super) fn method_count(&self) -> usize {
        self.methods.len()
    }

    pub(super) fn name(&self) -> String {
        format!("R{}", self.number)
    }

    pub(super) fn class_name(&self, class: Class) -> String {
        format!("{}{class:?}", self.name())
    }

    pub(super) fn superclass_name(&self, class: Class) -> String {
        match class {
            Class::I | Class::A => "Node".into(),
            Class::B => self.class_name(Class::A),
            Class::C => self.class_name(self.above_c),
        }
    }

    pub(super) fn methods_of(&self, class: Class) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(move |method| method.class == class)
    }

    /// What `I` declares.
    pub(super) fn interface(&self) -> impl Iterator<Item = &Routine> {
        let routines = self.methods_of(Class::A).map(|method| &self.routines[method.routine]);
        routines.filter(|routine| routine.linkage == Linkage::Interface)
    }
}
