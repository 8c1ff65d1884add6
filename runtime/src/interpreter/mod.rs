//! Runs methods that have no compiled code.

use crate::prelude::*;
use crate::stack::JavaFrame;

/// A method's bytecode in the form that is run.
#[derive(Debug)]
pub(crate) struct Program;

pub(crate) struct Frame;

impl Frame {
    pub(crate) fn describe(&self) -> JavaFrame {
        unimplemented!()
    }

    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        unimplemented!()
    }
}

/// See [`crate::call::call_words`].
pub(crate) fn run(thread: &Thread, method: Method, args: &[u64]) -> Result<u64> {
    unimplemented!()
}
