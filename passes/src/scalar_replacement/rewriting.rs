//! Turns the slots of objects into registers.

use oatmill_ir::{
    ArenaVec, Block, Condition, Constant, Edge, Function, Inst, Instruction, Op, Position, Table,
    Terminator, Value,
};

use super::escapes::Objects;
use super::states;
use crate::shared::{self, proofs};

/// Leaves a function in which values are assigned many times.
pub(super) fn dissolve<'a>(function: &mut Function<'a>, objects: &Objects<'a>) {
    let arena = function.arena;
    let mut registers = function.per_value(&[][..]);
    for object in registers.keys().filter(|&value| objects.family(value).is_some()) {
        let added = objects.slots(object).map(|slot| function.add_value(slot.storage.kind()));
        registers[object] = ArenaVec::from_iter_in(added, arena).into_bump_slice();
    }
    let constructors = ArenaVec::new_in(arena);
    let mut rewriter = Rewriter { function, objects, registers, constructors };
    for block in shared::blocks(rewriter.function) {
        for inst in shared::take_instructions(rewriter.function, block) {
            rewriter.rewrite(block, inst);
            rewriter.function[block].insts.push(inst);
        }
        rewriter.rewrite_edges(block);
    }
    let constructors = rewriter.constructors;
    remove_fences(function, constructors);
}

struct Rewriter<'f, 'a> {
    function: &'f mut Function<'a>,
    objects: &'f Objects<'a>,
    /// For each object that goes, a register for each of its slots.
    registers: Table<'a, Value, &'a [Value]>,
    /// The frames that have lost a store to a field.
    constructors: ArenaVec<'a, Position>,
}

impl<'a> Rewriter<'_, 'a> {
    /// Changes an instruction in place. What must precede it is appended to `block`.
    fn rewrite(&mut self, block: Block, inst: Inst) {
        let instruction = self.function[inst];
        let goes = |value: &Value| self.objects.family(*value).is_some();
        if let Some(object) = instruction.result.filter(goes) {
            let boxed = proofs::boxed_by(instruction.op);
            // The object's own value is left for its phis, which nothing will use.
            for &register in self.registers[object].iter().chain([&object]) {
                let kind = self.function.kind(register);
                let (op, args) = match (boxed, instruction.args) {
                    (Some(_), number @ &[value]) if self.function.kind(value) == kind => {
                        (Op::Move, number)
                    }
                    _ => (Op::Const(Constant::zero(kind)), &[][..]),
                };
                self.function.append(block, op, args, Some(register), instruction.position);
            }
            let class = if let Op::New(class) = instruction.op { Some(class) } else { boxed };
            let op = class.map_or(Op::Nop, Op::InitCheck);
            self.function[inst] = Instruction { op, args: &[], result: None, ..instruction };
        } else if let Op::Assume(_) = instruction.op {
            states::describe_objects(self.function, inst, self.objects, &self.registers);
        } else if let Some(object) = instruction.args.first().copied().filter(goes) {
            self.rewrite_use(inst, object);
        }
    }

    fn rewrite_use(&mut self, inst: Inst, object: Value) {
        let instruction = self.function[inst];
        let Some((slot, storage)) = self.objects.slot(self.function, &instruction) else {
            return self.function.remove(inst);
        };
        let place = self.objects.slots(object).position(|known| known == slot);
        let register = &self.registers[object][place.expect("every access was seen")];
        self.function[inst] = match instruction.op {
            Op::Get(_) | Op::ArrayLoad(_) => {
                Instruction { op: Op::Move, args: std::slice::from_ref(register), ..instruction }
            }
            _ => {
                self.constructors.push(frame(self.function, instruction.position));
                let op = if storage.size() < 4 { Op::Narrow(storage) } else { Op::Move };
                let args = &instruction.args[instruction.args.len() - 1..];
                Instruction { op, args, result: Some(*register), ..instruction }
            }
        };
    }

    /// Gives each phi of objects a phi for each slot, and decides comparisons of objects.
    fn rewrite_edges(&mut self, block: Block) {
        let (arena, registers) = (self.function.arena, &self.registers);
        let slots =
            |values: &'a [Value]| values.iter().flat_map(|&value| registers[value]).copied();
        if let Terminator::Branch { condition, args, .. } = self.function[block].terminator
            && args.iter().any(|&arg| self.objects.family(arg).is_some())
        {
            shared::fold_branch(self.function, block, condition == Condition::NE);
        }
        let data = &mut self.function[block];
        data.params.extend(slots(arena.alloc_slice_copy(&data.params)));
        data.terminator.map_edges(arena, |edge| match slots(edge.args).next() {
            Some(_) => Edge { args: shared::extended(arena, edge.args, slots(edge.args)), ..edge },
            None => edge,
        });
    }
}

/// Names the inlined method, or the function's own, that a position lies in.
fn frame(function: &Function<'_>, position: Position) -> Position {
    function.inlined_at(position).map_or(Position::default(), |inlined| inlined.start)
}

/// Removes the fence of each constructor whose stores have all gone.
fn remove_fences<'a>(function: &mut Function<'a>, mut constructors: ArenaVec<'a, Position>) {
    if !shared::holds(function, |op| matches!(op, Op::PublishFence)) {
        return;
    }
    constructors.sort_unstable();
    constructors.dedup();
    let mut is_emptied = oatmill_ir::filled(function.arena, constructors.len(), true);
    let place = |function: &Function<'a>, inst: Inst| {
        constructors.binary_search(&frame(function, function[inst].position)).ok()
    };
    for inst in shared::instructions(function) {
        if let (Op::Put(..), Some(place)) = (function[inst].op, place(function, inst)) {
            is_emptied[place] = false;
        }
    }
    for inst in shared::instructions(function) {
        if matches!(function[inst].op, Op::PublishFence)
            && place(function, inst).is_some_and(|place| is_emptied[place])
        {
            function.remove(inst);
        }
    }
}
