//! The Java Native Interface, for the JDK's own libraries and for a program's.
//!
//! [`call_native`] goes out to C. C comes back through [`table`], [`invocation`] and [`libjvm`],
//! whose functions are all closures behind one piece of assembly that presents any C call as a
//! `va_list` ([`export`]). Variadic functions therefore need nothing special, and one closure
//! serves a whole family such as `Get*Field`. Loading a library is left to the JDK's `libjava.so`.

#[path = "x86_64.rs"]
mod arch;
mod arrays;
mod elf;
mod export;
mod invocation;
mod libjvm;
mod link;
mod members;
mod objects;
mod references;
mod table;
mod text;
mod transition;

use std::io;
use std::path::Path;

use oatmill_classpath::AccessFlags;

use self::references::Reference;
pub(crate) use self::references::forget_locals;
use crate::prelude::*;
use crate::threads;

const OK: i32 = 0;
const ERROR: i32 = -1;
/// `JNI_VERSION_10`.
const VERSION: i32 = 0xa_0000;

fn is_supported(version: i32) -> bool {
    [0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 0x9_0000, VERSION].contains(&version)
}

/// Loads our `libjvm.so` and the JDK's `libjava.so`.
pub(crate) fn start(jdk_home: &Path) -> io::Result<()> {
    libjvm::load(jdk_home).map_err(io::Error::other)
}

/// Links a native method if need be, and calls it. See [`crate::call::call_words`].
pub(crate) fn call_native(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    let values = method.arg_kinds().iter().zip(args);
    let values: Vec<_> =
        values.map(|(&kind, &word)| Value::from_word(thread, Some(kind), word)).collect();
    let function = link::function(thread, method)?;
    let (holder, params) = match method.is_static() {
        true => (method.class().mirror(thread)?, &values[..]),
        false => (values[0].object().expect("the receiver is not null"), &values[1..]),
    };

    let mut call = arch::Call::default();
    call.push(false, table::env().0);
    // C may delete its reference, and ours must last until the monitor is left.
    call.push(false, Reference::of(thread.handle(holder.address())).0);
    for &param in params {
        match param {
            Value::Ref(object) => call.push(false, Reference::of(object).0),
            _ => call.push(matches!(param, Value::Float(_) | Value::Double(_)), param.word()),
        }
    }

    let is_synchronized = method.declared().flags().contains(AccessFlags::SYNCHRONIZED);
    if is_synchronized {
        threads::monitor_enter(thread, holder);
    }
    let result = run(thread, method, function, &call);
    if is_synchronized {
        threads::monitor_exit(thread, holder)?;
    }
    result.map(Value::word)
}

fn run(thread: &Thread, method: Method, function: usize, call: &arch::Call) -> Result<Value> {
    let kind = method.result_kind();
    // SAFETY: a native method's function has the method's signature, after the first two parameters.
    let code = || unsafe { call.make(function, kind.is_some_and(Kind::is_floating)) };
    let read = |bits| match (objects::pending_exception(thread), method.reference().ty.result()) {
        (Some(_), _) => Err(Thrown),
        (None, result) => {
            Ok(result.map_or(0, |ty| members::value_from_c(thread, ty.storage(), bits).word()))
        }
    };
    transition::to_c(thread, code, read).map(|word| Value::from_word(thread, kind, word))
}
