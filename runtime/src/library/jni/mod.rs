//! The Java Native Interface, for the JDK's own libraries and for a program's.
//!
//! [`call_native`] goes out to C. C comes back through [`table`], [`invocation`] and [`libjvm`],
//! whose functions are all closures behind one piece of assembly that presents any C call as a
//! `va_list` ([`export`]). Variadic functions therefore need nothing special, and one closure
//! serves a whole family such as `Get*Field`. Loading a library is left to the JDK's `libjava.so`.

mod arch;
mod arrays;
mod bundled;
mod closing;
#[cfg(test)]
mod coverage;
mod elf;
mod export;
mod interface;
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

pub(crate) use self::closing::close_libraries;
use self::references::Reference;
pub(crate) use self::transition::from_c;
use crate::ground::state;
use crate::library::jdk::jni::NEWEST_VERSION;
use crate::library::prelude::*;
use crate::threads;

state! {
    mod bundled, closing, export, libjvm;
}

/// Every `JNI_VERSION_*`.
const VERSIONS: [i32; 11] = [
    0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 0x9_0000, 0xa_0000, 0x13_0000, 0x14_0000,
    0x15_0000, 0x18_0000,
];

fn is_supported(version: i32) -> bool {
    VERSIONS.contains(&version) && version <= *NEWEST_VERSION
}

/// Loads our `libjvm.so` and the JDK's `libjava.so`.
pub(crate) fn start(jdk_home: &Path) -> io::Result<()> {
    libjvm::load(jdk_home).map_err(io::Error::other)
}

/// Links a native method if need be, and calls it. See [`crate::execution::call::call_words`].
///
/// # Safety
///
/// The words suit the method's type, and no safepoint has come since they were taken.
pub(crate) unsafe fn call_native(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    // Every reference gets its handle before the first safepoint.
    // SAFETY: it is given only the references among the arguments, before any safepoint.
    let handle = |word: u64| unsafe { thread.handle_at(word as u32) };
    let receiver = if method.is_static() { None } else { handle(args[0]) };
    let mut call = arch::Call::default();
    call.push(false, table::env().0);
    let own = call.reserve();
    for (kind, &word) in method.arg_kinds().iter().zip(args).skip(receiver.iter().len()) {
        match kind {
            Kind::Ref => call.push(false, Reference::of(handle(word)).0),
            _ => call.push(kind.is_floating(), word),
        }
    }
    let function = link::function(thread, method)?;
    let holder = receiver.map_or_else(|| method.class().mirror(thread), Ok)?;
    // C may delete its reference, and ours must last until the monitor is left.
    call.fill(
        own,
        Reference::of(
            thread.without_safepoint(|thread, proof| thread.handle(Some(holder.raw(proof)))),
        )
        .0,
    );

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

fn run<'t>(
    thread: &'t Thread,
    method: Method,
    function: usize,
    call: &arch::Call,
) -> Result<Value<'t>> {
    let kind = method.result_kind();
    // SAFETY: a native method's function has the method's signature, after the first two parameters.
    let make = || unsafe { call.make(function, kind.is_some_and(Kind::is_floating)) };
    let is_of_jdk = method.class().loader() == Loader::boot();
    let code = || if is_of_jdk { make() } else { closing::unless_closed(thread.peer(), make) };
    let read = |bits| match (objects::pending_exception(thread), kind) {
        (Some(_), _) => Err(Thrown),
        (None, Some(Kind::Ref)) => Ok(Reference(bits).compressed().0.into()),
        (None, Some(Kind::Int)) => {
            let ty = method.reference().ty.result().expect("it has a result");
            Ok(members::value_from_c(thread, ty.storage(), bits).word())
        }
        (None, _) => Ok(bits),
    };
    // SAFETY: `read` has taken the word after the last safepoint.
    transition::to_c(thread, code, read).map(|word| unsafe { Value::from_word(thread, kind, word) })
}
