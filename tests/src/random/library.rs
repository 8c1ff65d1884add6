//! What a program may use: the fields and methods of `support`, and some of the JDK's.

use super::model::Type::{self, Array, Boxed, Byte, Char, Double, Float, Int, Long, Node, Short};
use super::model::{Class, Expression, Op, Place};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holder {
    /// An instance field.
    Node,
    World,
    /// A static field of the program's own.
    Own(Class),
}

#[derive(Debug, PartialEq)]
pub(super) struct Field {
    pub(super) holder: Holder,
    pub(super) name: &'static str,
    pub(super) ty: Type,
}

impl Field {
    /// The operands are the object, or nothing if the field is static.
    pub(super) fn load(&'static self, operands: impl Into<Vec<Expression>>) -> Expression {
        Expression::new(self.ty.loaded(), Op::Load(Place::Field(self)), operands)
    }
}

const fn field(holder: Holder, name: &'static str, ty: Type) -> Field {
    Field { holder, name, ty }
}

pub(super) const INTS: Type = Array(&Int);
/// Where a method that returns no number leaves its checksum.
pub(super) const TRACE: &Field = &field(Holder::World, "trace", Long);
pub(super) const OTHER: &Field = &field(Holder::World, "other", Node);
pub(super) const NEXT: &Field = &field(Holder::Node, "next", Node);

pub(super) const FIELDS: &[&Field] = &[
    &field(Holder::Node, "b", Byte),
    &field(Holder::Node, "c", Char),
    &field(Holder::Node, "s", Short),
    &field(Holder::Node, "i", Int),
    &field(Holder::Node, "j", Int),
    &field(Holder::Node, "l", Long),
    &field(Holder::Node, "f", Float),
    &field(Holder::Node, "d", Double),
    &field(Holder::Node, "volatileShort", Short),
    &field(Holder::Node, "volatileDouble", Double),
    &field(Holder::Node, "ints", INTS),
    NEXT,
    &field(Holder::World, "b", Byte),
    &field(Holder::World, "c", Char),
    &field(Holder::World, "i", Int),
    &field(Holder::World, "l", Long),
    &field(Holder::World, "f", Float),
    &field(Holder::World, "d", Double),
    &field(Holder::World, "volatileInt", Int),
    &field(Holder::World, "node", Node),
    OTHER,
    &field(Holder::World, "bytes", Array(&Byte)),
    &field(Holder::World, "chars", Array(&Char)),
    &field(Holder::World, "shorts", Array(&Short)),
    &field(Holder::World, "ints", INTS),
    &field(Holder::World, "moreInts", INTS),
    &field(Holder::World, "longs", Array(&Long)),
    &field(Holder::World, "floats", Array(&Float)),
    &field(Holder::World, "doubles", Array(&Double)),
    &field(Holder::World, "nodes", Array(&Node)),
    &field(Holder::Own(Class::A), "own", Int),
    // Touching it runs any initialiser of `C`.
    &field(Holder::Own(Class::C), "lazy", Int),
];

/// A static method.
#[derive(Debug, PartialEq)]
pub(super) struct Function {
    pub(super) class: &'static str,
    pub(super) name: &'static str,
    pub(super) parameters: &'static [Type],
    pub(super) result: Type,
}

impl Function {
    pub(super) fn call(&'static self, operands: impl Into<Vec<Expression>>) -> Expression {
        Expression::new(self.result, Op::Library(self), operands)
    }
}

const fn function(
    class: &'static str,
    name: &'static str,
    parameters: &'static [Type],
    result: Type,
) -> Function {
    Function { class, name, parameters, result }
}

const MATH: &str = "java/lang/Math";
const INTEGER: &str = "java/lang/Integer";
const LONG: &str = "java/lang/Long";
const FLOAT: &str = "java/lang/Float";
const DOUBLE: &str = "java/lang/Double";

pub(super) const FLOAT_BITS: &Function = &function(FLOAT, "floatToIntBits", &[Float], Int);
pub(super) const DOUBLE_BITS: &Function = &function(DOUBLE, "doubleToLongBits", &[Double], Long);
pub(super) const BOX: &Function = &function(INTEGER, "valueOf", &[Int], Boxed);
pub(super) const UNBOX: &Function = &function("Library", "unbox", &[Boxed], Int);
pub(super) const MIN: &Function = &function(MATH, "min", &[Int, Int], Int);
pub(super) const MAX: &Function = &function(MATH, "max", &[Int, Int], Int);
pub(super) const CHECK_INDEX: &Function = &function("Library", "checkIndex", &[Int, Int], Int);
/// The length of each new array passes through it, which keeps loops over arrays short.
pub(super) const SMALL: &Function = &function("Library", "small", &[Int], Int);
pub(super) const FILL: &Function = &function("java/util/Arrays", "fill", &[INTS, Int], Type::Void);

/// None shows the bits or the sign of a NaN, which Java leaves open.
pub(super) const FUNCTIONS: &[&Function] = &[
    FLOAT_BITS,
    DOUBLE_BITS,
    MIN,
    MAX,
    &function(MATH, "abs", &[Int], Int),
    &function(MATH, "abs", &[Long], Long),
    &function(MATH, "abs", &[Float], Float),
    &function(MATH, "abs", &[Double], Double),
    &function(MATH, "min", &[Long, Long], Long),
    &function(MATH, "max", &[Long, Long], Long),
    &function(MATH, "min", &[Float, Float], Float),
    &function(MATH, "max", &[Float, Float], Float),
    &function(MATH, "min", &[Double, Double], Double),
    &function(MATH, "max", &[Double, Double], Double),
    &function(MATH, "sqrt", &[Double], Double),
    &function(MATH, "floor", &[Double], Double),
    &function(MATH, "ceil", &[Double], Double),
    &function(MATH, "rint", &[Double], Double),
    &function(MATH, "multiplyHigh", &[Long, Long], Long),
    &function(MATH, "addExact", &[Int, Int], Int),
    &function(MATH, "addExact", &[Long, Long], Long),
    &function(MATH, "subtractExact", &[Int, Int], Int),
    &function(MATH, "subtractExact", &[Long, Long], Long),
    &function(MATH, "multiplyExact", &[Int, Int], Int),
    &function(MATH, "multiplyExact", &[Long, Long], Long),
    &function(MATH, "incrementExact", &[Int], Int),
    &function(MATH, "decrementExact", &[Long], Long),
    &function(MATH, "toIntExact", &[Long], Int),
    &function(MATH, "floorMod", &[Int, Int], Int),
    &function(INTEGER, "bitCount", &[Int], Int),
    &function(INTEGER, "numberOfLeadingZeros", &[Int], Int),
    &function(INTEGER, "numberOfTrailingZeros", &[Int], Int),
    &function(INTEGER, "reverse", &[Int], Int),
    &function(INTEGER, "reverseBytes", &[Int], Int),
    &function(INTEGER, "rotateLeft", &[Int, Int], Int),
    &function(INTEGER, "rotateRight", &[Int, Int], Int),
    &function(INTEGER, "compareUnsigned", &[Int, Int], Int),
    &function(LONG, "bitCount", &[Long], Int),
    &function(LONG, "numberOfLeadingZeros", &[Long], Int),
    &function(LONG, "numberOfTrailingZeros", &[Long], Int),
    &function(LONG, "reverse", &[Long], Long),
    &function(LONG, "reverseBytes", &[Long], Long),
    &function(LONG, "rotateLeft", &[Long, Int], Long),
    &function(LONG, "rotateRight", &[Long, Int], Long),
    &function(LONG, "compare", &[Long, Long], Int),
    &function(FLOAT, "compare", &[Float, Float], Int),
    &function(FLOAT, "intBitsToFloat", &[Int], Float),
    &function(DOUBLE, "compare", &[Double, Double], Int),
    &function(DOUBLE, "longBitsToDouble", &[Long], Double),
    &function("java/util/Arrays", "hashCode", &[INTS], Int),
];

/// What programs throw and catch.
pub(super) const EXCEPTIONS: &[&str] = &[
    "RuntimeException",
    "ArithmeticException",
    "NullPointerException",
    "IndexOutOfBoundsException",
    "ArrayIndexOutOfBoundsException",
    "ClassCastException",
    "IllegalStateException",
];
