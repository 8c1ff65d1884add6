//! A method's bytecode as IR.

use oatmill_frontends::Rejection;
use oatmill_ir::{Arena, Block, Function, Instruction, Terminator};

use crate::execution::method_trace;
use crate::execution::prelude::*;

/// The interpreter and the JIT both start from this, and so agree on its blocks and values.
pub(crate) fn build(arena: &Arena, method: Method) -> Result<Function<'_>, Rejection> {
    let declared = method.declared();
    let mut function = oatmill_frontends::build(arena, declared.class(), declared)?;
    method_trace::instrument(&mut function, method);
    Ok(function)
}

/// Carries a state along one path to each block that `start` leads to, and yields it wherever a path
/// leaves the method. That is enough for monitors: compilers nest them, so all paths to a block agree.
///
/// `start` is a block, and how many of its instructions are over.
pub(crate) fn follow_paths<'a, S: Clone>(
    function: &Function<'a>,
    start: (Block, usize),
    state: S,
    mut step: impl FnMut(&mut S, &Instruction<'a>),
) -> impl Iterator<Item = S> {
    let mut is_seen = function.per_block(false);
    let mut pending = vec![(start, state)];
    std::iter::from_fn(move || {
        while let Some(((block, done), mut state)) = pending.pop() {
            // An instruction that throws has no effect.
            let mut on_throw = state.clone();
            for instruction in function.instructions(block).skip(done) {
                on_throw.clone_from(&state);
                step(&mut state, instruction);
            }
            let end = &function[block].terminator;
            if matches!(end, Terminator::Return(_) | Terminator::Throw { .. }) {
                return Some(state);
            }
            for next in end.successors().filter(|&it| !std::mem::replace(&mut is_seen[it], true)) {
                let state = if end.handler() == Some(next) { &on_throw } else { &state };
                pending.push(((next, 0), state.clone()));
            }
        }
        None
    })
}
