//! Keeps the fields of an object in values, where nothing else can get hold of it.
//!
//! Each field becomes a register: the allocation zeroes it, and loads and stores are moves. Then SSA
//! is restored, which gives the field its phis. A frame state describes the object, so that the runtime
//! can make it after all.

mod allocations;
mod escapes;
mod locks;
mod rewriting;
mod states;

use oatmill_ir::{Function, Program};

use self::escapes::Objects;
use crate::ssa_transform::restore_ssa;

/// An object that only another held is free once that one is gone. This is how deep that may go.
const MAX_ROUNDS: usize = 3;
const MAX_SPECULATIVE_ROUNDS: usize = 8;

/// Replaces the objects and short arrays that do not escape by the values of their fields.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    for _ in 0..if program.is_speculative() { MAX_SPECULATIVE_ROUNDS } else { MAX_ROUNDS } {
        let Some(objects) = Objects::find(function) else { return };
        rewriting::dissolve(function, &objects);
        function.sweep();
        restore_ssa(function);
        crate::constant_prop::run(function, program);
    }
}
