//! The operations that no bytecode has, and that stand for methods of the class library.

use oatmill_model::Kind::{self, Double, Float, Int, Long, Ref};

use crate::Effects;
use crate::op::{GUARDED, LINK, LOAD, PURE, STORE};

/// The kinds of some arguments, and that of the result.
pub type Overload = (&'static [Kind], Option<Kind>);

const FLOATING: &[Overload] = &[(&[Float], Some(Float)), (&[Double], Some(Double))];
const TWO_FLOATING: &[Overload] = &[(&[Float; 2], Some(Float)), (&[Double; 2], Some(Double))];
const THREE_FLOATING: &[Overload] = &[(&[Float; 3], Some(Float)), (&[Double; 3], Some(Double))];
const ROUNDING: &[Overload] = &[(&[Double], Some(Double))];
const INTEGER: &[Overload] = &[(&[Int], Some(Int)), (&[Long], Some(Long))];
const COUNTING: &[Overload] = &[(&[Int], Some(Int)), (&[Long], Some(Int))];
const ROTATING: &[Overload] = &[(&[Int, Int], Some(Int)), (&[Long, Int], Some(Long))];
const SAME_SIZE: &[Overload] = &[
    (&[Int], Some(Float)),
    (&[Float], Some(Int)),
    (&[Long], Some(Double)),
    (&[Double], Some(Long)),
];

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $name:ident = $text:literal, $overloads:expr, $effects:expr;)*) => {
        /// An operation with the meaning of the method of `Math` or `Integer` that it is named
        /// after, unless its comment gives another.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the names are Java's")]
        pub enum Intrinsic { $($(#[$doc])* $name,)* }

        impl Intrinsic {
            /// Every intrinsic, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The spelling in text IR.
            pub fn name(self) -> &'static str {
                [$($text,)*][self as usize]
            }

            /// What it can take and give.
            pub fn overloads(self) -> &'static [Overload] {
                const TABLE: &[&[Overload]] = &[$($overloads,)*];
                TABLE[self as usize]
            }

            pub(crate) fn effects(self) -> Effects {
                const TABLE: &[Effects] = &[$($effects,)*];
                TABLE[self as usize]
            }
        }
    };
}

intrinsics! {
    Sqrt = "sqrt", FLOATING, PURE;
    Abs = "abs", FLOATING, PURE;
    Min = "min", TWO_FLOATING, PURE;
    Max = "max", TWO_FLOATING, PURE;
    CopySign = "copy_sign", TWO_FLOATING, PURE;
    Fma = "fma", THREE_FLOATING, PURE;
    Floor = "floor", ROUNDING, PURE;
    Ceil = "ceil", ROUNDING, PURE;
    Rint = "rint", ROUNDING, PURE;
    MultiplyHigh = "multiply_high", &[(&[Long; 2], Some(Long))], PURE;

    BitCount = "bit_count", COUNTING, PURE;
    LeadingZeros = "leading_zeros", COUNTING, PURE;
    TrailingZeros = "trailing_zeros", COUNTING, PURE;
    Reverse = "reverse", INTEGER, PURE;
    ReverseBytes = "reverse_bytes", INTEGER, PURE;
    RotateLeft = "rotate_left", ROTATING, PURE;
    RotateRight = "rotate_right", ROTATING, PURE;
    /// The same bits as another kind.
    Reinterpret = "reinterpret", SAME_SIZE, PURE;

    /// The `java.lang.Class` of an object that is not null.
    GetClass = "get_class", &[(&[Ref], Some(Ref))], LINK.union(GUARDED);
    /// The address of the class record of an object that is not null.
    ClassRecord = "class_record", &[(&[Ref], Some(Int))], GUARDED;
    /// The running `java.lang.Thread`.
    CurrentThread = "current_thread", &[(&[], Some(Ref))], LOAD;
    /// The [key](oatmill_model::Coordinates) of a `VarHandle`, which is not null, for the call at
    /// this position. It is 0 if the call must really be made.
    VariableKey = "variable_key", &[(&[Ref], Some(Int))], LOAD;

    /// Keeps the object reachable until here.
    KeepAlive = "keep_alive", &[(&[Ref], None)], STORE;
    /// Keeps all accesses on their side of it, but that a later load may pass an earlier store.
    Fence = "fence", &[(&[], None)], LOAD.union(STORE);
    /// Keeps all accesses on their side of it.
    FullFence = "full_fence", &[(&[], None)], LOAD.union(STORE);
}
