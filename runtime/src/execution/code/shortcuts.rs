//! Short ways to the natives that are called most.
//!
//! A shortcut has no frame, so it can neither throw nor reach a safepoint. Where the native would,
//! the shortcut declines before it has changed anything, and the call goes on to the bridge.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::copy::copy_plainly;
use super::machine;
use super::serve::Entry;
use crate::classes::jdk::lang::{CLONEABLE, REFERENT};
use crate::classes::metadata::known_modifiers;
use crate::execution::EXECUTION;
use crate::execution::method_trace;
use crate::execution::prelude::*;
use crate::ground::state;
use crate::memory::heap;
use crate::threads;

/// It takes five arguments, whether or not the native has so many, and answers -1 to decline.
type Shortcut = unsafe extern "C" fn(u32, u32, u32, u32, u32, &Mutator) -> i64;

/// An argument of a shortcut.
trait Argument {
    /// # Safety
    ///
    /// A reference is one, and no safepoint comes while it is used.
    unsafe fn from_bits(bits: u32) -> Self;
}

impl Argument for u32 {
    unsafe fn from_bits(bits: u32) -> Self {
        bits
    }
}

impl Argument for Ref<'_> {
    unsafe fn from_bits(bits: u32) -> Self {
        // SAFETY: the caller vouches for it.
        unsafe { RawRef::from_bits(bits) }
    }
}

type Ref<'a> = Option<RawRef<'a>>;

macro_rules! shortcuts {
    ($($class:literal $name:literal => |$thread:pat_param, $($arg:ident: $ty:ty),*| $body:expr,)*) => {
        &[$(($class, $name, {
            unsafe extern "C" fn shortcut(
                a: u32, b: u32, c: u32, d: u32, e: u32, thread: &Mutator,
            ) -> i64 {
                #[inline(always)]
                fn body($thread: &Mutator, $($arg: $ty),*) -> Option<u32> {
                    $body
                }
                let [$($arg,)* ..] = [a, b, c, d, e];
                #[allow(unused_unsafe, reason = "a native may have no arguments")]
                // SAFETY: they are the native's arguments, and a `Mutator` has no safepoint.
                unsafe { body(thread, $(Argument::from_bits($arg)),*) }.map_or(-1, i64::from)
            }
            shortcut
        }),)*]
    };
}

pub(super) const SHORTCUTS: &[(&str, &str, Shortcut)] = shortcuts! {
    "java/lang/System" "arraycopy" => |_, source: Ref, from: u32, target: Ref, to: u32, count: u32| {
        copy_plainly((source?, from), (target?, to), count).map(|()| 0)
    },
    "java/lang/System" "identityHashCode" => |thread, object: Ref| identity_hash(thread, object),
    "java/lang/Object" "hashCode" => |thread, this: Ref| identity_hash(thread, this),
    "java/lang/Object" "getClass" => |_, this: Ref| {
        this?.class().raw_mirror(this?.proof()).map(RawRef::bits)
    },
    "java/lang/Object" "clone" => |thread, this: Ref| {
        let is_allowed = this?.class().is_subtype_of(CLONEABLE.loaded()?);
        heap::try_duplicate(thread, this.filter(|_| is_allowed)?).map(RawRef::bits)
    },
    "java/lang/Class" "isInstance" => |_, this: Ref, object: Ref| is_instance(this, object).map(u32::from),
    "java/lang/Class" "isAssignableFrom" => |_, this: Ref, other: Ref| is_assignable(this, other).map(u32::from),
    "java/lang/Class" "getModifiers" => |_, this: Ref| Some(known_modifiers(mirrored(this)?)? as u32),
    "java/lang/Class" "isArray" => |_, this: Ref| Some(mirrored(this)?.element().is_some().into()),
    "java/lang/Class" "isInterface" => |_, this: Ref| Some(mirrored(this)?.is_interface().into()),
    "java/lang/Class" "isPrimitive" => |_, this: Ref| Some(mirrored(this)?.is_primitive().into()),
    "java/lang/reflect/Array" "newArray" => |thread, component: Ref, length: u32| {
        let shape = mirrored(component)?.existing_array()?.shape();
        heap::try_new_array(thread, component?.proof(), shape, length).map(RawRef::bits)
    },
    "java/lang/reflect/Array" "getLength" => |_, array: Ref| {
        array?.class().element().and(array).map(RawRef::length)
    },
    "java/lang/Thread" "currentCarrierThread" => |thread,| Some(thread.object().compressed().0),
    "java/lang/Thread" "setCurrentThread" => |thread, _this: Ref, current: Ref| {
        thread.current().set_raw(current);
        Some(0)
    },
    "java/lang/Thread" "scopedValueCache" => |thread,| Some(thread.scoped_value_cache.compressed().0),
    "java/lang/Thread" "setScopedValueCache" => |thread, cache: Ref| {
        thread.scoped_value_cache.set_raw(cache);
        Some(0)
    },
    "java/lang/Thread" "ensureMaterializedForStackWalk" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiStart" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiEnd" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiMount" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiUnmount" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiHideFrames" => |_,| Some(0),
    "java/lang/VirtualThread" "notifyJvmtiDisableSuspend" => |_,| Some(0),
    "jdk/internal/vm/Continuation" "pin" => |thread,| {
        thread.pins.get().checked_add(1).map(|pins| thread.pins.replace(pins))
    },
    "jdk/internal/vm/Continuation" "unpin" => |thread,| {
        thread.pins.get().checked_sub(1).map(|pins| thread.pins.replace(pins))
    },
    "java/lang/ref/Reference" "refersTo0" => |_, this: Ref, object: Ref| {
        Some((REFERENT.place(this?).reference() == object).into())
    },
};

/// The natives of `StrictMath`. Their C functions ignore the two arguments that JNI adds, and those
/// are not in the registers of floats, so compiled code can call them as they are.
#[rustfmt::skip]
const FUNCTIONS: [&str; 16] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "log", "log10", "log1p", "expm1", "sqrt", "IEEEremainder",
];

state! {
    /// The address of each of those, or zero until it has been called.
    pub(super) function_addresses: [AtomicUsize; FUNCTIONS.len()] =
        [const { AtomicUsize::new(0) }; _],
}

/// A native's short way.
#[derive(Clone, Copy)]
pub(crate) enum ShortWay {
    /// Its index in [`SHORTCUTS`].
    Shortcut(usize),
    /// Its index in [`FUNCTIONS`].
    Function(usize),
}

impl ShortWay {
    /// That of a native method, if it has one.
    pub(crate) fn of(method: Method) -> Option<Self> {
        // A call that took one would be missing from a trace.
        let is_open = method.class().loader() == Loader::boot() && !method_trace::is_exact();
        let is_of = |class: &str| is_open && method.reference().class.0 == class;
        let name = method.reference().name;
        let function = FUNCTIONS.iter().position(|&it| name == it && is_of("java/lang/StrictMath"));
        let shortcut = || SHORTCUTS.iter().position(|&(class, it, _)| name == it && is_of(class));
        function.map(Self::Function).or_else(|| shortcut().map(Self::Shortcut))
    }

    /// Takes it from Rust, unless it declines.
    ///
    /// # Safety
    ///
    /// The words suit the method's type, and no safepoint has come since they were taken.
    #[inline]
    pub(crate) unsafe fn call(self, thread: &Thread, method: Method, args: &[u64]) -> Option<u64> {
        type Function = Option<extern "C" fn(f64, f64) -> f64>;
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        match self {
            Self::Shortcut(index) => {
                let [a, b, c, d, e] = std::array::from_fn(|index| arg(index) as u32);
                // SAFETY: the caller vouches for the arguments.
                unsafe { SHORTCUTS[index].2(a, b, c, d, e, thread) }.try_into().ok()
            }
            // The JDK's works bit by bit, to the same result.
            Self::Function(index) if FUNCTIONS[index] == "sqrt" => {
                Some(f64::from_bits(arg(0)).sqrt().to_bits())
            }
            Self::Function(_) => {
                let address = method.native_address().load(Ordering::Acquire);
                // SAFETY: it is zero, or else a function that may be called so; see `FUNCTIONS`.
                let function = unsafe { std::mem::transmute::<usize, Function>(address) }?;
                Some(function(f64::from_bits(arg(0)), f64::from_bits(arg(1))).to_bits())
            }
        }
    }
}

/// Gives a native method that has just been called the best entry that there is for it.
pub(super) fn choose_entry(method: Method) {
    let entry = match ShortWay::of(method) {
        Some(ShortWay::Shortcut(index)) => machine::shortcut_stub(index),
        Some(ShortWay::Function(index)) => {
            let address = method.native_address().load(Ordering::Acquire);
            EXECUTION.code.shortcuts.function_addresses[index].store(address, Ordering::Release);
            machine::function_stub(index)
        }
        None => machine::stub(Entry::Native),
    };
    method.direct_calls_to(entry);
}

#[inline]
pub(super) fn is_instance(mirror: Ref, object: Ref) -> Option<bool> {
    Some(object.is_some() && object?.class().is_subtype_of(mirrored(mirror)?))
}

#[inline]
pub(super) fn is_assignable(mirror: Ref, other: Ref) -> Option<bool> {
    Some(mirror == other || mirrored(other)?.is_subtype_of(mirrored(mirror)?))
}

#[inline]
fn mirrored(mirror: Ref) -> Option<Class> {
    Class::of_raw_mirror(mirror?)
}

#[inline]
fn identity_hash(thread: &Mutator, object: Ref) -> Option<u32> {
    let hash =
        |thread: &Mutator| thread.handle(object).map(|it| threads::identity_hash(thread, it));
    Some(thread.scope(hash).unwrap_or(0).cast_unsigned())
}
