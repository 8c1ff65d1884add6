//! What an operation carries besides its arguments.

use oatmill_model::{
    CallKind, ClassBinding, ClassName, FieldAccess, FieldBinding, FieldRef, Kind, MethodBinding,
    MethodRef, Record, Storage,
};

/// A constant. Floats are kept as bits, so that equality tells NaNs and zeros apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are Java's")]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
}

impl Constant {
    /// The constant of this kind whose bits are all zero.
    pub fn zero(kind: Kind) -> Self {
        [Self::Int(0), Self::Long(0), Self::Float(0), Self::Double(0), Self::Null][kind as usize]
    }

    /// Its bits, extended by their sign.
    pub fn bits(self) -> i64 {
        match self {
            Self::Int(number) => number.into(),
            Self::Long(number) => number,
            Self::Float(bits) => bits.cast_signed().into(),
            Self::Double(bits) => bits.cast_signed(),
            Self::Null => 0,
        }
    }

    /// Its kind.
    pub fn kind(self) -> Kind {
        match self {
            Self::Int(_) => Kind::Int,
            Self::Long(_) => Kind::Long,
            Self::Float(_) => Kind::Float,
            Self::Double(_) => Kind::Double,
            Self::Null => Kind::Ref,
        }
    }
}

/// Java's arithmetic on two values of the result's kind. A shift count is always an `int`.
///
/// An integer `Div` or `Rem` relies on an earlier `ZeroCheck`, or on a divisor known not to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the bytecodes'")]
pub enum BinaryOp {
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

impl BinaryOp {
    /// Every operation, in the order of its discriminant, which is also DEX's.
    pub const ALL: [Self; 11] = {
        use BinaryOp::*;
        [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr]
    };

    /// The spelling in text IR.
    pub fn name(self) -> &'static str {
        ["add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "ushr"][self as usize]
    }

    /// `Shl`, `Shr` or `Ushr`.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }

    /// `Div` or `Rem`.
    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }
}

/// What a three-way comparison answers for NaN. That of longs is `Less`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bias {
    /// -1.
    Less,
    /// 1.
    Greater,
}

/// What is known of the object that a type test examines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nullness {
    /// The test must allow for null.
    MaybeNull,
    /// It is proven not to be null.
    NonNull,
}

/// What is known of the class that declares a static callee. Other calls are always `Ready`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Readiness {
    /// The call initialises it first.
    Unknown,
    /// It is initialised, or this thread is initialising it.
    Ready,
}

/// Whether the collector must be told of a reference that is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// It must, unless the reference is null.
    Needed,
    /// It is proven to find the reference anyway.
    Needless,
}

/// A class that an instruction names. `Resolve` fills in the binding where it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Class<'a> {
    pub name: ClassName<'a>,
    pub binding: Option<ClassBinding>,
}

impl Class<'_> {
    /// That of a class which is known to be loaded.
    #[inline]
    pub fn record(&self) -> Option<Record> {
        self.binding?.record
    }
}

/// A use of a field. `Resolve` fills in the binding where it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Field<'a> {
    pub reference: FieldRef<'a>,
    pub access: FieldAccess,
    pub binding: Option<FieldBinding<'a>>,
}

impl Field<'_> {
    /// Whether accesses must be kept, and kept in order. An unbound field might be volatile.
    pub fn may_be_volatile(&self) -> bool {
        self.binding.is_none_or(|binding| binding.is_volatile)
    }
}

/// A callee. `Resolve` fills in the binding where it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the types explain the fields")]
pub struct Method<'a> {
    pub reference: MethodRef<'a>,
    pub kind: CallKind,
    /// How a class file tags the reference. DEX has no such tag.
    pub names_interface: Option<bool>,
    pub binding: Option<MethodBinding<'a>>,
}

/// A dispatched call, and the method that it is expected to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guess<'a> {
    /// The call as the bytecode has it.
    pub call: Method<'a>,
    /// The class that declares the expected method.
    pub holder: ClassName<'a>,
}

/// The first elements of a primitive array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayData<'a> {
    /// The size of one, which is all that matters: DEX does not tell `int` from `float` here.
    pub element: Storage,
    /// The elements, each little-endian.
    pub bytes: &'a [u8],
}
