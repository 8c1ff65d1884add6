//! Which registers are live at the start of a block, before SSA.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Block, Function, Terminator, Value};

/// What a block does first to a register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Touch {
    Reads,
    Assigns,
    /// Its last instruction assigns it, unless that throws.
    MayAssign,
}

/// For each of `blocks`, the registers that may be read after its start before they are assigned.
/// Each read is followed backward until it meets assignments, so the time goes with the live ranges.
pub(super) fn live_at(function: &Function<'_>, cfg: &Cfg<'_>, blocks: &[Block]) -> Vec<Vec<Value>> {
    let touches = first_touches(function, cfg);
    let mut touched = function.per_block(None);
    let mut live_in = function.per_block(None);
    let mut pending = ArenaVec::new_in(function.arena);
    let mut places = function.per_block(None);
    blocks.iter().enumerate().for_each(|(place, &block)| places[block] = Some(place));
    let mut live = vec![Vec::new(); blocks.len()];
    for run in touches.chunk_by(|a, b| a.0 == b.0) {
        let value = run[0].0;
        for &(_, block, touch) in run {
            touched[block] = Some((value, touch));
            pending.extend((touch == Touch::Reads).then_some(block));
        }
        while let Some(next) = pending.pop() {
            if live_in[next].replace(value) == Some(value) {
                continue;
            }
            places[next].into_iter().for_each(|place| live[place].push(value));
            let lets_through = |&&source: &&Block| match touched[source] {
                Some((last, Touch::MayAssign)) if last == value => matches!(
                    function[source].terminator,
                    Terminator::Try { handler, .. } if handler.target == next
                ),
                touch => touch != Some((value, Touch::Assigns)),
            };
            pending.extend(cfg.predecessors(next).iter().filter(lets_through));
        }
    }
    live
}

/// By register.
fn first_touches<'a>(
    function: &Function<'a>,
    cfg: &Cfg<'_>,
) -> ArenaVec<'a, (Value, Block, Touch)> {
    let mut touches = ArenaVec::new_in(function.arena);
    let mut last_block = function.per_value(None);
    for &block in cfg.reverse_postorder() {
        let mut note = |value: Value, touch| {
            if last_block[value].replace(block) != Some(block) {
                touches.push((value, block, touch));
            }
        };
        let end = &function[block].terminator;
        for &inst in &function[block].insts {
            let is_tried = matches!(*end, Terminator::Try { inst: tried, .. } if tried == inst);
            function[inst].args.iter().for_each(|&arg| note(arg, Touch::Reads));
            if let Some(result) = function[inst].result {
                note(result, if is_tried { Touch::MayAssign } else { Touch::Assigns });
            }
        }
        end.args().iter().for_each(|&arg| note(arg, Touch::Reads));
    }
    touches.sort_unstable();
    touches
}
