//! The state of memory as a version number for each region, and what a loop does to it.
//!
//! Versions come from the walk's clock. Two points at which a region has one version see the same
//! contents there.

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{Block, Function, Program, Table};
use oatmill_model::ClassName;

use crate::shared::memory::{self, Region, Regions};

#[derive(Clone, Copy, Default)]
pub(super) struct Versions {
    regions: [u32; Region::COUNT],
    /// Changes at each safepoint, where the code may be withdrawn.
    pub(super) safepoint: u32,
}

impl Versions {
    pub(super) fn of(&self, region: Region) -> u32 {
        self.regions[region.index()]
    }

    /// `now` has never been a version before.
    pub(super) fn renew(&mut self, regions: Regions, now: u32) {
        if regions == Regions::ALL {
            self.regions = [now; _];
        } else {
            regions.iter().for_each(|region| self.regions[region.index()] = now);
        }
    }

    /// Keeps the versions that `other` has too.
    pub(super) fn merge(&mut self, other: &Self, now: u32) {
        let regions = self.regions.iter_mut().zip(other.regions);
        for (ours, theirs) in regions.chain([(&mut self.safepoint, other.safepoint)]) {
            *ours = if *ours == theirs { theirs } else { now };
        }
    }
}

/// What a loop may change.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes<'a> {
    regions: Regions,
    /// It may change anything if one of these is not initialised yet.
    classes: [Option<ClassName<'a>>; 4],
}

impl<'a> Changes<'a> {
    /// The changes of each loop, by its header.
    pub(super) fn of_loops(
        function: &Function<'a>,
        program: &dyn Program,
        cfg: &Cfg<'a>,
        dominators: &Dominators<'a>,
    ) -> Table<'a, Block, Self> {
        let loops = Loops::new(function, cfg, dominators);
        let mut table = function.per_block(Self::default());
        for &block in cfg.reverse_postorder().iter().rev() {
            let Some(header) = loops.innermost(block) else { continue };
            for instruction in function.instructions(block) {
                let regions = Regions::changed_by(instruction, program);
                match memory::initialized_by(instruction.op).filter(|_| regions != Regions::NONE) {
                    Some(class) => table[header].add_class(class),
                    None => table[header].regions |= regions,
                }
            }
            if let Some(outer) = loops.enclosing(block).filter(|_| block == header) {
                let Self { regions, classes } = table[header];
                table[outer].regions |= regions;
                classes.into_iter().flatten().for_each(|class| table[outer].add_class(class));
            }
        }
        table
    }

    fn add_class(&mut self, class: ClassName<'a>) {
        match self.classes.iter_mut().find(|place| place.is_none_or(|held| held == class)) {
            Some(place) => *place = Some(class),
            None => self.regions |= Regions::ALL,
        }
    }

    pub(super) fn regions(&self, is_initialized: impl Fn(ClassName<'a>) -> bool) -> Regions {
        let mut regions = self.regions;
        if !self.classes.into_iter().flatten().all(is_initialized) {
            regions |= Regions::ALL;
        }
        regions
    }
}
