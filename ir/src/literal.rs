//! What a running program can tell the passes of its values. Only the JIT has such a program.

use crate::{Class, Constant, Fact, Method, Op};

/// An object that exists already. Two are the same object exactly if they have the same root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KnownObject<'a> {
    /// The address of a word that holds it for as long as the code lives.
    pub root: u32,
    /// Its very class.
    pub class: Class<'a>,
    /// The class that it stands for, if it is a `java.lang.Class` and that can be named.
    pub mirrored: Option<Class<'a>>,
}

/// A value that is the same whenever the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the types explain the variants")]
pub enum Literal<'a> {
    Constant(Constant),
    Object(&'a KnownObject<'a>),
}

impl<'a> Literal<'a> {
    /// The one that an operation yields, if that is all it does.
    pub fn of(op: Op<'a>) -> Option<Self> {
        match op {
            Op::Const(constant) => Some(Self::Constant(constant)),
            Op::Known(object) => Some(Self::Object(object)),
            _ => None,
        }
    }

    /// The operation that yields it.
    pub fn op(self) -> Op<'a> {
        match self {
            Self::Constant(constant) => Op::Const(constant),
            Self::Object(object) => Op::Known(object),
        }
    }
}

/// What a call comes to, given those of its arguments that are literals.
#[derive(Clone, Copy, Debug)]
pub enum Linkage<'a> {
    /// It only returns this, for as long as any fact holds.
    Returns(Literal<'a>, Option<Fact<'a>>),
    /// It only makes an array of this class, whose length is its last argument.
    Allocates(&'a Class<'a>),
    /// It only returns its first argument.
    ReturnsFirst,
    /// It passes its arguments on to this method, with any further one. The class is initialised.
    Appends(&'a Method<'a>, Option<Literal<'a>>),
    /// It passes all but its last argument on to this method. Any receiver may be null.
    DropsLast(&'a Method<'a>),
}

/// How a `CallDynamic` finds its callee, whatever its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// Whether it starts at the last argument, which is not passed on, or else at the first.
    pub takes_last: bool,
    /// Whether the first argument must be tested for null.
    pub has_receiver: bool,
    /// The offsets of the references that lead from there to an `int[]`, which starts with the
    /// callee's record.
    pub offsets: [Option<u32>; 3],
    /// Where the object at that end has the record, if it is no array.
    pub record: Option<u32>,
}
