//! The calls whose code Cranelift is spared, on x86-64.
//!
//! Its time goes into values and blocks. But an argument that is a constant or lies in a root needs
//! no register until the call, dispatch can use those that the call changes anyway, and a slow path
//! that changes none needs no block. So Cranelift is given a plain call or a conditional trap, and the
//! peephole pass writes the rest.

use cranelift_codegen::ir::{SourceLoc, StackSlot};
use oatmill_ir::Constant;
use oatmill_oat::RelocationTarget;

use crate::abi::{Argument, Dispatch};

/// A value that code can find without a register to hold it.
#[derive(Clone, Copy)]
pub(crate) enum Lasting {
    Constant(Constant),
    Root(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct LateCall<'a> {
    pub(crate) callee: LateCallee<'a>,
    /// How many arguments that are no floats come from Cranelift.
    pub(crate) passed: usize,
    /// Those that follow, each in a register. None is a float.
    pub(crate) args: &'a [Argument<'a, Lasting>],
}

#[derive(Clone, Copy)]
pub(crate) enum LateCallee<'a> {
    Named(RelocationTarget<'a>),
    /// With the location of any null check that the load of the receiver's class stands in for.
    Dispatched(Dispatch<'a>, Option<SourceLoc>),
}

/// What one of Cranelift's external names stands for.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Symbol(RelocationTarget<'a>),
    Late(&'a LateCall<'a>),
}

/// What it takes to complete one function's code.
#[derive(Clone, Copy, Default)]
pub(crate) struct Deferred<'a> {
    /// By index. A `Literal` counts through the function's literals.
    pub(crate) names: &'a [Name<'a>],
    /// The call that each conditional trap stands for, by ascending location.
    pub(crate) launchpads: &'a [(SourceLoc, LateCall<'a>)],
    pub(crate) root_area: Option<StackSlot>,
}

impl<'a> Deferred<'a> {
    pub(crate) fn launchpad(self, location: SourceLoc) -> &'a LateCall<'a> {
        let index = self.launchpads.binary_search_by_key(&location.bits(), |it| it.0.bits());
        &self.launchpads[index.expect("the lowering has noted it")].1
    }
}
