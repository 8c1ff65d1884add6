//! Verification by type checking (JVMS 4.10.1): one pass, in which every edge must fit a stack map.

use oatmill_ir::Position;

use super::frame::State;
use super::{Machine, stack_map};
use crate::jvm::decode::{Bytecode, Instruction};
use crate::jvm::outline::{Outline, Run};
use crate::rejection::{Result, reject, require};
use crate::verify::{Type, Types};

const INCONSISTENT: &str = "Inconsistent stackmap frames";

pub(super) fn check(machine: &mut Machine<'_, '_>, outline: &Outline<'_>) -> Result<()> {
    let maps = stack_map::read(machine, outline)?;
    let mut checker = Checker { maps, ahead: maps, is_fallen_into: true };
    for run in outline.runs() {
        machine.frame.has_changed = true;
        for instruction in run.instructions {
            let checked = checker.instruction(machine, run, instruction);
            checked.map_err(|cause| cause.at(instruction.position))?;
        }
    }
    Ok(())
}

struct Checker<'m> {
    maps: &'m [(u32, State<'m>)],
    /// Those of them that are yet to be passed.
    ahead: &'m [(u32, State<'m>)],
    is_fallen_into: bool,
}

impl<'m> Checker<'m> {
    #[inline]
    fn instruction(
        &mut self,
        machine: &mut Machine<'_, '_>,
        run: &Run<'_>,
        instruction: &Instruction<'_>,
    ) -> Result<()> {
        let Instruction { position, bytecode } = *instruction;
        match self.ahead {
            [(offset, map), rest @ ..] if *offset == position.0 => {
                if self.is_fallen_into {
                    conform(machine.types, machine.frame.state(), *map, position)?;
                }
                machine.frame.reset(*map);
                self.ahead = rest;
            }
            _ if self.is_fallen_into => {}
            _ => {
                reject!(as "Expecting a stack map frame", "there is no stack map after a jump or an exit")
            }
        }
        machine.step(instruction, |machine| {
            run.handlers.iter().try_for_each(|handler| {
                let stack = &[machine.caught(handler.class)];
                self.edge(machine.types, State { stack, ..machine.frame.state() }, handler.position)
            })
        })?;
        self.is_fallen_into = true;
        if position == run.last().position {
            let is_subroutine = matches!(bytecode, Bytecode::Jsr(_) | Bytecode::Ret(_));
            require!(!is_subroutine, "code with stack maps cannot have subroutines");
            for target in bytecode.targets() {
                self.edge(machine.types, machine.frame.state(), target)?;
            }
            self.is_fallen_into = bytecode.falls_through();
            let is_last = run.end.0 as usize == machine.code.bytes.len();
            require!(!is_last || !self.is_fallen_into, "control runs off the end of the code");
        }
        Ok(())
    }

    fn edge(&self, types: &mut Types<'_>, state: State<'_>, target: Position) -> Result<()> {
        match self.maps.binary_search_by_key(&target.0, |map| map.0) {
            Ok(index) => conform(types, state, self.maps[index].1, target),
            Err(_) => {
                reject!(as "Expecting a stackmap frame at branch target", "there is no stack map for offset {}", target.0)
            }
        }
    }
}

/// Checks that a state fits the map for a position.
fn conform(types: &mut Types<'_>, state: State<'_>, map: State<'_>, at: Position) -> Result<()> {
    let (Position(offset), slots, mapped) = (at, state.stack.len(), map.stack.len());
    require!(slots == mapped, as INCONSISTENT, "the stack has {slots} slots, but {mapped} at offset {offset}");
    types.spend(1 + map.locals.len() + mapped)?;
    let parts = [("local", state.locals, map.locals), ("stack slot", state.stack, map.stack)];
    for (part, slots, mapped) in parts {
        for (slot, &needed) in mapped.iter().enumerate() {
            let found = slots.get(slot).copied().unwrap_or(Type::Top);
            require!(
                           types.fits(found, needed)?,
            as INCONSISTENT,
                           "{part} {slot} holds {}, but the stack map for offset {offset} needs {}",
                           types.describe(found),
                           types.describe(needed)
                       );
        }
    }
    require!(
        map.is_unconstructed || !state.is_unconstructed,
        "the stack map for offset {offset} forgets that this is unconstructed"
    );
    Ok(())
}
