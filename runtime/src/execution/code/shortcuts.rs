//! Short ways to the natives that are called most.
//!
//! A shortcut has no frame, so it can neither throw nor reach a safepoint. Where the native would,
//! the shortcut declines before it has changed anything, and the call goes on to the bridge.

use std::mem::offset_of;
use std::sync::atomic::{AtomicUsize, Ordering};

use oatmill_model::layout::{ClassRecord, MethodRecord};

use super::copy::copy_plainly;
use super::machine;
use super::serve::Entry;
use crate::classes::jdk::lang::{CLONEABLE, REFERENT};
use crate::classes::jdk::loading::CLASS_RECORD;
use crate::execution::method_trace;
use crate::execution::prelude::*;
use crate::memory::heap;
use crate::threads;

/// It takes five arguments, whether or not the native has so many, and answers -1 to decline.
type Shortcut = extern "C" fn(Address, Address, Address, Address, Address, &Thread) -> i64;

macro_rules! shortcuts {
    ($($class:literal $name:literal => |$thread:pat_param, $args:pat_param| $body:expr,)*) => {
        &[$(($class, $name, {
            extern "C" fn shortcut(
                a: Address, b: Address, c: Address, d: Address, e: Address, thread: &Thread,
            ) -> i64 {
                #[inline(always)]
                fn body($thread: &Thread, $args: [Address; 5]) -> Option<u32> {
                    $body
                }
                body(thread, [a, b, c, d, e]).map_or(-1, i64::from)
            }
            shortcut
        }),)*]
    };
}

pub(super) const SHORTCUTS: &[(&str, &str, Shortcut)] = shortcuts! {
    "java/lang/System" "arraycopy" => |_, [source, from, target, to, count]| {
        copy_plainly((source, from.0), (target, to.0), count.0).map(|()| 0)
    },
    "java/lang/System" "identityHashCode" => |thread, [object, ..]| identity_hash(thread, object),
    "java/lang/Object" "hashCode" => |thread, [this, ..]| identity_hash(thread, this),
    "java/lang/Object" "getClass" => |_, [this, ..]| {
        let mirror = this.class().record().get(offset_of!(ClassRecord, mirror) as u32);
        present(mirror).map(|mirror| mirror.0)
    },
    "java/lang/Object" "clone" => |thread, [this, ..]| {
        let is_allowed = this.class().is_subtype_of(CLONEABLE.loaded()?);
        Some(heap::try_duplicate(thread, is_allowed.then_some(this)?)?.0)
    },
    "java/lang/Class" "isInstance" => |_, [this, object, ..]| {
        Some((!object.is_null() && object.class().is_subtype_of(mirrored(this)?)).into())
    },
    "java/lang/Class" "isAssignableFrom" => |_, [this, other, ..]| {
        Some(mirrored(other)?.is_subtype_of(mirrored(this)?).into())
    },
    "java/lang/Class" "isArray" => |_, [this, ..]| Some(mirrored(this)?.element().is_some().into()),
    "java/lang/Class" "isInterface" => |_, [this, ..]| Some(mirrored(this)?.is_interface().into()),
    "java/lang/Class" "isPrimitive" => |_, [this, ..]| Some(mirrored(this)?.is_primitive().into()),
    "java/lang/reflect/Array" "newArray" => |thread, [component, length, ..]| {
        Some(heap::try_new_array(thread, mirrored(component)?.existing_array()?.shape(), length.0)?.0)
    },
    "java/lang/reflect/Array" "getLength" => |_, [array, ..]| {
        present(array)?.class().element().map(|_| array.length())
    },
    "java/lang/ref/Reference" "refersTo0" => |_, [this, object, ..]| {
        Some((this.get::<Address>(REFERENT.offset()) == object).into())
    },
};

/// The natives of `StrictMath`. Their C functions ignore the two arguments that JNI adds, and those
/// are not in the registers of floats, so compiled code can call them as they are.
#[rustfmt::skip]
const FUNCTIONS: [&str; 16] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "log", "log10", "log1p", "expm1", "sqrt", "IEEEremainder",
];

/// The address of each of those, or zero until it has been called.
pub(super) static FUNCTION_ADDRESSES: [AtomicUsize; FUNCTIONS.len()] =
    [const { AtomicUsize::new(0) }; _];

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
    #[inline]
    pub(crate) fn call(self, thread: &Thread, method: Method, args: &[u64]) -> Option<u64> {
        type Function = Option<extern "C" fn(f64, f64) -> f64>;
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        match self {
            Self::Shortcut(index) => {
                let [a, b, c, d, e] = std::array::from_fn(|index| Address(arg(index) as u32));
                SHORTCUTS[index].2(a, b, c, d, e, thread).try_into().ok()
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
            FUNCTION_ADDRESSES[index].store(address, Ordering::Release);
            machine::function_stub(index)
        }
        None => machine::stub(Entry::Native),
    };
    method.record().set(offset_of!(MethodRecord, entry) as u32, entry);
}

#[inline]
fn present(object: Address) -> Option<Address> {
    (!object.is_null()).then_some(object)
}

#[inline]
fn mirrored(mirror: Address) -> Option<Class> {
    Some(Class::of_record(present(mirror)?.get(CLASS_RECORD.offset())))
}

#[inline]
fn identity_hash(thread: &Thread, object: Address) -> Option<u32> {
    let hash = |object| threads::identity_hash(thread, object).cast_unsigned();
    Some(thread.scope(|| thread.handle(object).map_or(0, hash)))
}
