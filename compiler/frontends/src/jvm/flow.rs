//! Control flow, and how the operand stack crosses edges.
//!
//! If all edges to a run are known by the time it is translated, as those of `?:` are, only the
//! entries on which they differ are moved to registers. Otherwise all are.

use std::cmp::Reverse;

use oatmill_ir::{Arena, ArenaMap, ArenaVec, Block, Case, Condition, Position, Value, arena_map};
use oatmill_model::Kind;

use super::Translator;
use super::outline::RunId;
use super::stack::Entry;
use super::subroutine::Context;
use crate::emit::Handlers;
use crate::rejection::{Rejection, Result, require};

/// The first class version without subroutines.
const NO_SUBROUTINES: u16 = 51;

/// One copy of a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    run: RunId,
    context: Context,
}

/// A place that some edge leads to.
struct Node<'a> {
    label: Block,
    /// The stack that it starts with, once that is decided.
    stack: Option<&'a [Entry]>,
    /// The edges that came before that.
    arrivals: ArenaVec<'a, Arrival<'a>>,
}

#[derive(Clone, Copy)]
struct Arrival<'a> {
    /// Where moves for this edge can be added.
    block: Block,
    position: Position,
    stack: &'a [Entry],
}

pub(super) struct Nodes<'a> {
    all: ArenaMap<'a, Place, Node<'a>>,
    /// Those not yet translated, in order, so that the first in the code is at the end.
    pending: ArenaVec<'a, Reverse<Place>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self { all: arena_map(arena), pending: ArenaVec::new_in(arena) }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn translate_reachable_runs(&mut self) -> Result<()> {
        self.fall_into(Position(0))?;
        while let Some(Reverse(place)) = self.nodes.pending.pop() {
            self.enter(place)?;
            if let Some(next) = self.translate_run(place.run)? {
                self.fall_into(next)?;
            }
        }
        Ok(())
    }

    /// Goes on in the same block for as long as runs have no other way in.
    fn fall_into(&mut self, mut position: Position) -> Result<()> {
        loop {
            let place = self.place_at(position)?;
            if self.outline.exact_edges(place.run) != Some(1) {
                return self.jump(place);
            }
            let Some(next) = self.translate_run(place.run)? else { return Ok(()) };
            position = next;
        }
    }

    /// Returns where the next run starts, if the block has not ended.
    fn translate_run(&mut self, id: RunId) -> Result<Option<Position>> {
        let run = &self.outline[id];
        let (instructions, end, last) = (run.instructions, run.end, run.last().bytecode);
        if self.context != Context::MAIN {
            let bytes = (end.0 - run.start().0) as usize;
            self.budget.spend(bytes * super::STEPS_PER_INLINED_BYTE + run.handlers.len())?;
        }
        let mut handlers = Handlers::NONE;
        for index in (0..run.handlers.len()).rev() {
            let handler = self.outline[id].handlers[index];
            let label = self.node(self.place_at(handler.position)?).label;
            handlers = self.emit.handlers(handler.class, label, handlers);
        }
        self.emit.cover(handlers);
        self.translate_instructions(instructions, end)?;
        Ok((!last.transfers_control()).then_some(end))
    }

    pub(super) fn goto(&mut self, target: Position) -> Result<()> {
        self.jump(self.place_at(target)?)
    }

    pub(super) fn branch(
        &mut self,
        condition: Condition,
        args: [Value; 2],
        if_true: Position,
        if_false: Position,
    ) -> Result<()> {
        let (if_true, if_false) = (self.edge(if_true)?, self.edge(if_false)?);
        self.emit.branch(condition, args, if_true, if_false);
        Ok(())
    }

    pub(super) fn switch(&mut self, targets: &[(i32, Position)], default: Position) -> Result<()> {
        let value = self.stack.pop(Kind::Int)?;
        let mut cases = ArenaVec::with_capacity_in(targets.len(), self.emit.arena());
        for &(key, target) in targets {
            cases.push(Case { key, edge: self.edge(target)?.into() });
        }
        let default = self.edge(default)?;
        self.emit.switch(value, cases.into_bump_slice(), default);
        Ok(())
    }

    pub(super) fn call_subroutine(&mut self, target: Position, next: Position) -> Result<()> {
        let version = self.pool.version();
        require!(version < NO_SUBROUTINES, "class version {version} does not allow jsr");
        let run = self.place_at(target)?.run;
        let context = self.subroutines.call(self.context, run, next)?;
        self.stack.push(Entry::ReturnAddress(context))?;
        self.jump(Place { run, context })
    }

    pub(super) fn return_from_subroutine(&mut self, slot: u16) -> Result<()> {
        let block = self.emit.current_block();
        let is_in_slot =
            |context| self.locals.try_load_address(block, slot, context, self.position);
        let call = self.subroutines.returning(self.context, slot, is_in_slot)?;
        self.context = call.caller;
        self.goto(call.returns_to)
    }

    fn place_at(&self, position: Position) -> Result<Place> {
        let run = self.outline.run_at(position);
        let run = run.ok_or_else(|| Rejection::new("control runs off the end of the code"))?;
        Ok(Place { run, context: self.subroutines.context_at(run, self.context) })
    }

    /// Makes the node if it is new, and puts it in line.
    fn node(&mut self, place: Place) -> &mut Node<'a> {
        let Nodes { all, pending } = &mut self.nodes;
        all.entry(place).or_insert_with(|| {
            let (run, arena) = (&self.outline[place.run], self.emit.arena());
            pending
                .insert(pending.partition_point(|&other| other < Reverse(place)), Reverse(place));
            // An exception empties the stack, so no entry can name this register when it changes.
            let stack = run.is_handler.then(|| {
                &*arena.alloc_slice_copy(&[Entry::Shared(self.emit.exception(), Kind::Ref)])
            });
            Node { label: self.emit.label(run.start()), stack, arrivals: ArenaVec::new_in(arena) }
        })
    }

    /// The block that one of several edges from the current block should lead to.
    fn edge(&mut self, target: Position) -> Result<Block> {
        let place = self.place_at(target)?;
        if self.stack.entries().is_empty() || self.outline.exact_edges(place.run) == Some(1) {
            return self.arrive(place);
        }
        // The edge's moves need a block that is its alone.
        let (source, own) = (self.emit.current_block(), self.emit.block());
        self.emit.begin(own);
        self.jump(place)?;
        self.emit.resume(source);
        Ok(own)
    }

    fn jump(&mut self, place: Place) -> Result<()> {
        let label = self.arrive(place)?;
        self.emit.goto(label);
        Ok(())
    }

    /// Brings the stack to a place, and returns its label.
    fn arrive(&mut self, place: Place) -> Result<Block> {
        self.budget.spend(self.stack.entries().len())?;
        let stack = &*self.emit.arena().alloc_slice_copy(self.stack.entries());
        let arrival = Arrival { block: self.emit.current_block(), position: self.position, stack };
        let node = self.node(place);
        let (label, decided) = (node.label, node.stack);
        if let Some(earlier) = decided.or(node.arrivals.first().map(|first| first.stack)) {
            check_merge(stack, earlier)?;
        }
        match decided {
            Some(expected) => self.move_at_once(stack, expected),
            None => node.arrivals.push(arrival),
        }
        Ok(label)
    }

    /// Begins a node's block with its stack.
    fn enter(&mut self, place: Place) -> Result<()> {
        let arena = self.emit.arena();
        let edges = self.outline.exact_edges(place.run);
        let node = self.nodes.all.get_mut(&place).expect("a pending place has a node");
        let arrivals = &node.arrivals;
        let stack = *node.stack.get_or_insert_with(|| {
            let is_complete = edges == Some(arrivals.len() as u32);
            arena.alloc_slice_fill_with(arrivals[0].stack.len(), |depth| {
                let entry = arrivals[0].stack[depth];
                let is_common = |arrival: &Arrival<'_>| arrival.stack[depth] == entry;
                match entry {
                    _ if is_complete && arrivals.iter().all(is_common) => entry,
                    Entry::ReturnAddress(_) => entry,
                    Entry::Temporary(_, kind) | Entry::Shared(_, kind) => {
                        Entry::Shared(self.emit.register(kind), kind)
                    }
                }
            })
        });
        for arrival in arrivals.iter().filter(|_| !stack.is_empty()) {
            self.emit.resume(arrival.block);
            self.emit.at(arrival.position);
            moves(arrival.stack, stack).for_each(|(to, from)| self.emit.copy(to, from));
        }
        self.emit.begin(node.label);
        self.context = place.context;
        self.position = self.outline[place.run].start();
        self.stack.reset(stack)
    }

    /// Around a loop, the sources may be the destinations in another order.
    fn move_at_once(&mut self, stack: &[Entry], expected: &[Entry]) {
        let is_tangled = moves(stack, expected).nth(1).is_some();
        self.args.clear();
        for (_, from) in moves(stack, expected) {
            self.args.push(if is_tangled { self.emit.snapshot(from) } else { from });
        }
        moves(stack, expected)
            .zip(&self.args)
            .for_each(|((to, _), &from)| self.emit.copy(to, from));
    }
}

/// The destination and the source for each entry in which two stacks differ.
fn moves(from: &[Entry], to: &[Entry]) -> impl Iterator<Item = (Value, Value)> {
    let pairs = to.iter().zip(from).filter_map(|(to, from)| to.value().zip(from.value()));
    pairs.filter(|(to, from)| to != from)
}

fn check_merge(stack: &[Entry], earlier: &[Entry]) -> Result<()> {
    let (depth, other) = (stack.len(), earlier.len());
    require!(depth == other, "a stack of {depth} values meets one of {other}");
    for (one, other) in stack.iter().zip(earlier) {
        let (one, other) = (one.content(), other.content());
        require!(one == other, "{one} on the stack meets {other} from another path");
    }
    Ok(())
}
