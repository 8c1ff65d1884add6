//! Removes the instructions and phis that no effect and no terminator depends on.

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{Function, Op};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{counted, done};
use crate::shared;
use crate::shared::phis::{self, Needed};

static DEAD_REMOVED: Counter = done("dead_removed");

pub(super) fn remove(function: &mut Function<'_>) {
    phis::bypass_trivial(function);
    let (definitions, inputs) = (Definitions::new(function), phis::inputs(function));
    let mut needed = Needed::new(function);
    for &block in &function.order {
        let effects = function.instructions(block).filter(|kept| !kept.op.is_removable());
        effects.flat_map(|kept| kept.args).for_each(|&arg| needed.insert(arg));
        function[block].terminator.args().iter().for_each(|&arg| needed.insert(arg));
    }
    while let Some(value) = needed.pending.pop() {
        match definitions.of(function, value) {
            Some(definition) => definition.args.iter().for_each(|&arg| needed.insert(arg)),
            None => inputs.of(value).for_each(|input| needed.insert(input)),
        }
    }
    let mut removed = 0;
    for inst in shared::instructions(function) {
        let instruction = &mut function[inst];
        // A checkpoint is left only if `Inline` has not run, and keeps none of its arguments.
        let is_checkpoint = matches!(instruction.op, Op::Checkpoint(_));
        if !is_checkpoint && instruction.result.is_none_or(|result| needed.marks[result]) {
            continue;
        }
        match instruction.op {
            Op::Call(..) | Op::CallDynamic(_) | Op::CallVariable(..) | Op::CallRecord(_) => {
                instruction.result = None
            }
            op if op.is_removable() => {
                function.remove(inst);
                removed += 1;
            }
            _ => {}
        }
    }
    phis::retain(function, &needed.marks);
    remark!(DEAD_REMOVED += removed, "removed {}", counted(removed, "unused instruction"));
    if removed > 0 {
        function.sweep();
    }
}
