//! What the interpreter has seen. Any thread may ask at any time, attached or not.
#![allow(dead_code)]

use oatmill_ir::BranchCounts;

use crate::prelude::*;

/// A copy of a warm method's profiling data.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// Each virtual or interface call that has had a receiver, by ascending offset.
    pub(crate) calls: Vec<ObservedCall>,
    /// Each branch that has been reached, by ascending block.
    pub(crate) branches: Vec<BranchCounts>,
}

#[derive(Debug)]
pub(crate) struct ObservedCall {
    pub(crate) offset: u32,
    /// The class that the call names.
    pub(crate) declared: ClassName<'static>,
    /// The most frequent first, or `None` if the call is megamorphic.
    pub(crate) receivers: Option<Vec<Class>>,
}

/// There is nothing for a method that has not become warm.
pub(crate) fn observed(_method: Method) -> Option<Observed> {
    None
}

/// Each method that the interpreter has run, in the order of their first calls.
pub(crate) fn methods_run() -> Vec<Method> {
    Vec::new()
}
