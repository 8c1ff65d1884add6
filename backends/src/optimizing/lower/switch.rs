//! Switches, which `cranelift-frontend` makes a binary search that ends in jump tables.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use oatmill_ir::{Case, Edge, Value, arena_map};

use super::Lowering;

/// A table takes only consecutive keys, so a gap of fewer than this is filled with the default.
const MAX_GAP: u32 = 4;
/// Fewer keys than this are simply compared in turn.
const MIN_TABLE: usize = 4;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn switch(&mut self, value: Value, cases: &[Case<'a>], default: Edge<'a>) {
        let mut value = self.value(value);
        let cases = cases.iter().filter(|case| case.edge != default);
        let (is_long, otherwise) = (cases.clone().count() >= MIN_TABLE, self.plain_edge(default));
        // Its keys have no sign, and a table that starts at zero needs no test of its own.
        let first = cases.clone().next().map_or(0, |case| case.key);
        let bias = if is_long || first < 0 { first } else { 0 };
        if bias != 0 {
            value = self.emit.ins().iadd_imm_s(value, i64::from(bias.wrapping_neg()));
        }

        let (mut switch, mut known) = (Switch::new(), arena_map(self.function.arena));
        let mut next = 0;
        for case in cases {
            let key = case.key.abs_diff(bias);
            if is_long && key - next < MAX_GAP {
                (next..key).for_each(|gap| switch.set_entry(gap.into(), otherwise));
            }
            let block = *known.entry(case.edge).or_insert_with(|| self.plain_edge(case.edge));
            switch.set_entry(key.into(), block);
            next = key.wrapping_add(1);
        }

        let (start, function) = (self.emit.current_block(), &mut *self.emit.cursor.func);
        let (first_new, mut context) = (function.dfg.num_blocks(), FunctionBuilderContext::new());
        let mut builder = FunctionBuilder::new(function, &mut context);
        builder.switch_to_block(start);
        switch.emit(&mut builder, value, otherwise);
        for block in (first_new..function.dfg.num_blocks()).filter(|_| self.at.is_cold) {
            function.layout.set_cold(clif::Block::new(block));
        }
    }

    /// A block that takes no arguments, and goes where the edge does.
    fn plain_edge(&mut self, edge: Edge<'a>) -> clif::Block {
        let (jump, here) = (self.edge(edge), self.emit.current_block());
        if jump.args.is_empty() {
            return jump.block;
        }
        let block = self.emit.add_block(self.emit.is_cold(jump.block));
        self.emit.switch_to(block);
        self.emit.ins().jump(jump.block, jump.args);
        self.emit.switch_to(here);
        block
    }
}
