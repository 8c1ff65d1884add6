//! Lets a native be written as a plain typed function.
//!
//! After the thread it takes any receiver, then each parameter; a static one gets no class. It may
//! leave out parameters at the end. An `Object` or a `Class` throws for null, and an `Option` does not.
//! A closure that returns a handle names the call's lifetime, as in `|thread: &'t Thread|`.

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
            body: {
                #[allow(clippy::needless_lifetimes, reason = "a closure may name it")]
                unsafe fn body<'t>(thread: &'t Thread, args: &[u64]) -> Result<u64> {
                    let function = $function;
                    // SAFETY: a native takes the parameters that its method has.
                    unsafe { $crate::library::natives::NativeFn::call_with(function, thread, args) }
                }
                body
            },
        },)*)*]
    };
}
pub(crate) use natives;

/// A parameter that a native has no use for.
#[derive(Clone, Copy)]
pub(crate) struct Unused;

/// A type that a native can take.
pub(crate) trait Param<'t>: Sized {
    /// # Safety
    ///
    /// A word for a reference is one, and no safepoint has come since it was taken.
    unsafe fn from_word(thread: &'t Thread, word: u64) -> Result<Self>;
}

macro_rules! params {
    ($($ty:ty: |$thread:pat_param, $word:ident| $value:expr;)*) => {$(
        impl<'t> Param<'t> for $ty {
            #[inline]
            unsafe fn from_word($thread: &'t Thread, $word: u64) -> Result<Self> {
                #[allow(unused_unsafe, reason = "numbers need none")]
                // SAFETY: the caller vouches for the word.
                Ok(unsafe { $value })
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
    Unused: |_, _word| Unused;
    CompressedRef: |_, word| CompressedRef(word as u32);
    Option<Object<'t>>: |thread, word| thread.handle_at(word as u32);
    Object<'t>: |thread, word| non_null(thread, Param::from_word(thread, word)?)?;
    Option<Class>: |thread, word| thread.handle_at(word as u32).map(Class::of_mirror);
    Class: |thread, word| Class::of_mirror(Param::from_word(thread, word)?);
}

/// A function that can be a native's body.
pub(crate) trait NativeFn<'t, Params> {
    /// How many words it takes.
    const ARITY: usize;

    /// # Safety
    ///
    /// As for [`Param::from_word`], for each word.
    unsafe fn call_with(self, thread: &'t Thread, args: &[u64]) -> Result<u64>;
}

/// A body for a method that has a receiver in some releases only. It takes every parameter.
pub(crate) struct WithoutReceiver<Body>(pub(crate) Body);

impl<'t, Body: NativeFn<'t, Params>, Params> NativeFn<'t, Params> for WithoutReceiver<Body> {
    const ARITY: usize = Body::ARITY;

    unsafe fn call_with(self, thread: &'t Thread, args: &[u64]) -> Result<u64> {
        // SAFETY: it has the same contract.
        unsafe { self.0.call_with(thread, &args[args.len() - Self::ARITY..]) }
    }
}

macro_rules! arities {
    () => {};
    ($_:ident $($param:ident)*) => {
        impl<'t, Body, R: Into<Value<'t>>, $($param: Param<'t>),*> NativeFn<'t, ($($param,)*)> for Body
        where
            Body: FnOnce(&'t Thread, $($param),*) -> Result<R>,
        {
            const ARITY: usize = <[&str]>::len(&[$(stringify!($param)),*]);

            #[inline]
            unsafe fn call_with(self, thread: &'t Thread, args: &[u64]) -> Result<u64> {
                let _words = &mut args.iter().copied();
                // SAFETY: taking a parameter is no safepoint unless it throws.
                let result = self(thread, $(unsafe {
                    $param::from_word(thread, _words.next().expect("an argument"))?
                }),*)?;
                Ok(result.into().word())
            }
        }
        arities!($($param)*);
    };
}
arities!(Unused A B C D E F G H I J);
