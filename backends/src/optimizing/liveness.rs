//! Which references are live into each block.
//!
//! Each use is followed back to its definition. That costs the total size of the live ranges,
//! where sets of bits would cost blocks times values.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Block, Function, Literal, Table, Value};
use oatmill_model::Kind;

/// The liveness of the values that the collector must find: references other than literals.
pub(crate) struct Liveness<'a> {
    /// The defining block of each such value.
    homes: Table<'a, Value, Option<Block>>,
    live_in: Table<'a, Block, ArenaVec<'a, Value>>,
}

impl<'a> Liveness<'a> {
    pub(crate) fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let arena = function.arena;
        let mut homes = function.per_value(None);
        let mut distant_uses = ArenaVec::new_in(arena);
        // In this order, a definition comes before its uses.
        for &block in cfg.reverse_postorder() {
            let computed =
                function.instructions(block).filter(|inst| Literal::of(inst.op).is_none());
            for value in function[block]
                .params
                .iter()
                .copied()
                .chain(computed.filter_map(|inst| inst.result))
            {
                homes[value] = (function.kind(value) == Kind::Ref).then_some(block);
            }
            let args = function.instructions(block).flat_map(|inst| inst.args).copied();
            let uses = args.chain(function[block].terminator.uses());
            distant_uses.extend(
                uses.filter(|&value| homes[value].is_some_and(|home| home != block))
                    .map(|value| (value, block)),
            );
        }
        distant_uses.sort_unstable();

        let mut live_in = function.per_block(ArenaVec::new_in(arena));
        let mut pending = ArenaVec::new_in(arena);
        for &(value, user) in &distant_uses {
            pending.push(user);
            while let Some(block) = pending.pop() {
                if homes[value] != Some(block) && live_in[block].last() != Some(&value) {
                    live_in[block].push(value);
                    pending.extend_from_slice(cfg.predecessors(block));
                }
            }
        }
        Self { homes, live_in }
    }

    pub(crate) fn is_tracked(&self, value: Value) -> bool {
        self.homes[value].is_some()
    }

    /// The values defined before `block` and used in it or later, in ascending order.
    pub(crate) fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block]
    }
}
