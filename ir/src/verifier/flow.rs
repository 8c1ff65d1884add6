//! Whether each use of a value is reached only through a definition.
//!
//! A use that the value's first definition dominates is settled at once. In SSA every use must be.
//! For any other use of a register, a search backwards must meet an assignment on every path; it
//! covers no more than the blocks where that register is live.

use super::{Checked, Place, Verifier};
use crate::analysis::Dominators;
use crate::{ArenaVec, Block, Form, Inst, Table, Terminator, Value, arena_map};

/// Where a value becomes available.
#[derive(Clone, Copy)]
enum Origin {
    /// In this block and those that it dominates.
    Block(Block),
    /// Only on an edge that dominates nothing.
    Edge,
}

/// A use of a register that nothing in its block assigns first.
struct OpenUse {
    value: Value,
    block: Block,
    place: Place,
}

impl<'a> Verifier<'_, 'a> {
    pub(super) fn check_flow(&self) -> Checked {
        let function = self.function;
        let dominators = Dominators::new(function, &self.cfg);
        // In reverse postorder a definition is met before all that it dominates.
        let mut origins = function.per_value(None);
        let mut last_assigned_in = function.per_value(None);
        let mut open_uses = ArenaVec::new_in(function.arena);

        for &block in self.cfg.reverse_postorder() {
            let mut visit = |place, uses: &[Value], definition: Option<(Value, Origin)>| {
                for &value in uses {
                    let is_settled = last_assigned_in[value] == Some(block)
                        || matches!(origins[value], Some(Origin::Block(origin)) if dominators.dominates(origin, block));
                    if !is_settled {
                        open_uses.push(OpenUse { value, block, place });
                    }
                }
                let Some((value, origin)) = definition else { return Ok(()) };
                if function.form == Form::Ssa && origins[value].is_some() {
                    return Err(self.value_error(place, value, "is defined twice"));
                }
                origins[value].get_or_insert(origin);
                last_assigned_in[value] = Some(block);
                Ok(())
            };

            let (data, end) = (&function[block], Place::End(block));
            for &param in &data.params {
                visit(Place::Label(block), &[], Some((param, Origin::Block(block))))?;
            }
            for &inst in &data.insts {
                let (place, instruction) = (Place::Inst(block, inst), &function[inst]);
                let mut origin = Origin::Block(block);
                if let Terminator::Try { inst: tried, normal, handler } = data.terminator
                    && tried == inst
                {
                    visit(end, handler.args, None)?;
                    origin = self.origin_along(&dominators, block, normal.target);
                }
                visit(place, instruction.args, instruction.result.map(|result| (result, origin)))?;
            }
            visit(end, data.terminator.args(), None)?;
            data.terminator.edges().try_for_each(|edge| visit(end, edge.args, None))?;
        }

        match (function.form, open_uses.first()) {
            (_, None) => Ok(()),
            (Form::Ssa, Some(&OpenUse { value, place, .. })) => {
                Err(self.value_error(place, value, "is not dominated by its definition"))
            }
            (Form::Registers, Some(_)) => self.check_paths(&mut open_uses),
        }
    }

    /// The origin of a value that is assigned on the edge from `source` to `target`.
    fn origin_along(&self, dominators: &Dominators<'_>, source: Block, target: Block) -> Origin {
        let mut entrances = self.cfg.predecessors(target).iter();
        let is_only_way_in = !dominators.dominates(target, source)
            && entrances.all(|&other| other == source || dominators.dominates(target, other));
        if is_only_way_in { Origin::Block(target) } else { Origin::Edge }
    }

    fn check_paths(&self, open_uses: &mut [OpenUse]) -> Checked {
        let function = self.function;
        // The first instruction of each block to assign each register. A parameter has none.
        let mut assignments = arena_map::<(Block, Value), Option<Inst>>(function.arena);
        for &block in &function.order {
            assignments.extend(function[block].params.iter().map(|&param| ((block, param), None)));
            for &inst in &function[block].insts {
                if let Some(result) = function[inst].result {
                    assignments.entry((block, result)).or_insert(Some(inst));
                }
            }
        }
        let assigns = |value, source: Block, target: Block| {
            assignments.get(&(source, value)).is_some_and(|&first| {
                !matches!(function[source].terminator, Terminator::Try { inst, handler, .. }
                    if first == Some(inst) && handler.target == target)
            })
        };

        open_uses.sort_by_key(|open| open.value);
        let mut searched_for: Table<'a, Block, Option<Value>> = function.per_block(None);
        let mut pending = ArenaVec::new_in(function.arena);
        for &OpenUse { value, block, place } in &*open_uses {
            pending.push(block);
            while let Some(block) = pending.pop() {
                if block == Block::ENTRY {
                    return Err(self.value_error(place, value, "is not assigned on every path"));
                }
                if searched_for[block].replace(value) != Some(value) {
                    let sources = self.cfg.predecessors(block).iter().copied();
                    pending.extend(sources.filter(|&source| !assigns(value, source, block)));
                }
            }
        }
        Ok(())
    }
}
