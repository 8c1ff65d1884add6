//! The native methods that a VM must supply, one file to an area of the JDK. They are looked for
//! here first, and only then in the JDK's libraries.

mod array;
mod arraycopy;
mod assertions;
mod class;
mod constant_pool;
mod dalvik;
mod flags;
mod flight_recorder;
mod foreign;
mod heap;
mod instrument;
mod invoke;
mod loader;
mod management;
mod management_diagnostics;
mod management_memory;
mod management_threads;
mod members;
mod module;
mod nesting;
mod perf;
mod process;
mod properties;
mod security;
mod stack_walker;
mod table;
mod threads;
mod throwable;
mod unsafe_access;
mod unsafe_classes;
mod values;
mod vector;
mod virtual_threads;
mod zip;

use std::sync::LazyLock;

pub(crate) use flight_recorder::purge;
use oatmill_model::MethodRef;
use rustc_hash::FxHashMap;
pub(crate) use table::{Native, NativeFn, natives};

use crate::classes::Builtin;
use crate::ground::state;

state! {
    mod flight_recorder, loader, management_threads, perf;
}

/// One area a line, in alphabetical order.
#[rustfmt::skip]
const AREAS: &[&[Native]] = &[
    array::NATIVES,
    arraycopy::NATIVES,
    assertions::NATIVES,
    class::NATIVES,
    constant_pool::NATIVES,
    dalvik::NATIVES,
    flags::NATIVES,
    flight_recorder::NATIVES,
    foreign::NATIVES,
    heap::NATIVES,
    instrument::NATIVES,
    invoke::NATIVES,
    loader::NATIVES,
    management::NATIVES,
    management_diagnostics::NATIVES,
    management_memory::NATIVES,
    management_threads::NATIVES,
    members::NATIVES,
    module::NATIVES,
    nesting::NATIVES,
    perf::NATIVES,
    process::NATIVES,
    properties::NATIVES,
    security::NATIVES,
    stack_walker::NATIVES,
    threads::NATIVES,
    throwable::NATIVES,
    unsafe_access::NATIVES,
    unsafe_classes::NATIVES,
    values::NATIVES,
    vector::NATIVES,
    virtual_threads::NATIVES,
    zip::NATIVES,
];

/// The built-in body of a native method of the JDK, or of our own classes.
pub(crate) fn find(method: MethodRef<'_>) -> Option<Builtin> {
    static BY_CLASS: LazyLock<FxHashMap<&[u8], Vec<&Native>>> =
        LazyLock::new(|| {
            let mut by_class = FxHashMap::<_, Vec<_>>::default();
            AREAS.iter().copied().flatten().for_each(|native| {
                by_class.entry(native.class.as_bytes()).or_default().push(native)
            });
            by_class
        });
    let is_meant = |native: &&&Native| {
        let descriptor = native.method.as_bytes().strip_prefix(method.name.0);
        descriptor
            .is_some_and(|descriptor| descriptor.is_empty() || descriptor == method.ty.text().0)
    };
    BY_CLASS.get(method.class.bytes())?.iter().find(is_meant).map(|native| native.body)
}
