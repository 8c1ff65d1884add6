//! Works out the kinds in which each output is read, through moves and merges.
//!
//! This is liveness of the IR's registers. It lets a constant be made in just the kinds that are
//! wanted, and a move of a dead or conflicting register vanish.

use oatmill_ir::Arena;

use super::Limits;
use super::flow::{Facts, cost};
use super::graph::Graph;
use super::step::{Action, Step};
use super::types::Kinds;
use crate::rejection::Result;

/// Fills in what is wanted of each reached step's output.
pub(super) fn propagate(
    arena: &Arena,
    graph: &Graph<'_>,
    steps: &mut [Step<'_>],
    registers: usize,
    limits: &mut Limits,
) -> Result<()> {
    let mut live = Facts::new(arena, graph, registers)?;
    let mut is_stale = true;
    while std::mem::take(&mut is_stale) {
        for &index in graph.order.iter().rev() {
            let node = &graph.nodes[index as usize];
            live.with(index).1.fill(Kinds::NONE);
            for &successor in node.successors {
                let (after, current) = live.with(successor);
                current.iter_mut().zip(after).for_each(|(kinds, more)| *kinds = *kinds | *more);
            }
            let steps = steps[node.steps.clone()].iter_mut().rev();
            let thrown: usize = steps.map(|step| step_back(&mut live, step)).sum();
            limits.spend_work(cost(graph, index, registers) + thrown)?;
            let (start, current) = live.with(index);
            is_stale |= node.closes_cycle && start != current;
            start.copy_from_slice(current);
        }
    }
    Ok(())
}

/// Turns what is live after a step into what is live before it. Returns the work that throwing took.
fn step_back(live: &mut Facts<'_, Kinds>, step: &mut Step<'_>) -> usize {
    let mut moved = None;
    if let Some(output) = &mut step.output {
        output.wanted = live.get(output.register);
        live.set(output.register, Kinds::NONE);
        moved = matches!(step.action, Action::Move).then_some(output.wanted);
    }
    for input in &*step.inputs {
        let read = moved.unwrap_or_else(|| input.kind().into());
        live.set(input.register, live.get(input.register) | read);
    }
    step.handlers.map_or(0, |list| live.meet_handlers(list, |more, kinds| *kinds = *kinds | *more))
}
