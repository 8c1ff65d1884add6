//! Compiled code: mapping it, entering it, serving it and walking its frames (`docs/abi.md`).

use oatmill_model::MethodRef;
use oatmill_model::layout::ThreadRecord;

use crate::prelude::*;
use crate::stack::JavaFrame;

#[derive(Clone, Copy)]
pub(crate) struct Stop;
pub(crate) struct Frame;
#[derive(Debug)]
pub(crate) struct Image;

impl Frame {
    pub(crate) fn describe(&self) -> JavaFrame {
        unimplemented!()
    }
    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        unimplemented!()
    }
}

impl Image {
    /// The code of a module of the JDK, for the loader that defines its classes.
    pub(crate) fn of_module(name: &str, loader: Loader) -> Option<&'static Self> {
        unimplemented!()
    }
    /// The code of the class path, for the one loader that defines exactly its classes.
    pub(crate) fn of_class_path(loader: Loader) -> Option<&'static Self> {
        unimplemented!()
    }
    /// Must be told of each class that is defined with it, before any of the class's code runs.
    pub(crate) fn attach(&self, class: Class) {
        unimplemented!()
    }
    pub(crate) fn entry(&self, method: MethodRef<'_>) -> Option<Address> {
        unimplemented!()
    }
}

/// Makes the stubs and takes the signals of faults.
pub(crate) fn start() -> std::io::Result<()> {
    unimplemented!()
}
/// The entry of a method that may have no compiled code.
pub(crate) fn bridge() -> Address {
    unimplemented!()
}
pub(crate) fn frames(stop: Stop) -> impl Iterator<Item = Frame> {
    [].into_iter()
}
pub(crate) fn call(thread: &Thread, method: Method, entry: Address, args: &[u64]) -> Result<u64> {
    unimplemented!()
}
pub(crate) fn thread_record(lock_id: u32, stack_limit: u64) -> ThreadRecord {
    unimplemented!()
}
