//! Java's values in Rust.
//!
//! A *word* is a value as a register holds it: an `int` or a float's bits in the low half, or a
//! reference's address. Calls pass words, which no safepoint may come between.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16};

use crate::memory::object::address_of;
use crate::memory::prelude::*;

/// A value that is safe across safepoints. Booleans, bytes, chars and shorts are `Int`s.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<Object>),
}

impl Value {
    pub(crate) const NULL: Self = Self::Ref(None);

    pub(crate) fn from_word(thread: &Mutator, kind: Option<Kind>, word: u64) -> Self {
        match kind {
            None => Self::Void,
            Some(Kind::Int) => Self::Int(word as i32),
            Some(Kind::Long) => Self::Long(word as i64),
            Some(Kind::Float) => Self::Float(f32::from_bits(word as u32)),
            Some(Kind::Double) => Self::Double(f64::from_bits(word)),
            Some(Kind::Ref) => Self::Ref(thread.handle(Address(word as u32))),
        }
    }

    pub(crate) fn word(self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Int(value) => value.cast_unsigned().into(),
            Self::Long(value) => value.cast_unsigned(),
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
            Self::Ref(object) => address_of(object).0.into(),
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

    pub(crate) fn object(self) -> Option<Object> {
        let Self::Ref(object) = self else { panic!("{self:?} is no reference") };
        object
    }
}

macro_rules! conversions {
    ($($ty:ty: |$value:pat_param| $converted:expr;)*) => {$(
        impl From<$ty> for Value {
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
    Object: |object| Self::Ref(Some(object));
    Option<Object>: |object| Self::Ref(object);
}

impl Address {
    /// Loads a field or an element as a word.
    #[inline]
    pub(crate) fn load(self, offset: u32, storage: Storage) -> u64 {
        match storage {
            Storage::Boolean => self.get::<u8>(offset).into(),
            Storage::Byte => i32::from(self.get::<i8>(offset)).cast_unsigned().into(),
            Storage::Char => self.get::<u16>(offset).into(),
            Storage::Short => i32::from(self.get::<i16>(offset)).cast_unsigned().into(),
            Storage::Int | Storage::Float | Storage::Ref => self.get::<u32>(offset).into(),
            Storage::Long | Storage::Double => self.get(offset),
        }
    }

    /// Stores a word to a field or an element, with the write barrier.
    #[inline]
    pub(crate) fn store(self, offset: u32, storage: Storage, word: u64) {
        match storage {
            Storage::Boolean | Storage::Byte => self.set(offset, word as u8),
            Storage::Char | Storage::Short => self.set(offset, word as u16),
            Storage::Int | Storage::Float => self.set(offset, word as u32),
            Storage::Long | Storage::Double => self.set(offset, word),
            Storage::Ref => self.set_ref(offset, Self(word as u32)),
        }
    }

    /// Like [`Self::load`], for a volatile field. A plain load and a fence would not do: on aarch64
    /// only an atomic load waits for an earlier volatile store of compiled code.
    #[inline]
    pub(crate) fn load_volatile(self, offset: u32, storage: Storage) -> u64 {
        let byte = || self.byte_atomic(offset).load(SeqCst);
        let short = || self.short_atomic(offset).load(SeqCst);
        match storage {
            Storage::Boolean => byte().into(),
            Storage::Byte => i32::from(byte().cast_signed()).cast_unsigned().into(),
            Storage::Char => short().into(),
            Storage::Short => i32::from(short().cast_signed()).cast_unsigned().into(),
            Storage::Int | Storage::Float | Storage::Ref => self.atomic(offset).load(SeqCst).into(),
            Storage::Long | Storage::Double => self.wide_atomic(offset).load(SeqCst),
        }
    }

    /// Like [`Self::store`], for a volatile field.
    #[inline]
    pub(crate) fn store_volatile(self, offset: u32, storage: Storage, word: u64) {
        match storage {
            Storage::Boolean | Storage::Byte => self.byte_atomic(offset).store(word as u8, SeqCst),
            Storage::Char | Storage::Short => self.short_atomic(offset).store(word as u16, SeqCst),
            Storage::Int | Storage::Float => self.atomic(offset).store(word as u32, SeqCst),
            Storage::Long | Storage::Double => self.wide_atomic(offset).store(word, SeqCst),
            Storage::Ref => {
                self.atomic(offset).store(word as u32, SeqCst);
                self.plus(offset).mark_card();
            }
        }
    }

    #[inline]
    fn byte_atomic(self, offset: u32) -> &'static AtomicU8 {
        // SAFETY: as for `atomic`.
        unsafe { AtomicU8::from_ptr(self.plus(offset).pointer()) }
    }

    #[inline]
    fn short_atomic(self, offset: u32) -> &'static AtomicU16 {
        // SAFETY: as for `atomic`.
        unsafe { AtomicU16::from_ptr(self.plus(offset).pointer()) }
    }
}
