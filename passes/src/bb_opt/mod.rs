//! Removes every instruction, phi and block that is not needed.

mod dead_code;
mod selects;

use oatmill_ir::{Function, Program};

use crate::shared::{self, threading};

/// Jump threading, selects, block merging and dead code.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    shared::gather_constants(function);
    dead_code::remove(function);
    if function.order.len() == 1 {
        return;
    }
    // Threading passes only through empty blocks, so it comes after all that empties them. It comes
    // before selects, which would hide from it the constants that reach a branch.
    let is_rerouted = threading::thread_jumps(function);
    selects::convert_all(function);
    threading::join_chains(function);
    if is_rerouted {
        dead_code::remove(function);
    }
}
