//! What is known at one point of a walk down the dominator tree.
//!
//! Nothing is undone when the walk leaves a block. Each entry names the block that it was learnt
//! in, and counts only where that block dominates.

use oatmill_ir::analysis::Dominators;
use oatmill_ir::{
    ArenaMap, BinaryOp, Block, Condition, Function, Instruction, Nullness, Op, Value, arena_map,
};
use oatmill_model::{ClassName, Kind};

use crate::shared::Lists;
use crate::shared::memory::Location;

/// How many of the latest properties of a value are consulted. This keeps the pass linear.
const PROPERTY_WINDOW: usize = 8;

/// Something that has been done, and that may have given a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event<'a> {
    /// An idempotent operation completed. The kind of its result tells conversions apart.
    Completed(Op<'a>, &'a [Value], Option<Kind>),
    /// A string or a mirror was loaded in this stretch of code without calls.
    Loaded(Op<'a>, u32),
    /// A location was read or written at this version of memory.
    Accessed(Location<'a>, u32),
    /// The class was initialised through its own slot, which finds its static fields.
    Initialized(ClassName<'a>),
    /// A static method of the class was called, so it is initialised; but that slot may be empty.
    Called(ClassName<'a>),
    /// The class was found to be the one that was compiled against.
    Admitted(ClassName<'a>),
    /// The code was found not to be withdrawn, since this safepoint.
    Valid(u32),
}

impl<'a> Event<'a> {
    /// The completion of an instruction, in a form that is the same for its equivalents.
    pub(super) fn completion(function: &Function<'a>, instruction: &Instruction<'a>) -> Self {
        use BinaryOp::{Add, And, Mul, Or, Xor};
        let (op, args) = match (instruction.op, instruction.args) {
            (op @ Op::Binary(Add | Mul | And | Or | Xor), &[left, right]) if left > right => {
                (op, &function.arena.alloc([right, left])[..])
            }
            (Op::InstanceOf(class, _), args) => (Op::InstanceOf(class, Nullness::MaybeNull), args),
            as_written => as_written,
        };
        Self::Completed(op, args, instruction.result.map(|result| function.kind(result)))
    }
}

/// Something that is true of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property<'a> {
    NotNull,
    NullOrInstanceOf(ClassName<'a>),
    /// It stands in this relation to the other value.
    Compares(Condition, Value),
}

pub(super) struct Knowledge<'f, 'a> {
    dominators: &'f Dominators<'a>,
    /// The block that the walk is in.
    pub(super) here: Block,
    events: ArenaMap<'a, Event<'a>, (Block, Option<Value>)>,
    properties: Lists<'a, Value, (Block, Property<'a>)>,
}

impl<'f, 'a> Knowledge<'f, 'a> {
    pub(super) fn new(function: &Function<'a>, dominators: &'f Dominators<'a>) -> Self {
        let mut events = arena_map(function.arena);
        events.reserve(function.size() / 2);
        let properties = Lists::new(function.arena, function.value_count());
        Self { dominators, here: Block::ENTRY, events, properties }
    }

    fn holds_here(&self, origin: Block) -> bool {
        self.dominators.dominates(origin, self.here)
    }

    /// If the event happened on every way here, the value that it gave.
    pub(super) fn recall(&self, event: Event<'a>) -> Option<Option<Value>> {
        self.recall_in(self.here, event)
    }

    /// Likewise, for the end of a block that the walk has passed.
    pub(super) fn recall_in(&self, block: Block, event: Event<'a>) -> Option<Option<Value>> {
        let &(origin, value) = self.events.get(&event)?;
        self.dominators.dominates(origin, block).then_some(value)
    }

    /// Notes an event, unless it is known already.
    pub(super) fn record(&mut self, event: Event<'a>, value: Option<Value>) {
        let known = self.events.entry(event).or_insert((self.here, value));
        if !self.dominators.dominates(known.0, self.here) {
            *known = (self.here, value);
        }
    }

    pub(super) fn properties(&self, value: Value) -> impl Iterator<Item = Property<'a>> {
        let latest = self.properties.of(value).take(PROPERTY_WINDOW);
        latest.filter(|&(origin, _)| self.holds_here(origin)).map(|(_, property)| property)
    }

    pub(super) fn add_property(&mut self, value: Value, property: Property<'a>) {
        // The walk never returns to a subtree that it has left.
        while self.properties.of(value).next().is_some_and(|(origin, _)| !self.holds_here(origin)) {
            self.properties.pop(value);
        }
        self.properties.push(value, (self.here, property));
    }
}
