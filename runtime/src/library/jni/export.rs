//! Lets a function that C calls be written as a plain typed closure.
//!
//! An `Object`, a `Class` or a `&CStr` throws for null, and an `Option` does not. A function that
//! throws returns zero.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::arch::VaList;
use super::references::Reference;
use super::{arch, references, transition};
use crate::classes::exception::non_null;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::memory::Plain;
use crate::threads;

type Body = Box<dyn Fn(&mut VaList) -> u64 + Send + Sync>;

state! {
    bodies: [OnceLock<Body>; arch::ENTRY_COUNT] = [const { OnceLock::new() }; arch::ENTRY_COUNT],
    count: AtomicUsize = AtomicUsize::new(0),
}

pub(super) extern "C" fn dispatch(index: u32, args: &mut VaList) -> u64 {
    let body = LIBRARY.jni.export.bodies[index as usize]
        .get()
        .expect("C knows only the entries that have a body");
    threads::with_standard_floats(|| threads::on_java_stack(|| body(args)))
}

/// The address of a new C function that touches no object, so that any thread may call it.
pub(super) fn bare(body: impl Fn(&mut VaList) -> u64 + Send + Sync + 'static) -> usize {
    let index = LIBRARY.jni.export.count.fetch_add(1, Ordering::Relaxed);
    LIBRARY.jni.export.bodies[index].get_or_init(|| Box::new(body));
    arch::entry(index)
}

/// The address of a new C function for attached threads.
pub(super) fn attached<Params>(function: impl Function<Params>) -> usize {
    bare(move |args| enter(&|thread, args| function.call_with(thread, args), args))
}

/// Like [`attached`], with a `JNIEnv *` before the parameters.
pub(super) fn with_env<Params>(function: impl Function<Params>) -> usize {
    bare(move |args| {
        args.next(false);
        enter(&|thread, args| function.call_with(thread, args), args)
    })
}

/// Of the handles that `body` makes, only its result's becomes a local reference.
fn enter(
    body: &dyn Fn(&'static Thread, &mut VaList) -> Result<Value<'static>>,
    args: &mut VaList,
) -> u64 {
    transition::from_c(|thread| {
        let mark = thread.handle_mark();
        let result = body(thread, args).unwrap_or(Value::Void);
        let word = result.word();
        // SAFETY: no body keeps a handle, and no safepoint comes before the result has a new one.
        unsafe {
            thread.release_handles(mark);
            match result {
                Value::Ref(_) => references::new_local(thread, RawRef::from_bits(word as u32)).0,
                _ => word,
            }
        }
    })
}

/// C's pointer. JNI makes its validity the caller's duty, and so each access here is taken on trust.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Pointer(pub(super) u64);

// SAFETY: it is a number.
unsafe impl Plain for Pointer {}

impl Pointer {
    pub(super) fn to<T>(target: *const T) -> Self {
        Self(target.expose_provenance() as u64)
    }

    pub(super) fn raw<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    pub(super) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(super) fn slice<'a, T: Plain>(self, count: usize) -> &'a [T] {
        // SAFETY: see the type's comment.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.raw(), count) } }
    }

    pub(super) fn text<'a>(self) -> Option<&'a CStr> {
        // SAFETY: see the type's comment.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.raw::<c_char>()) })
    }

    /// Stores values here, unless it is null, which is how C declines an optional result.
    pub(super) fn write<T: Plain>(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: see the type's comment.
            unsafe { self.raw::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) }
        }
    }

    /// The same, for values that come one by one.
    pub(super) fn write_each<T: Plain>(self, values: impl Iterator<Item = T>) {
        if !self.is_null() {
            // SAFETY: see the type's comment.
            values
                .enumerate()
                .for_each(|(at, value)| unsafe { self.raw::<T>().add(at).write_unaligned(value) });
        }
    }

    /// Memory that C holds until [`Self::free`].
    pub(super) fn allocate(thread: &Thread, size: usize) -> Result<Self> {
        // SAFETY: any size may be asked for.
        let block = Self::to(unsafe { libc::malloc(size.max(1)) });
        if block.is_null() { Err(Exception::OUT_OF_MEMORY.throw_bare(thread)) } else { Ok(block) }
    }

    pub(super) fn free(self) {
        // SAFETY: see the type's comment.
        unsafe { libc::free(self.raw()) }
    }
}

impl VaList {
    pub(super) fn pointer(&mut self) -> Pointer {
        Pointer(self.next(false))
    }
}

impl From<Pointer> for Value<'_> {
    fn from(pointer: Pointer) -> Self {
        Self::Long(pointer.0.cast_signed())
    }
}

/// A type that such a function can take.
pub(super) trait Param: Sized {
    fn take(thread: &'static Thread, args: &mut VaList) -> Result<Self>;
}

macro_rules! params {
    ($($ty:ty: |$thread:pat_param, $args:ident| $value:expr;)*) => {$(
        impl Param for $ty {
            fn take($thread: &'static Thread, $args: &mut VaList) -> Result<Self> {
                Ok($value)
            }
        }
    )*};
}

params! {
    bool: |_, args| args.next(false) as u8 != 0;
    i32: |_, args| args.next(false) as i32;
    i64: |_, args| args.next(false) as i64;
    Pointer: |_, args| args.pointer();
    Option<&CStr>: |_, args| args.pointer().text();
    &CStr: |thread, args| args.pointer().text().ok_or_else(|| Exception::NULL_POINTER.throw_bare(thread))?;
    Reference: |_, args| Reference(args.next(false));
    Option<Object<'static>>: |thread, args| Reference(args.next(false)).get(thread);
    Object<'static>: |thread, args| non_null(thread, Param::take(thread, args)?)?;
    Class: |thread, args| Class::of_mirror(Param::take(thread, args)?);
    Method: |_, args| super::members::method_of_id(args.next(false));
    Field: |_, args| super::members::field_of_id(args.next(false));
    // All the remaining arguments.
    VaList: |_, args| args.clone();
}

/// A function that C can be given. It may leave out parameters at the end.
///
/// It is boxed once for all calls, so its handles are `'static` in name. They end with the call, and
/// being `Sync` it has nowhere to keep one.
pub(super) trait Function<Params>: Send + Sync + 'static {
    fn call_with(&self, thread: &'static Thread, args: &mut VaList) -> Result<Value<'static>>;
}

macro_rules! arities {
    () => {};
    ($_:ident $($param:ident)*) => {
        impl<Body, R: Into<Value<'static>>, $($param: Param),*> Function<($($param,)*)> for Body
        where
            Body: Fn(&'static Thread, $($param),*) -> Result<R> + Send + Sync + 'static,
        {
            fn call_with(&self, thread: &'static Thread, _args: &mut VaList) -> Result<Value<'static>> {
                self(thread, $($param::take(thread, _args)?),*).map(Into::into)
            }
        }
        arities!($($param)*);
    };
}
arities!(Unused A B C D E);
