//! Properties of the control-flow graph, each worked out the slow and obvious way.

use std::collections::BTreeSet;

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{Block, Function, Op};

/// The blocks at the end of a path of one edge or more from `start`, through allowed blocks only.
fn reach(function: &Function<'_>, start: Block, allows: impl Fn(Block) -> bool) -> BTreeSet<Block> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        let successors = function[block].terminator.successors();
        pending.extend(successors.filter(|&next| allows(next) && reached.insert(next)));
    }
    reached
}

pub(crate) fn every_cycle_polls(function: &Function<'_>) -> bool {
    let is_silent =
        |block| !function.instructions(block).any(|inst| matches!(inst.op, Op::SuspendCheck));
    function.order.iter().all(|&block| !reach(function, block, is_silent).contains(&block))
}

pub(crate) fn check_analyses(function: &Function<'_>) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let loops = Loops::new(function, &cfg, &dominators);
    let blocks = &function.order[1..];
    for &block in blocks {
        let bypassing = reach(function, Block::ENTRY, |other| other != block);
        for other in blocks {
            assert_eq!(dominators.dominates(block, *other), !bypassing.contains(other));
        }
        assert!(dominators.children(dominators.idom(block).unwrap()).any(|child| child == block));

        let is_in_loop = |&&header: &&Block| {
            dominators.dominates(header, block)
                && reach(function, block, |next| dominators.dominates(header, next))
                    .contains(&header)
        };
        let headers: Vec<_> = blocks.iter().filter(is_in_loop).copied().collect();
        assert_eq!(loops.depth(block) as usize, headers.len());
        assert_eq!(loops.innermost(block), headers.into_iter().max_by_key(|&h| cfg.rank(h)));
    }
}
