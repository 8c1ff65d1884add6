//! Loads and stores that are not needed.

use oatmill_ir::{Block, Constant, Edge, Effects, Inst, Instruction, Op, Terminator, Value};
use oatmill_model::Storage;

use super::knowledge::Event;
use super::{LOADS_REMOVED, Numbering, STORES_REMOVED};
use crate::remark;
use crate::remarks::the;
use crate::shared;
use crate::shared::memory::{self, Location, Region, Regions};

/// A load becomes a phi only at a block with no more edges into it, and no more phis, than these.
const MAX_SOURCES: usize = 4;
const MAX_PHIS: usize = 8;

/// The latest store to each region, while it is certain that nothing has seen it.
#[derive(Default)]
pub(super) struct UnseenStores {
    regions: Regions,
    stores: [Option<Inst>; Region::COUNT],
}

impl UnseenStores {
    pub(super) fn clear(&mut self) {
        self.regions = Regions::NONE;
    }
}

/// A load whose region nothing has changed since `merge`.
#[derive(Clone, Copy)]
pub(super) struct MergedLoad {
    inst: Inst,
    merge: Block,
}

impl<'a> Numbering<'_, 'a> {
    pub(super) fn access(&self, location: Location<'a>) -> Event<'a> {
        Event::Accessed(location, self.versions.of(location.region))
    }

    /// Whether it lies in an object that was allocated after the last change to its region.
    pub(super) fn is_untouched(&self, location: Location<'a>) -> bool {
        let birth = location.owner().map_or(0, |owner| self.births[owner]);
        birth > self.versions.of(location.region)
    }

    /// Whether a store would leave a location as it is.
    pub(super) fn holds_already(&self, location: Location<'a>, value: Value) -> bool {
        let zero = Constant::zero(location.storage.kind());
        self.is_untouched(location) && self.constant(value) == Some(zero)
            || self.knowledge.recall(self.access(location)) == Some(Some(value))
    }

    /// Takes note of what an instruction does to memory, even if it throws.
    pub(super) fn touch_memory(&mut self, inst: Inst, instruction: &Instruction<'a>) {
        let effects = instruction.op.effects();
        if effects.contains(Effects::SAFEPOINT) {
            self.versions.safepoint = self.tick();
        }
        if !effects.intersects(Effects::THROWS | Effects::READS | Effects::WRITES) {
            return;
        }
        let location = Location::of(instruction);
        match location {
            None => self.unseen.clear(),
            Some(location) if effects.contains(Effects::WRITES) => self.overwrite(inst, location),
            Some(location) => {
                self.unseen.regions.remove(location.region);
                self.note_if_merged(inst, location);
            }
        }
        if effects.contains(Effects::WRITES)
            && !memory::initialized_by(instruction.op).is_some_and(|it| self.is_initialized(it))
        {
            let now = self.tick();
            self.versions.renew(Regions::changed_by(instruction, self.program), now);
        }
    }

    fn overwrite(&mut self, inst: Inst, location: Location<'a>) {
        if let Some(earlier) = self.unseen.stores[location.region.index()].replace(inst)
            && self.unseen.regions.contains(location.region)
            && Location::of(&self.function[earlier]) == Some(location)
        {
            let Instruction { op, position, .. } = self.function[earlier];
            remark!(STORES_REMOVED, position, "{} goes: it is overwritten unread", the(op));
            self.function.remove(earlier);
        }
        self.unseen.regions |= location.region.into();
    }

    fn note_if_merged(&mut self, inst: Inst, location: Location<'a>) {
        let version = self.versions.of(location.region);
        if let Ok(index) = self.merges.binary_search_by_key(&version, |&(version, _)| version) {
            self.merged_loads.push(MergedLoad { inst, merge: self.merges[index].1 });
        }
    }

    /// Replaces a load by a phi, if every way into its merge knows what it would find. This waits
    /// until the walk is over, and has seen the back edges.
    pub(super) fn load_from_phi(&mut self, MergedLoad { inst, merge }: MergedLoad) -> Option<()> {
        let load = self.function[inst];
        let (location, result) = (Location::of(&load)?, load.result?);
        let sources = self.cfg.predecessors(merge);
        if sources.len() > MAX_SOURCES || self.function[merge].params.len() >= MAX_PHIS {
            return None;
        }
        let mut inputs = [None; MAX_SOURCES];
        for (index, &source) in sources.iter().enumerate() {
            let Some(versions) = self.exit_versions(source, merge) else { continue };
            if let Terminator::Switch { .. } = self.function[source].terminator {
                return None;
            }
            let access = Event::Accessed(location, versions.of(location.region));
            let value = self.knowledge.recall_in(source, access)??;
            inputs[index] = (!sources[..index].contains(&source)).then_some((source, value));
        }
        let (arena, phi) = (self.function.arena, self.function.add_value(location.storage.kind()));
        self.function[merge].params.push(phi);
        for (source, value) in inputs.into_iter().flatten() {
            self.function[source].terminator.map_edges(arena, |edge| match edge.target == merge {
                true => Edge { args: shared::extended(arena, edge.args, [value]), ..edge },
                false => edge,
            });
        }
        remark!(LOADS_REMOVED, load.position, "{} goes: each way here has its value", the(load.op));
        self.aliases.replace(result, phi);
        self.function.remove(inst);
        Some(())
    }

    /// A store's arguments, less a `Narrow` that its own truncation repeats.
    pub(super) fn without_narrowing(&self, args: &'a [Value], storage: Storage) -> &'a [Value] {
        let last = args.len() - 1;
        match self.definition(args[last]) {
            Some(Instruction { op: Op::Narrow(narrow), args: &[wide], .. })
                if ![narrow, storage].contains(&Storage::Boolean)
                    && narrow.size() >= storage.size() =>
            {
                shared::extended(self.function.arena, &args[..last], [wide])
            }
            _ => args,
        }
    }
}
