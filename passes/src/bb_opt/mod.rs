//! Removes repeated work, then every instruction, phi and block that is not needed.

mod constants;
mod dead_code;
mod fusion;
mod merging;
mod numbering;
mod selects;
mod suspend_checks;
mod threading;

use oatmill_ir::{Function, Program};

/// Value numbering, repeated checks, compare-and-branch fusion, jump threading, selects, block
/// merging and dead code.
pub fn bb_opt<'a>(function: &mut Function<'a>, resolver: &'a dyn Program) {
    let aliases = constants::gather(function);
    numbering::remove_repeats(function, resolver, aliases);
    suspend_checks::remove_needless(function);
    dead_code::remove(function);
    if function.order.len() == 1 {
        return;
    }
    // Threading passes only through empty blocks, so it comes after all that empties them. It comes
    // before selects, which would hide from it the constants that reach a branch.
    let is_rerouted = threading::thread_jumps(function);
    merging::merge_blocks(function);
    if is_rerouted {
        dead_code::remove(function);
    }
}
