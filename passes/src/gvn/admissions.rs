//! Drops the test of a class that has passed one on every way there, even if not the same one, or
//! whose subclass has. A class is admitted only with its supertypes, and then for good.

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{ArenaVec, FactTest, Function, Op, Program};
use oatmill_model::ClassName;

use super::remark_on_removal;
use crate::shared;

/// A bit for each of the first classes that a function tests. Any other is left to the numbering.
type ClassSet = u64;

/// The analyses may be of a graph that has since lost edges.
pub(super) fn drop_repeats<'a>(
    function: &mut Function<'a>,
    program: &dyn Program,
    cfg: &Cfg<'a>,
    dominators: &Dominators<'a>,
) {
    let mut classes = ArenaVec::new_in(function.arena);
    let tested = function.order.iter().flat_map(|&block| function.instructions(block));
    for class in tested.filter_map(|it| tested_by(it.op)) {
        if classes.len() < ClassSet::BITS as usize && !classes.contains(&class) {
            classes.push(class);
        }
    }
    if classes.is_empty() {
        return;
    }
    let with_supertypes = classes.iter().map(|&class| {
        let all = classes.iter().zip(0..);
        let known = all.filter(|&(&it, _)| it == class || program.is_admitted_with(it, class));
        known.fold(0, |set: ClassSet, (_, bit)| set | 1 << bit)
    });
    let with_supertypes = ArenaVec::from_iter_in(with_supertypes, function.arena);

    let mut at_end = function.per_block::<ClassSet>(0);
    for &block in cfg.reverse_postorder() {
        // A way round a loop can only add to what held at its start.
        let ways = cfg.predecessors(block).iter().filter(|&&it| !dominators.dominates(block, it));
        let mut admitted = ways.map(|&way| at_end[way]).reduce(|a, b| a & b).unwrap_or(0);
        for inst in shared::instructions_of(function, block) {
            let class = tested_by(function[inst].op);
            match class.and_then(|class| classes.iter().position(|&it| it == class)) {
                Some(bit) if admitted >> bit & 1 != 0 => {
                    remark_on_removal(&function[inst]);
                    function.remove(inst);
                }
                Some(bit) => admitted |= with_supertypes[bit],
                None => {}
            }
        }
        at_end[block] = admitted;
    }
}

fn tested_by(op: Op<'_>) -> Option<ClassName<'_>> {
    match op {
        Op::Assume(it) if let FactTest::Admitted(class) = it.fact.test() => Some(class),
        _ => None,
    }
}
