//! The calls and faults of a method, and the roots at each.

use oatmill_ir::{Arena, ArenaVec, Block, Position, Table};
use oatmill_oat::{Resumption, Site, SiteKind};

use super::Generator;
use super::frame::Cell;
use super::values::Values;
use crate::Part;
use crate::abi::ROOT_SIZE;
use crate::machine::Assembler;
use crate::package::Package;

/// What the runtime must know of a frame that is stopped at a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    handler: Option<Block>,
    /// A range of the list of roots.
    roots: (u32, u32),
    resumption: Resumption,
}

pub(super) struct Sites<'a> {
    all: ArenaVec<'a, (Site, Stop)>,
    /// Those of each stop, by their distance below the frame pointer.
    roots: ArenaVec<'a, u32>,
}

impl<'a> Sites<'a> {
    pub(super) fn new(arena: &'a Arena, expected: usize) -> Self {
        let roots = ArenaVec::with_capacity_in(2 * expected, arena);
        Self { all: ArenaVec::with_capacity_in(expected, arena), roots }
    }

    pub(super) fn add(&mut self, native_pc: u32, kind: SiteKind, position: Position, stop: Stop) {
        self.all.push((Site { native_pc, kind, bytecode_pc: position.0, handler: None }, stop));
    }

    pub(super) fn offsets(&mut self) -> impl Iterator<Item = &mut u32> {
        self.all.iter_mut().map(|(site, _)| &mut site.native_pc)
    }

    pub(super) fn has_one_at(&self, offset: u32) -> bool {
        self.all.last().is_some_and(|(site, _)| site.native_pc == offset)
    }

    /// The distance of root 0 below the frame pointer.
    pub(super) fn deepest_root(&self) -> Option<u32> {
        self.roots.iter().copied().max()
    }

    pub(super) fn resumptions(&self) -> &'a [Resumption] {
        self.all.bump().alloc_slice_fill_iter(self.all.iter().map(|(_, stop)| stop.resumption))
    }

    /// `starts` has the offset of each handler.
    pub(super) fn package(
        mut self,
        package: &mut Package<'_, '_>,
        starts: &Table<'_, Block, u32>,
        deepest_root: u32,
    ) {
        package.add_pc_table(self.all.iter().map(|&(site, Stop { handler, .. })| Site {
            handler: handler.map(|handler| starts[handler]),
            ..site
        }));
        self.roots.iter_mut().for_each(|root| *root = (deepest_root - *root) / ROOT_SIZE);
        let ranges = self.all.iter().map(|(_, stop)| stop.roots.0 as usize..stop.roots.1 as usize);
        package.add_gc_map(ranges.map(|range| &self.roots[range]));
    }
}

impl<A: Assembler> Generator<'_, '_, A> {
    /// For a call that the current step returns from, once the cache has been flushed.
    pub(super) fn stop_for_return(&mut self) -> Stop {
        let start = self.sites.roots.len();
        self.sites.roots.extend(self.values.local_roots.iter().map(|cell| cell.0));
        self.stop(start, None)
    }

    /// For a call that only throws. What the handler does not need is then dead.
    pub(super) fn stop_for_throw(&mut self) -> Stop {
        match self.step.handler {
            Some(handler) => self.stop(self.sites.roots.len(), Some(handler)),
            None => Stop::default(),
        }
    }

    /// Completes the roots from `start` on with the globals that are live into `block`, or else
    /// after the step.
    fn stop(&mut self, start: usize, block: Option<Block>) -> Stop {
        let live = block.map_or(self.step.survivors, |block| self.liveness.live_in(block));
        for value in self.liveness.members(live) {
            let Cell(distance) = self.values.cell_of(value, oatmill_model::Kind::Ref);
            self.sites.roots.push(distance);
        }
        // The deepest is the first.
        self.sites.roots[start..].sort_unstable_by(|a, b| b.cmp(a));
        let Values { homes, whereabouts, .. } = &mut self.values;
        let resumption = match (homes, self.step.part) {
            (Some(homes), Part::Inst(inst)) => homes.at_call(inst, |value| whereabouts[value]),
            _ => Resumption::default(),
        };
        let roots = (start as u32, self.sites.roots.len() as u32);
        Stop { handler: self.step.handler, roots, resumption }
    }
}
