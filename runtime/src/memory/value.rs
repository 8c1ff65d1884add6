//! Java's values in Rust.
//!
//! A *word* is a value as a register holds it: an `int` or a float's bits in the low half, or a
//! compressed reference. Calls pass words, which no safepoint may come between.

use crate::memory::object::compressed;
use crate::memory::prelude::*;

/// A value that is safe across safepoints. Booleans, bytes, chars and shorts are `Int`s.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'scope> {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<Object<'scope>>),
}

impl<'scope> Value<'scope> {
    pub(crate) const NULL: Self = Self::Ref(None);

    /// # Safety
    ///
    /// A word for a reference is one, and no safepoint has come since it was taken.
    pub(crate) unsafe fn from_word(thread: &'scope Mutator, kind: Option<Kind>, word: u64) -> Self {
        match kind {
            None => Self::Void,
            Some(Kind::Int) => Self::Int(word as i32),
            Some(Kind::Long) => Self::Long(word as i64),
            Some(Kind::Float) => Self::Float(f32::from_bits(word as u32)),
            Some(Kind::Double) => Self::Double(f64::from_bits(word)),
            // SAFETY: the caller vouches for it.
            Some(Kind::Ref) => Self::Ref(unsafe { thread.handle_at(word as u32) }),
        }
    }

    pub(crate) fn word(self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Int(value) => value.cast_unsigned().into(),
            Self::Long(value) => value.cast_unsigned(),
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
            Self::Ref(object) => compressed(object).0.into(),
        }
    }

    pub(crate) fn int(self) -> i32 {
        let Self::Int(value) = self else { panic!("{self:?} is no int") };
        value
    }

    pub(crate) fn long(self) -> i64 {
        let Self::Long(value) = self else { panic!("{self:?} is no long") };
        value
    }

    pub(crate) fn object(self) -> Option<Object<'scope>> {
        let Self::Ref(object) = self else { panic!("{self:?} is no reference") };
        object
    }
}

macro_rules! conversions {
    ($($ty:ty: |$value:pat_param| $converted:expr;)*) => {$(
        impl<'scope> From<$ty> for Value<'scope> {
            fn from($value: $ty) -> Self {
                $converted
            }
        }
    )*};
}

conversions! {
    (): |()| Self::Void;
    bool: |value| Self::Int(value.into());
    i8: |value| Self::Int(value.into());
    u16: |value| Self::Int(value.into());
    i16: |value| Self::Int(value.into());
    i32: |value| Self::Int(value);
    i64: |value| Self::Long(value);
    f32: |value| Self::Float(value);
    f64: |value| Self::Double(value);
    Object<'scope>: |object| Self::Ref(Some(object));
    Option<Object<'scope>>: |object| Self::Ref(object);
}
