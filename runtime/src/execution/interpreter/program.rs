//! One method's instructions, and the tables beside them.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use oatmill_ir::{Block, Entity};

use super::hotness::Hotness;
use super::instruction::Instruction;
use super::liveness::Liveness;
use super::profile::Profile;
use super::site::{Sites, SymbolicRef};
use super::source_map::SourceMap;
use super::study::Study;
use crate::execution::prelude::*;
use crate::ground::AnnexOf;

/// A method's bytecode in the form that is run.
#[derive(Debug)]
pub(crate) struct Program {
    pub(super) method: Method,
    pub(super) code: Box<[Instruction]>,
    /// The words of its frame.
    pub(super) size: usize,
    /// Those, and the words that its calls fill of the next frame.
    pub(super) extent: usize,
    pub(super) switches: Box<[Switch]>,
    /// One for each instruction.
    pub(super) origins: Box<[Origin]>,
    pub(super) sites: Sites,
    /// Whether each register is for references.
    pub(super) is_reference: Box<[bool]>,
    pub(super) liveness: OnceLock<Liveness>,
    pub(super) hotness: Hotness,
    pub(super) study: Study,
    pub(super) profile: OnceLock<Box<Profile>>,
    pub(super) source_map: OnceLock<Box<SourceMap>>,
}

/// What is needed of an instruction only off the quick path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// The offset of its bytecode.
    pub(super) position: u32,
    /// The index of the instruction that takes its exceptions.
    pub(super) handler: Option<NonZeroU32>,
    /// The index of its site if it names something, or its packed [`Fork`] if it is a branch.
    pub(super) subject: u32,
}

impl Origin {
    pub(super) fn fork(self) -> Fork {
        Fork { block: Block::new(self.subject as usize >> 1), is_negated: self.subject & 1 != 0 }
    }
}

/// The `Branch` of the IR that an instruction stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fork {
    pub(super) block: Block,
    /// Whether the instruction jumps to its false side.
    pub(super) is_negated: bool,
}

impl Fork {
    pub(super) fn pack(self) -> u32 {
        (self.block.index() as u32) << 1 | u32::from(self.is_negated)
    }
}

// SAFETY: it is the one annex of methods.
unsafe impl AnnexOf<Method> for Program {}

impl Program {
    pub(super) fn source_map(&self) -> &SourceMap {
        self.source_map.get_or_init(|| Box::new(SourceMap::of(self.method)))
    }

    pub(super) fn index_of(&self, instruction: &Instruction) -> usize {
        self.code.element_offset(instruction).expect("the instruction is this program's")
    }

    pub(super) fn origin(&self, instruction: &Instruction) -> Origin {
        self.origins[self.index_of(instruction)]
    }

    pub(super) fn site(&self, instruction: &Instruction) -> SymbolicRef<'_> {
        self.sites.get(self.origin(instruction).subject)
    }
}

/// Where a switch leads, as distances from it.
#[derive(Debug)]
pub(super) struct Switch {
    /// Keys with their distances, ascending.
    cases: Box<[(i32, i32)]>,
    default: i32,
}

impl Switch {
    /// Small gaps between the keys are filled, so that most tables can be indexed.
    pub(super) fn new(cases: impl ExactSizeIterator<Item = (i32, i32)>, default: i32) -> Self {
        const MAX_GAP: u32 = 16;
        let mut filled: Vec<(i32, i32)> = Vec::with_capacity(cases.len());
        for case @ (key, _) in cases {
            if let Some(&(last, _)) = filled.last()
                && key.abs_diff(last) <= MAX_GAP
            {
                filled.extend((last + 1..key).map(|key| (key, default)));
            }
            filled.push(case);
        }
        Self { cases: filled.into(), default }
    }

    #[inline]
    pub(super) fn distance(&self, key: i32) -> isize {
        let first = self.cases.first().map_or(0, |case| case.0);
        let distance = match self.cases.get(key.wrapping_sub(first) as usize) {
            Some(&(found, distance)) if found == key => distance,
            _ => (self.cases.binary_search_by_key(&key, |case| case.0))
                .map_or(self.default, |index| self.cases[index].1),
        };
        distance as isize
    }

    pub(super) fn distances(&self) -> impl Iterator<Item = isize> {
        self.cases.iter().map(|case| case.1).chain([self.default]).map(|distance| distance as isize)
    }
}
