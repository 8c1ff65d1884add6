//! Local variables, and the proof that each load finds what it expects.
//!
//! A slot has a register for each kind that it ever holds, and an instruction's opcode tells which
//! it means. So translation needs to know nothing about locals, and only logs their loads and
//! stores. One pass over the finished graph then checks that on every path to each load, the last
//! store to its slots was to the same variable.

use oatmill_ir::{
    Arena, ArenaMap, ArenaVec, Block, Function, Position, Table, Value, arena_map, filled,
};
use oatmill_model::Kind;

use super::stack::Content;
use super::subroutine::Context;
use crate::emit::Emitter;
use crate::rejection::{Rejection, Result, require};

/// A slot as the holder of one sort of content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variable {
    slot: u16,
    content: Content,
}

impl Variable {
    fn slots(self) -> std::ops::Range<usize> {
        usize::from(self.slot)..usize::from(self.slot) + self.content.slots()
    }
}

#[derive(Clone, Copy)]
enum Action {
    Load(Position),
    Store,
}

/// A load or a store. Those of one block are logged together.
#[derive(Clone, Copy)]
struct Event {
    block: Block,
    variable: u32,
    action: Action,
}

pub(super) struct Locals<'a> {
    max_slots: usize,
    /// A return address has no register.
    variables: ArenaVec<'a, (Variable, Option<Value>)>,
    numbers: ArenaMap<'a, Variable, u32>,
    log: ArenaVec<'a, Event>,
}

impl<'a> Locals<'a> {
    /// Starts with the parameters assigned.
    pub(super) fn new(emit: &mut Emitter<'a>, max_slots: u16) -> Result<Self> {
        let arena = emit.arena();
        let expected = max_slots.min(64).into();
        let mut locals = Self {
            max_slots: max_slots.into(),
            variables: ArenaVec::with_capacity_in(expected, arena),
            numbers: arena_map(arena),
            log: ArenaVec::with_capacity_in(4 * expected, arena),
        };
        locals.numbers.reserve(expected);
        let mut slot = 0;
        for &param in emit.params() {
            let variable = Variable { slot, content: Content::Value(emit.kind(param)) };
            locals.record(Block::ENTRY, variable, Action::Store, || Some(param))?;
            slot = variable.slots().end as u16;
        }
        Ok(locals)
    }

    /// The register that the instruction at `position` reads.
    pub(super) fn load(
        &mut self,
        emit: &mut Emitter<'a>,
        slot: u16,
        kind: Kind,
        position: Position,
    ) -> Result<Value> {
        self.register(emit, slot, kind, Action::Load(position))
    }

    /// The register that the caller is about to assign.
    pub(super) fn store(&mut self, emit: &mut Emitter<'a>, slot: u16, kind: Kind) -> Result<Value> {
        self.register(emit, slot, kind, Action::Store)
    }

    pub(super) fn store_address(&mut self, block: Block, slot: u16, call: Context) -> Result<()> {
        let variable = Variable { slot, content: Content::ReturnAddress(call) };
        self.record(block, variable, Action::Store, || None).map(drop)
    }

    /// Loads the return address of a call, unless nothing has stored that in the slot.
    pub(super) fn try_load_address(
        &mut self,
        block: Block,
        slot: u16,
        call: Context,
        position: Position,
    ) -> bool {
        let found = self.numbers.get(&Variable { slot, content: Content::ReturnAddress(call) });
        let action = Action::Load(position);
        self.log.extend(found.map(|&variable| Event { block, variable, action }));
        found.is_some()
    }

    fn register(
        &mut self,
        emit: &mut Emitter<'a>,
        slot: u16,
        kind: Kind,
        action: Action,
    ) -> Result<Value> {
        let (block, variable) =
            (emit.current_block(), Variable { slot, content: Content::Value(kind) });
        let register = self.record(block, variable, action, || Some(emit.register(kind)))?;
        Ok(register.expect("a value has a register"))
    }

    fn record(
        &mut self,
        block: Block,
        variable: Variable,
        action: Action,
        make_register: impl FnOnce() -> Option<Value>,
    ) -> Result<Option<Value>> {
        let (Variable { slot, content }, max) = (variable, self.max_slots);
        require!(
            variable.slots().end <= max,
            "{content} in local {slot} does not fit {max} locals"
        );
        let number = *self.numbers.entry(variable).or_insert_with(|| {
            self.variables.push((variable, make_register()));
            self.variables.len() as u32 - 1
        });
        self.log.push(Event { block, variable: number, action });
        Ok(self.variables[number as usize].1)
    }

    /// Checks every load. Variables go 64 at a time, so that a block's state is one word.
    pub(super) fn check(&self, function: &Function<'a>) -> Result<()> {
        let mut batch = Batch::new(function.arena, self);
        let mut flows = function.per_block(Flow::UNREACHED);
        for first in (0..self.variables.len()).step_by(u64::BITS as usize) {
            batch.select(first);
            flows.keys().for_each(|block| flows[block] = Flow::UNREACHED);
            for event in self.log.iter().filter(|event| matches!(event.action, Action::Store)) {
                let (flow, (spoiled, assigned)) = (&mut flows[event.block], batch.store(event));
                flow.spoils |= spoiled;
                flow.assigns = flow.assigns & !spoiled | assigned;
            }
            propagate(function, &mut flows);
            self.log
                .iter()
                .try_for_each(|event| batch.replay(event, &mut flows[event.block].valid))?;
        }
        Ok(())
    }
}

/// What one block does to the variables of a [`Batch`], with a bit for each.
#[derive(Clone, Copy)]
struct Flow {
    is_reached: bool,
    /// Those that are assigned on every path into it.
    valid: u64,
    spoils: u64,
    assigns: u64,
}

impl Flow {
    const UNREACHED: Self = Self { is_reached: false, valid: u64::MAX, spoils: 0, assigns: 0 };
}

/// A block is visited again only when it loses a bit, so at most 64 times.
fn propagate(function: &Function<'_>, flows: &mut Table<'_, Block, Flow>) {
    flows[Block::ENTRY].valid = 0;
    let mut pending = ArenaVec::from_iter_in([Block::ENTRY], function.arena);
    while let Some(block) = pending.pop() {
        let Flow { valid, spoils, assigns, .. } = flows[block];
        let valid = valid & !spoils | assigns;
        for next in function[block].terminator.successors() {
            let flow = &mut flows[next];
            if !flow.is_reached || flow.valid & !valid != 0 {
                flow.is_reached = true;
                flow.valid &= valid;
                pending.push(next);
            }
        }
    }
}

/// Up to 64 consecutive variables.
struct Batch<'l> {
    variables: &'l [(Variable, Option<Value>)],
    first: usize,
    /// For each slot, those of them that lie in it.
    occupants: ArenaVec<'l, u64>,
}

impl<'l> Batch<'l> {
    fn new(arena: &'l Arena, locals: &'l Locals<'_>) -> Self {
        let slots = locals.variables.iter().map(|(variable, _)| variable.slots().end).max();
        let occupants = filled(arena, slots.unwrap_or(0), 0);
        Self { variables: &locals.variables, first: 0, occupants }
    }

    fn select(&mut self, first: usize) {
        self.first = first;
        self.occupants.fill(0);
        for (bit, (variable, _)) in (0..u64::BITS).zip(&self.variables[first..]) {
            self.occupants[variable.slots()].iter_mut().for_each(|mask| *mask |= 1 << bit);
        }
    }

    /// The bit of an event's variable, or zero if that is in another batch.
    fn bit(&self, event: &Event) -> u64 {
        1_u64.unbounded_shl(event.variable.wrapping_sub(self.first as u32))
    }

    /// The variables that a store spoils, and the one that it then assigns.
    fn store(&self, event: &Event) -> (u64, u64) {
        let slots = self.variables[event.variable as usize].0.slots();
        (self.occupants[slots].iter().fold(0, |all, mask| all | mask), self.bit(event))
    }

    fn replay(&self, event: &Event, valid: &mut u64) -> Result<()> {
        match event.action {
            Action::Store => {
                let (spoiled, assigned) = self.store(event);
                *valid = *valid & !spoiled | assigned;
            }
            Action::Load(position) if self.bit(event) & !*valid != 0 => {
                let Variable { slot, content } = self.variables[event.variable as usize].0;
                let cause = format_args!("local {slot} does not hold {content} on every path");
                return Err(Rejection::new(cause).at(position));
            }
            Action::Load(_) => {}
        }
        Ok(())
    }
}
