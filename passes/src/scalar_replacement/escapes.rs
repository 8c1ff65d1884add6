//! Which allocations can be replaced.
//!
//! Allocations that meet in phis form a *family*, which stays or goes as one. A phi gets a copy of
//! its input's fields. That is only right if they no longer change, so such a family may be stored to
//! only in the straight code after each allocation.

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{
    ArenaMap, ArenaVec, Block, Constant, Function, Inst, Instruction, Op, Table, Terminator, Value,
    arena_map,
};
use oatmill_model::layout::ObjectHeader;
use oatmill_model::{ClassName, Kind, Storage};

use super::allocations::{self, Allocation, Escape, MAX_SLOTS};
use super::locks;
use crate::shared::memory::{Location, Place};
use crate::shared::{self, Lists, proofs};

/// How many families of one function may lose their monitors. Each takes a walk of the graph.
const MAX_LOCKED: usize = 8;

/// A field by its offset, or an element by its index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot {
    pub(super) key: u32,
    pub(super) storage: Storage,
}

/// How the runtime would make an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blueprint<'a> {
    /// Its class, and its length if it is an array.
    New(ClassName<'a>, Option<u32>),
    Box(ClassName<'a>),
}

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Instance,
    Array {
        length: u32,
    },
    /// A call of `valueOf`. Nothing may ask for its identity, since it may be shared.
    Box,
    Phi,
}

#[derive(Clone, Copy)]
struct Member {
    origin: Origin,
    block: Block,
    /// Another of its family, or itself if it is the head. A family with a phi has one as its head.
    parent: Value,
    /// Of a head, whether its family has a box, and why it must stay.
    has_box: bool,
    escape: Option<Escape>,
}

/// The allocations and phis of a function, and what becomes of them.
pub(super) struct Objects<'a> {
    definitions: Definitions<'a>,
    members: Table<'a, Value, Option<Member>>,
    /// The slots that each family uses, by its head.
    slots: Lists<'a, Value, Slot>,
    /// By a family's head, the blueprint of all its allocations, if they have the same.
    blueprints: ArenaMap<'a, Value, Option<Blueprint<'a>>>,
    /// How often an object's monitor is held at an `assume`, unless that is never.
    locks: ArenaMap<'a, (Inst, Value), u8>,
}

impl<'a> Objects<'a> {
    /// Gives nothing if everything escapes.
    pub(super) fn find(function: &Function<'a>) -> Option<Self> {
        let mut allocations = allocations::list(function);
        let has_candidate = allocations.iter().any(|it| it.escape.is_none());
        let objects = has_candidate.then(|| Self::analyse(function, &mut allocations));
        let does_any_go = allocations::conclude(&allocations);
        objects.filter(|_| does_any_go)
    }

    /// Fills in the other escapes.
    fn analyse(function: &Function<'a>, allocations: &mut [Allocation<'a>]) -> Self {
        let mut objects = Self {
            definitions: Definitions::new(function),
            members: function.per_value(None),
            slots: Lists::new(function.arena, function.value_count()),
            blueprints: arena_map(function.arena),
            locks: arena_map(function.arena),
        };
        for &Allocation { block, object, instruction, escape } in &*allocations {
            let origin = match instruction.op {
                _ if escape.is_some() => continue,
                Op::New(_) => Origin::Instance,
                Op::NewArray(_) => match objects.index(function, instruction.args[0]) {
                    Some(length) if length as usize <= MAX_SLOTS => Origin::Array { length },
                    _ => continue,
                },
                _ => Origin::Box,
            };
            objects.admit(object, block, origin);
        }
        objects.join_families(function);
        let locked = objects.examine_uses(function);
        for (count, &object) in locked.iter().enumerate() {
            if objects.family(object).is_some()
                && (count >= MAX_LOCKED || !locks::are_held_when_released(function, object))
            {
                objects.escape(object, Escape::Locked);
            }
        }
        if shared::holds(function, |op| matches!(op, Op::Assume(_))) {
            objects.examine_states(function, allocations);
        }
        for allocation in allocations.iter_mut().filter(|it| it.escape.is_none()) {
            let head = objects.members[allocation.object].and_then(|it| objects.members[it.parent]);
            allocation.escape = head.map_or(Some(Escape::Long), |head| head.escape);
        }
        objects
    }

    /// The head of a value's family, if that is to be replaced.
    pub(super) fn family(&self, value: Value) -> Option<Value> {
        let head = self.members.get(value)?.as_ref()?.parent;
        self.members[head].is_some_and(|head| head.escape.is_none()).then_some(head)
    }

    /// The slots of a value that is to be replaced, in the same order for all of its family.
    pub(super) fn slots(&self, value: Value) -> impl Iterator<Item = Slot> {
        self.family(value).into_iter().flat_map(|head| self.slots.of(head))
    }

    /// What a value that is to be replaced would be made from.
    pub(super) fn blueprint(&self, value: Value) -> Option<Blueprint<'a>> {
        *self.blueprints.get(&self.family(value)?)?
    }

    pub(super) fn locks_at(&self, inst: Inst, object: Value) -> u8 {
        self.locks.get(&(inst, object)).copied().unwrap_or(0)
    }

    /// The slot that a load or a store uses, and its size, if that is certain.
    pub(super) fn slot(
        &self,
        function: &Function<'a>,
        access: &Instruction<'a>,
    ) -> Option<(Slot, Storage)> {
        let Location { place, storage, .. } = Location::of(access)?;
        let key = match place {
            Place::Field { offset, .. } => offset,
            Place::Element { array, index } => {
                let Origin::Array { length } = self.members[array]?.origin else { return None };
                self.index(function, index).filter(|&index| index < length)?
            }
            Place::Static { .. } => return None,
        };
        // Either may name the elements of an array of booleans.
        Some((Slot { key, storage: storage.max(Storage::Byte) }, storage))
    }

    fn index(&self, function: &Function<'a>, value: Value) -> Option<u32> {
        match self.definitions.constant(function, value)? {
            Constant::Int(number) => number.try_into().ok(),
            _ => None,
        }
    }

    fn admit(&mut self, value: Value, block: Block, origin: Origin) {
        let has_box = origin == Origin::Box;
        self.members[value] = Some(Member { origin, block, parent: value, has_box, escape: None });
    }

    fn has_box(&self, value: Value) -> bool {
        self.family(value).and_then(|head| self.members[head]).is_some_and(|head| head.has_box)
    }

    fn member(&mut self, value: Value) -> &mut Member {
        self.members[value].as_mut().expect("it was admitted")
    }

    /// Finds the head by halving the way there.
    fn head(&mut self, mut value: Value) -> Value {
        while self.member(value).parent != value {
            let parent = self.member(value).parent;
            self.member(value).parent = self.member(parent).parent;
            value = self.member(value).parent;
        }
        value
    }

    fn escape(&mut self, value: Value, escape: Escape) {
        if self.members[value].is_some() {
            let head = self.head(value);
            self.member(head).escape.get_or_insert(escape);
        }
    }

    /// Afterwards each member's parent is the head of its family.
    fn join_families(&mut self, function: &Function<'a>) {
        for &block in &function.order[1..] {
            let phis =
                function[block].params.iter().filter(|&&phi| function.kind(phi) == Kind::Ref);
            phis.for_each(|&phi| self.admit(phi, block, Origin::Phi));
        }
        for edge in function.order.iter().flat_map(|&block| function[block].terminator.edges()) {
            for (&phi, &input) in function[edge.target].params.iter().zip(edge.args) {
                if self.members[input].is_none() {
                    self.escape(phi, Escape::Merged);
                    continue;
                }
                let (head, other) = (self.head(phi), self.head(input));
                self.member(other).parent = head;
                let Member { has_box, escape, .. } = *self.member(other);
                self.member(head).has_box |= has_box;
                escape.inspect(|&escape| self.escape(head, escape));
            }
        }
        for value in self.members.keys() {
            if self.members[value].is_some() {
                self.member(value).parent = self.head(value);
            }
        }
    }

    /// Lets go of the families that are used in a way that needs an object, and returns the objects
    /// whose monitors are released.
    fn examine_uses(&mut self, function: &Function<'a>) -> ArenaVec<'a, Value> {
        let (mut locked, mut runs) = (ArenaVec::new_in(function.arena), None);
        for &block in &function.order {
            let is_use = |it: &&Instruction<'_>| !matches!(it.op, Op::Assume(_));
            for instruction in function.instructions(block).filter(is_use) {
                let Some((&first, rest)) = instruction.args.split_first() else { continue };
                let (of_first, of_rest) = Escape::through(instruction.op);
                rest.iter().for_each(|&arg| self.escape(arg, of_rest));
                let Some(head) = self.family(first) else { continue };
                let member = *self.member(first);
                let is_alone =
                    head == first && ![Origin::Phi, Origin::Box].contains(&member.origin);
                let is_harmless = match instruction.op {
                    Op::NullCheck | Op::MethodCheck(_) | Op::MarkConstructed => true,
                    Op::MonitorEnter => is_alone,
                    Op::MonitorExit => {
                        if locked.len() > MAX_LOCKED || !locked.contains(&first) {
                            locked.push(first);
                        }
                        is_alone
                    }
                    Op::Get(_) | Op::ArrayLoad(_) => self.add_slot(function, head, instruction),
                    Op::Put(..) | Op::ArrayStore(..) => {
                        self.add_slot(function, head, instruction)
                            && (is_alone
                                || member.origin == Origin::Instance && {
                                    let runs = runs.get_or_insert_with(|| straight_runs(function));
                                    runs[block] == runs[member.block]
                                })
                    }
                    _ => false,
                };
                if !is_harmless {
                    self.escape(first, of_first);
                }
            }
            match function[block].terminator {
                // Nothing but its own family can be the same as an object that has not escaped.
                Terminator::Branch { args: [left, right], .. }
                    if self.family(left) != self.family(right)
                        && !self.has_box(left)
                        && !self.has_box(right) => {}
                Terminator::Return(Some(result)) => self.escape(result, Escape::Returned),
                ref other => other.args().iter().for_each(|&arg| self.escape(arg, Escape::Used)),
            }
        }
        locked
    }

    /// Lets go of the families that the runtime could not make again from a frame state.
    fn examine_states(&mut self, function: &Function<'a>, allocations: &[Allocation<'a>]) {
        for &Allocation { object, instruction, .. } in allocations {
            let Some(head) = self.family(object) else { continue };
            let blueprint = match (instruction.op, self.member(object).origin) {
                (Op::New(class), _) => Some(Blueprint::New(class.name, None)),
                (Op::NewArray(class), Origin::Array { length }) => {
                    Some(Blueprint::New(class.name, Some(length)))
                }
                (op, _) => {
                    let (key, storage) = (
                        size_of::<ObjectHeader>() as u32,
                        function.kind(instruction.args[0]).into(),
                    );
                    let has_slot = self.note_slot(head, Slot { key, storage });
                    proofs::boxed_by(op)
                        .filter(|_| has_slot)
                        .map(|class| Blueprint::Box(class.name))
                }
            };
            let known = self.blueprints.entry(head).or_insert(blueprint);
            *known = blueprint.filter(|_| *known == blueprint);
        }
        let mut locked = ArenaVec::new_in(function.arena);
        for instruction in function.order.iter().flat_map(|&block| function.instructions(block)) {
            match (instruction.op, instruction.args) {
                (Op::MonitorEnter, &[object]) if self.family(object).is_some() => {
                    locked.push(object)
                }
                (Op::Assume(_), args) => {
                    args.iter().for_each(|&arg| self.examine_in_state(arg, args))
                }
                _ => {}
            }
        }
        locked.sort_unstable();
        locked.dedup();
        for (count, &object) in locked.iter().enumerate() {
            let note = |inst, depth| _ = self.locks.insert((inst, object), depth);
            if count >= MAX_LOCKED || !locks::count_at_assumptions(function, object, note) {
                self.escape(object, Escape::Locked);
            }
        }
    }

    fn examine_in_state(&mut self, value: Value, state: &[Value]) {
        let Some(head) = self.family(value) else { return };
        // Two members of a family may or may not be one object.
        let is_twin = |&other: &Value| other != value && self.family(other) == Some(head);
        if self.blueprint(value).is_none() || state.iter().any(is_twin) {
            self.escape(value, Escape::Assumed);
        }
    }

    /// Says whether the access has a slot.
    fn add_slot(&mut self, function: &Function<'a>, head: Value, access: &Instruction<'a>) -> bool {
        self.slot(function, access).is_some_and(|(slot, _)| self.note_slot(head, slot))
    }

    fn note_slot(&mut self, head: Value, slot: Slot) -> bool {
        if let Some(known) = self.slots.of(head).find(|known| known.key == slot.key) {
            return known == slot;
        }
        self.slots.push(head, slot);
        self.slots.of(head).count() <= MAX_SLOTS
    }
}

/// For each block, the nearest that has phis or several ways in, on the way back from it.
fn straight_runs<'a>(function: &Function<'a>) -> Table<'a, Block, Block> {
    let cfg = Cfg::new(function);
    let mut starts = function.per_block(Block::ENTRY);
    for &block in cfg.reverse_postorder() {
        starts[block] = match cfg.predecessors(block) {
            &[source] if function[block].params.is_empty() => starts[source],
            _ => block,
        };
    }
    starts
}
