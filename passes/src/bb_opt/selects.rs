//! Replaces a branch with selects where both sides do next to nothing and meet at once.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{
    ArenaVec, Block, Edge, Effects, Function, Instruction, Op, Position, Table, Terminator,
};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, end_of};
use crate::shared;

static SELECTS_MADE: Counter = done("selects_made");

/// How many instructions of each side may run when the other was meant.
const MAX_SPECULATED: usize = 2;
/// How many selects may stand for one branch.
const MAX_SELECTS: usize = 2;

pub(super) fn convert_all(function: &mut Function<'_>) {
    let cfg = Cfg::new(function);
    let mut entrances = function.per_block(0);
    for &block in cfg.reverse_postorder() {
        entrances[block] = cfg.predecessors(block).len();
    }
    // Inner diamonds go first, so that they can become the arms of outer ones.
    for &block in cfg.reverse_postorder().iter().rev() {
        convert(function, &mut entrances, block);
    }
    function.order.retain(|&block| entrances[block] > 0 || block == Block::ENTRY);
}

/// Converts the branch that ends `head` if it can, and keeps the count of edges into each block.
fn convert(function: &mut Function<'_>, entrances: &mut Table<'_, Block, usize>, head: Block) {
    let Terminator::Branch { condition, args: [left, right], if_true, if_false } =
        function[head].terminator
    else {
        return;
    };
    let sides = [if_true, if_false].map(|edge| Side::new(function, entrances, edge));
    let [first, second] = sides.map(|side| side.exit);
    let choices = first.args.iter().zip(second.args);
    if first.target != second.target
        || choices.clone().filter(|(a, b)| a != b).count() > MAX_SELECTS
    {
        return;
    }
    remark!(SELECTS_MADE, end_of(function, head), "the branch goes: both sides are cheap to run");
    for arm in sides.into_iter().filter_map(|side| side.arm) {
        let insts = shared::take_instructions(function, arm);
        function[head].insts.extend_from_slice_copy(&insts);
        entrances[arm] = 0;
    }
    let position = function.instructions(head).last().map_or(Position::default(), |i| i.position);
    let mut args = ArenaVec::with_capacity_in(first.args.len(), function.arena);
    for (&if_true, &if_false) in choices {
        let mut chosen = if_true;
        if if_true != if_false {
            chosen = function.add_value(function.kind(if_true));
            let operands = [left, right, if_true, if_false];
            function.append(head, Op::Select(condition), &operands, Some(chosen), position);
        }
        args.push(chosen);
    }
    function[head].terminator = Terminator::Goto(Edge { args: args.into_bump_slice(), ..first });
    entrances[first.target] -= 1;
}

/// One side of a branch.
#[derive(Clone, Copy)]
struct Side<'a> {
    /// A block that only this side runs, and that the other could run without harm.
    arm: Option<Block>,
    /// Where it goes after that.
    exit: Edge<'a>,
}

impl<'a> Side<'a> {
    fn new(function: &Function<'a>, entrances: &Table<'_, Block, usize>, edge: Edge<'a>) -> Self {
        let arm = &function[edge.target];
        match arm.terminator {
            Terminator::Goto(exit)
                if entrances[edge.target] == 1
                    && arm.params.is_empty()
                    && arm.insts.len() <= MAX_SPECULATED
                    && function.instructions(edge.target).all(|i| is_cheap(function, i)) =>
            {
                Self { arm: Some(edge.target), exit }
            }
            _ => Self { arm: None, exit: edge },
        }
    }
}

fn is_cheap(function: &Function<'_>, instruction: &Instruction<'_>) -> bool {
    match instruction.op {
        Op::Convert => function.kind(instruction.args[0]).is_integer(),
        Op::Compare(_) => false,
        op => op.effects() == Effects::IDEMPOTENT,
    }
}
