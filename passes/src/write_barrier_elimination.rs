//! Drops the write barrier of a store into an object that has just been allocated.
//!
//! An allocation yields an object that is young, or whose cards are all dirty, and it stays so until
//! the collector next runs. An allocation is itself a safepoint, so only the latest is fresh.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{Barrier, Block, Effects, Function, Instruction, Op, Program, Value};
use oatmill_model::Storage;
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, missed, the};
use crate::shared;

static BARRIERS_REMOVED: Counter = done("barriers_removed");
static BARRIERS_KEPT: Counter = missed("barriers_kept");

/// Marks the barrier as needless where no safepoint lies between an allocation and a store into it.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !shared::holds(function, stores_reference) {
        return;
    }
    if !shared::holds(function, allocates) {
        return shared::blocks(function).for_each(|block| _ = visit(function, block, None));
    }
    let cfg = Cfg::new(function);
    // A block that closes a cycle has no entry yet, so nothing is fresh at a loop's header.
    let mut fresh_after = function.per_block(None);
    for &block in cfg.reverse_postorder() {
        let mut arriving = cfg.predecessors(block).iter().map(|&source| fresh_after[source]);
        let fresh = arriving.next().filter(|&first| arriving.all(|other| other == first));
        let fresh = fresh.flatten().filter(|_| !shared::is_handler(function, block));
        fresh_after[block] = visit(function, block, fresh);
    }
}

/// Takes the object that is fresh at the top of a block, and returns the one at its end.
fn visit(function: &mut Function<'_>, block: Block, mut fresh: Option<Value>) -> Option<Value> {
    for inst in shared::instructions_of(function, block) {
        let instruction = &mut function[inst];
        let is_store = stores_reference(&instruction.op);
        let Instruction { op: store, args, position, .. } = *instruction;
        match &mut instruction.op {
            Op::Put(_, barrier) | Op::ArrayStore(_, barrier)
                if is_store && fresh == Some(args[0]) =>
            {
                *barrier = Barrier::Needless;
                remark!(
                    BARRIERS_REMOVED,
                    position,
                    "{} needs no barrier: the object is new",
                    the(store)
                );
            }
            _ if is_store => {
                let reason = "a collection may have run since the object was made";
                remark!(BARRIERS_KEPT, position, "{} keeps its barrier: {reason}", the(store));
            }
            op if op.effects().contains(Effects::SAFEPOINT) => {
                fresh = instruction.result.filter(|_| allocates(op));
            }
            _ => {}
        }
    }
    fresh
}

fn allocates(op: &Op<'_>) -> bool {
    matches!(op, Op::New(_) | Op::NewArray(_))
}

fn stores_reference(op: &Op<'_>) -> bool {
    match op {
        Op::Put(field, _) => {
            !field.access.is_static() && field.reference.ty.storage() == Storage::Ref
        }
        op => matches!(op, Op::ArrayStore(Storage::Ref, _)),
    }
}
