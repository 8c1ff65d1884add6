//! `JNIInvokeInterface`, through which C finds the runtime and attaches its own threads.

use std::sync::LazyLock;

use jni_sys::{JNI_EDETACHED, JNI_ENOMEM, JNI_ERR, JNI_EVERSION, JNI_OK, JNIInvokeInterface__1_4};

use super::arch::VaList;
use super::export::{Pointer, bare};
use super::interface::interface;
use super::references::Reference;
use super::{is_supported, table};
use crate::library::prelude::*;
use crate::threads;

/// The `JavaVM *`.
pub(super) fn vm() -> Pointer {
    static VM: LazyLock<Pointer> = LazyLock::new(|| {
        let function = |body: fn(&mut VaList) -> i32| {
            bare(move |args| {
                let _vm = args.pointer();
                body(args) as u64
            })
        };
        let functions = interface! { JNIInvokeInterface__1_4, from DestroyJavaVM:
            // That is for whoever created the VM, and that was not C.
            DestroyJavaVM => function(|_| JNI_ERR),
            AttachCurrentThread => function(|args| attach(args, false)),
            AttachCurrentThreadAsDaemon => function(|args| attach(args, true)),
            DetachCurrentThread => function(|_| detach()),
            GetEnv => function(get_env),
        };
        Pointer::to(functions.leak().as_ptr())
    });
    Pointer::to(&raw const *VM)
}

fn get_env(args: &mut VaList) -> i32 {
    let (out, version) = (args.pointer(), args.next(false) as i32);
    let status = match Thread::is_attached() {
        false => JNI_EDETACHED,
        true if !is_supported(version) => JNI_EVERSION,
        true => JNI_OK,
    };
    out.write(&[if status == JNI_OK { table::env() } else { Pointer(0) }]);
    status
}

fn attach(args: &mut VaList, is_daemon: bool) -> i32 {
    let (out, options) = (args.pointer(), args.pointer());
    if !Thread::is_attached() {
        // A `JavaVMAttachArgs`.
        let (name, group) = match options.slice::<Pointer>(if options.is_null() { 0 } else { 3 }) {
            &[version, name, group] if is_supported(version.0 as i32) => {
                (name.text(), Reference(group.0))
            }
            _ => (None, Reference(0)),
        };
        let name = name.map(|name| match Mutf8(name.to_bytes()) {
            modified if modified.is_valid() => {
                String::from_utf16_lossy(&Vec::from_iter(modified.units()))
            }
            _ => name.to_string_lossy().into(),
        });
        let attach = || Thread::attach(name.as_deref(), group.in_place(), is_daemon);
        match threads::with_enough_stack(attach) {
            Some(Some(thread)) => thread.running(|thread| thread.is_foreign.set(true)),
            Some(None) => return JNI_ERR,
            None => return JNI_ENOMEM,
        }
    }
    out.write(&[table::env()]);
    JNI_OK
}

fn detach() -> i32 {
    // SAFETY: it only reads the link, which no other thread writes.
    let Some(thread) = (unsafe { Thread::current() }) else { return JNI_OK };
    if !thread.top.get().is_null() {
        return JNI_ERR;
    }
    // SAFETY: the thread has no frame of the runtime's.
    unsafe { Thread::detach() };
    JNI_OK
}

/// `JNI_GetCreatedJavaVMs`.
pub(super) fn created_vms(args: &mut VaList) -> u64 {
    let (out, capacity, count) = (args.pointer(), args.next(false) as i32, args.pointer());
    if capacity > 0 {
        out.write(&[vm()]);
    }
    count.write(&[1_i32]);
    JNI_OK as u64
}
