//! `JNIInvokeInterface`, through which C finds the runtime and attaches its own threads.

use std::sync::LazyLock;

use super::arch::VaList;
use super::export::{Pointer, bare};
use super::references::Reference;
use super::{ERROR, OK, is_supported, table};
use crate::prelude::*;
use crate::threads;

const DETACHED: i32 = -2;
const BAD_VERSION: i32 = -3;
const NO_MEMORY: i32 = -4;

/// The `JavaVM *`.
pub(super) fn vm() -> Pointer {
    static VM: LazyLock<Pointer> = LazyLock::new(|| {
        let function = |body: fn(&mut VaList) -> i32| {
            bare(move |args| {
                let _vm = args.pointer();
                body(args) as u64
            })
        };
        let functions = vec![
            0,
            0,
            0,
            // `DestroyJavaVM` is for whoever created the VM, and that was not C.
            function(|_| ERROR),
            function(|args| attach(args, false)),
            function(|_| detach()),
            function(get_env),
            function(|args| attach(args, true)),
        ];
        Pointer::to(functions.leak().as_ptr())
    });
    Pointer::to(&raw const *VM)
}

fn get_env(args: &mut VaList) -> i32 {
    let (out, version) = (args.pointer(), args.next(false) as i32);
    let status = match Thread::current() {
        None => DETACHED,
        Some(_) if !is_supported(version) => BAD_VERSION,
        Some(_) => OK,
    };
    out.write(&[if status == OK { table::env() } else { Pointer(0) }]);
    status
}

fn attach(args: &mut VaList, is_daemon: bool) -> i32 {
    let (out, options) = (args.pointer(), args.pointer());
    if Thread::current().is_none() {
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
            Some(Some(thread)) => thread.is_foreign.set(true),
            Some(None) => return ERROR,
            None => return NO_MEMORY,
        }
    }
    out.write(&[table::env()]);
    OK
}

fn detach() -> i32 {
    let Some(thread) = Thread::current() else { return OK };
    if !thread.top.get().is_null() {
        return ERROR;
    }
    Thread::detach();
    OK
}

/// `JNI_GetCreatedJavaVMs`.
pub(super) fn created_vms(args: &mut VaList) -> u64 {
    let (out, capacity, count) = (args.pointer(), args.next(false) as i32, args.pointer());
    if capacity > 0 {
        out.write(&[vm()]);
    }
    count.write(&[1_i32]);
    OK as u64
}
