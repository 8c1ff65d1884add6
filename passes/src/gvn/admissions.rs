//! Drops the test of a class that has passed one on every way there, even if not the same one, or
//! whose subclass has. A class is admitted only with its supertypes, and then for good. A guard
//! holds only if its class's slot is full, so it is a test too.

use oatmill_ir::analysis::{Cfg, Definitions, Dominators};
use oatmill_ir::{ArenaVec, Block, FactTest, Function, Op, Program, Terminator};
use oatmill_model::ClassName;

use super::remark_on_removal;
use crate::shared;
use crate::shared::proofs::ObjectTest;

/// A bit for each of the first classes that a function tests. Any other is left to the numbering.
type ClassSet = u64;

/// The analyses may be of a graph that has since lost edges.
pub(super) fn drop_repeats<'a>(
    function: &mut Function<'a>,
    program: &dyn Program,
    (cfg, dominators): (&Cfg<'a>, &Dominators<'a>),
    definitions: &Definitions<'a>,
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

    let bit_of = |class| classes.iter().position(|&it| it == class);
    let mut at_end = function.per_block::<ClassSet>(0);
    for &block in cfg.reverse_postorder() {
        // A way round a loop can only add to what held at its start.
        let ways = cfg.predecessors(block).iter().filter(|&&it| !dominators.dominates(block, it));
        let along = |&way: &Block| {
            let class = guarded_by(function, definitions, way, block);
            at_end[way] | class.and_then(bit_of).map_or(0, |bit| with_supertypes[bit])
        };
        let mut admitted = ways.map(along).reduce(|a, b| a & b).unwrap_or(0);
        for inst in shared::instructions_of(function, block) {
            match tested_by(function[inst].op).and_then(bit_of) {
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

/// The class whose slot a guard has found full, if it leads from `source` to `target`.
fn guarded_by<'a>(
    function: &Function<'a>,
    definitions: &Definitions<'a>,
    source: Block,
    target: Block,
) -> Option<ClassName<'a>> {
    let end = &function[source].terminator;
    let Terminator::Branch { if_true, if_false, .. } = end else { return None };
    let test = ObjectTest::of(function, definitions, end).filter(|it| it.is_exact)?;
    let on_failure = if test.side { if_false } else { if_true };
    let class = test.class.filter(|it| it.binding.is_some() && it.record().is_none())?;
    (on_failure.target != target).then_some(class.name)
}
