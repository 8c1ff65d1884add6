//! Lets a native be written as a plain typed function.
//!
//! After the thread it takes any receiver, then each parameter; a static one gets no class. It may
//! leave out parameters at the end. An `Object` or a `Class` throws for null, and an `Option` does not.

use crate::classes::Builtin;
use crate::classes::exception::non_null;
use crate::library::prelude::*;

#[derive(Debug)]
pub(crate) struct Native {
    pub(crate) class: &'static str,
    /// The name, followed by the descriptor if the name alone is not enough.
    pub(crate) method: &'static str,
    pub(crate) body: Builtin,
}

/// `natives! { "java/lang/Object" { "hashCode" => hash_code, } }` makes a `&[Native]`.
macro_rules! natives {
    ($($class:literal { $($method:expr => $function:expr,)* })*) => {
        &[$($($crate::library::natives::Native {
            class: $class,
            method: $method,
            body: |thread, args| $crate::library::natives::NativeFn::call_with($function, thread, args),
        },)*)*]
    };
}
pub(crate) use natives;

/// A type that a native can take.
pub(crate) trait Param: Sized {
    fn from_word(thread: &Thread, word: u64) -> Result<Self>;
}

macro_rules! params {
    ($($ty:ty: |$thread:pat_param, $word:ident| $value:expr;)*) => {$(
        impl Param for $ty {
            #[inline]
            fn from_word($thread: &Thread, $word: u64) -> Result<Self> {
                Ok($value)
            }
        }
    )*};
}

params! {
    bool: |_, word| word as u8 != 0;
    i8: |_, word| word as i8;
    u16: |_, word| word as u16;
    i16: |_, word| word as i16;
    i32: |_, word| word as i32;
    i64: |_, word| word as i64;
    f32: |_, word| f32::from_bits(word as u32);
    f64: |_, word| f64::from_bits(word);
    // For a native that reaches no safepoint while it uses the reference.
    Address: |_, word| Address(word as u32);
    Option<Object>: |thread, word| thread.handle(Address(word as u32));
    Object: |thread, word| non_null(thread, Param::from_word(thread, word)?)?;
    Option<Class>: |thread, word| thread.handle(Address(word as u32)).map(Class::of_mirror);
    Class: |thread, word| Class::of_mirror(Param::from_word(thread, word)?);
}

/// A function that can be a native's body.
pub(crate) trait NativeFn<Params> {
    /// How many words it takes.
    const ARITY: usize;

    fn call_with(self, thread: &Thread, args: &[u64]) -> Result<u64>;
}

/// A body for a method that has a receiver in some releases only. It takes every parameter.
pub(crate) struct WithoutReceiver<Body>(pub(crate) Body);

impl<Body: NativeFn<Params>, Params> NativeFn<Params> for WithoutReceiver<Body> {
    const ARITY: usize = Body::ARITY;

    fn call_with(self, thread: &Thread, args: &[u64]) -> Result<u64> {
        self.0.call_with(thread, &args[args.len() - Self::ARITY..])
    }
}

macro_rules! arities {
    () => {};
    ($_:ident $($param:ident)*) => {
        impl<Body, R: Into<Value>, $($param: Param),*> NativeFn<($($param,)*)> for Body
        where
            Body: FnOnce(&Thread, $($param),*) -> Result<R>,
        {
            const ARITY: usize = <[&str]>::len(&[$(stringify!($param)),*]);

            #[inline]
            fn call_with(self, thread: &Thread, args: &[u64]) -> Result<u64> {
                let _words = &mut args.iter().copied();
                let result = self(thread, $($param::from_word(thread, _words.next().expect("an argument"))?),*)?;
                Ok(result.into().word())
            }
        }
        arities!($($param)*);
    };
}
arities!(Unused A B C D E F G H I J);
