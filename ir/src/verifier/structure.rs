//! The shape of the graph.

use super::{Checked, Place, Verifier};
use crate::{Block, Form, Op, Table, Terminator};

impl Verifier<'_, '_> {
    pub(super) fn check_structure(&self) -> Checked {
        let function = self.function;
        let starts_at_entry = function.order.first() == Some(&Block::ENTRY);
        self.require(starts_at_entry, Place::Label(Block::ENTRY), "the entry must come first")?;

        let inlined = &function.inlined;
        let is_in_order = inlined.is_sorted_by(|low, high| low.start < high.start)
            && inlined.iter().all(|inlined| inlined.call < inlined.start);
        let problem = "each inlined method must start after its call and after the one above";
        self.require(is_in_order, Place::Label(Block::ENTRY), problem)?;

        let mut is_listed = function.per_block(false);
        let mut is_held = function.per_inst(false);
        for &block in &function.order {
            let label = Place::Label(block);
            let is_repeat = std::mem::replace(&mut is_listed[block], true);
            self.require(!is_repeat, label, "the block is listed twice")?;
            self.require(self.cfg.is_reachable(block), label, "the block cannot be reached")?;
            let may_have_params = function.form == Form::Ssa || block == Block::ENTRY;
            let params_suit = may_have_params || function[block].params.is_empty();
            self.require(params_suit, label, "before SSA only the entry has parameters")?;

            for (index, &inst) in function[block].insts.iter().enumerate() {
                let is_repeat = std::mem::replace(&mut is_held[inst], true);
                let problem = match function[inst].op {
                    _ if is_repeat => "the instruction is held twice",
                    Op::Nop => "a removed instruction was not swept",
                    Op::Move if function.form == Form::Ssa => "SSA has no moves",
                    Op::Catch if index > 0 || block == Block::ENTRY => {
                        "a catch belongs at the start of a handler"
                    }
                    _ => continue,
                };
                return Err(self.error(Place::Inst(block, inst), problem));
            }
        }
        function.order.iter().try_for_each(|&block| self.check_exits(block, &is_listed))
    }

    fn check_exits(&self, block: Block, is_listed: &Table<'_, Block, bool>) -> Checked {
        let (function, end) = (self.function, Place::End(block));
        let terminator = &function[block].terminator;
        match *terminator {
            Terminator::Try { inst, .. } => {
                let is_last = function[block].insts.last() == Some(&inst);
                self.require(is_last, end, "it does not name the block's last instruction")?;
                self.require(function[inst].op.can_throw(), end, "the instruction cannot throw")?;
            }
            Terminator::Switch { cases, .. } => {
                let ascend = cases.is_sorted_by(|low, high| low.key < high.key);
                self.require(ascend, end, "the keys must ascend")?;
            }
            _ => {}
        }
        for (index, target) in terminator.successors().enumerate() {
            self.require(target != Block::ENTRY, end, "no edge may lead to the entry")?;
            self.require(is_listed[target], end, "a target is not among the function's blocks")?;
            let catches = function.instructions(target).next().is_some_and(|i| i.op == Op::Catch);
            if matches!(terminator, Terminator::Try { .. }) && index == 1 {
                self.require(catches, end, "the handler must start with a catch")?;
            } else {
                self.require(!catches, end, "only a handler edge may lead to a catch")?;
            }
        }
        Ok(())
    }
}
