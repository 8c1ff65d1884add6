//! Calls from C. Each stub has a root for the method handle that it calls.

use std::sync::{LazyLock, Mutex};

use oatmill_compiler::jit::foreign::{Shape, Upcall};
use rustc_hash::FxHashMap;

use super::{install, shape, throw_no_room};
use crate::execution::call::call_words;
use crate::execution::stack::Activation;
use crate::ground::console::give_up;
use crate::ground::state;
use crate::library::jdk::foreign::{HANDLE_TYPE, UPCALL_ARGS, UPCALL_RESULTS};
use crate::library::prelude::*;
use crate::library::{LIBRARY, invoke, jni};
use crate::threads;

state! {
    stubs: LazyLock<Mutex<Stubs>> = LazyLock::new(Mutex::default),
}

#[derive(Default)]
struct Stubs {
    /// By their addresses.
    in_use: FxHashMap<u32, (Shape, Global)>,
    spare: FxHashMap<Shape, Vec<(u32, Global)>>,
}

/// Detaches a thread of C's as it ends, if an upcall has attached it.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: a thread that ends has no frames.
        threads::on_java_stack(|| unsafe { Thread::detach() });
    }
}

thread_local! {
    static ATTACHMENT: Attachment = const { Attachment };
}

/// The address of a C function that calls `handle`. `registers` is the JDK's `CallRegs`.
pub(crate) fn make_upcall(thread: &Thread, handle: Object, registers: Object) -> Result<u32> {
    let [ty, args, results] =
        [(&HANDLE_TYPE, handle), (&UPCALL_ARGS, registers), (&UPCALL_RESULTS, registers)]
            .map(|(field, object)| field.get(thread, object).object().expect("it is never null"));
    let shape = shape::read(thread, ty, args, results);
    let mut stubs = LIBRARY.foreign.upcalls.stubs.lock().unwrap();
    let make = || {
        let root = Global::new(None);
        let dispatch = (dispatch as *const ()).expose_provenance();
        let call = Upcall { shape: &shape, dispatch, context: root.word().0.into() };
        let entry =
            install(|target, _| (call.compile(target).expect("Cranelift takes any shape"), 0));
        Some((entry?.bits(), root))
    };
    let Some((address, root)) = stubs.spare.get_mut(&shape).and_then(Vec::pop).or_else(make) else {
        drop(stubs);
        return Err(throw_no_room(thread, "upcall"));
    };
    root.set(Some(handle));
    stubs.in_use.insert(address, (shape, root));
    Ok(address)
}

/// Says whether a stub was in use at this address.
pub(crate) fn free_upcall(address: i64) -> bool {
    let Stubs { in_use, spare } = &mut *LIBRARY.foreign.upcalls.stubs.lock().unwrap();
    let found = u32::try_from(address).ok().and_then(|address| in_use.remove_entry(&address));
    let Some((address, (shape, root))) = found else { return false };
    root.set(None);
    spare.entry(shape).or_default().push((address, root));
    true
}

/// # Safety
///
/// `root` is a stub's, which has put the arguments after the first of `words`.
unsafe extern "C" fn dispatch(root: Address, words: *mut u64) -> u64 {
    if !Thread::is_attached() {
        attach();
    }
    let call = |thread: &Thread| {
        // SAFETY: the root holds the handle, whose invoker takes that and the stub's arguments.
        unsafe {
            let Some(handle) = RawRef::from_bits(root.read(0)) else {
                give_up("C has called an upcall stub whose arena is closed")
            };
            let invoker = invoke::invoker_of(handle);
            words.write(handle.bits().into());
            let args = std::slice::from_raw_parts(words, invoker.arg_kinds().len());
            thread.within(Activation::Runtime, || call_words(thread, invoker, args))
        }
        // The JDK ends the process for any other.
        .unwrap_or_else(|thrown| {
            let headline = Exception::headline(thread, thread.catch(thrown));
            give_up(format_args!("an upcall cannot throw {headline}"))
        })
    };
    threads::with_standard_floats(|| threads::on_java_stack(|| jni::from_c(|it| it.scope(call))))
}

#[cold]
fn attach() {
    let Some(Some(thread)) = threads::with_enough_stack(|| Thread::attach(None, None, true)) else {
        give_up("a thread cannot be attached for an upcall")
    };
    thread.running(|thread| thread.is_foreign.set(true));
    // A thread that is already ending stays attached, as a daemon.
    _ = ATTACHMENT.try_with(|_| ());
}
