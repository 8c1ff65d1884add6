//! The blocks laid end to end as traces: runs that are entered only at the top.
//!
//! What holds at one point of a trace holds for the rest of it, so a single walk can carry facts or
//! registers along, with no dominators and no fixed point.

use crate::{ArenaVec, Block, Function, Table, Terminator};

/// A layout of a function's blocks. It keeps their order, but that cold ones go last.
#[derive(Debug)]
pub struct Traces<'a> {
    blocks: ArenaVec<'a, Block>,
    /// Whether a block can be reached only from the one before it.
    continues: Table<'a, Block, bool>,
}

impl<'a> Traces<'a> {
    /// Lays out `function`.
    pub fn new(function: &Function<'a>) -> Self {
        Self::with_heads(function, [])
    }

    /// The same, but each of these blocks starts a trace.
    pub fn with_heads(function: &Function<'a>, heads: impl IntoIterator<Item = Block>) -> Self {
        let mut edges = function.per_block(0_u8);
        heads.into_iter().for_each(|head| edges[head] = 1);
        for &block in &function.order {
            let successors = function[block].terminator.successors();
            successors.for_each(|next| edges[next] = edges[next].saturating_add(1));
        }
        let is_cold = |block| Self::is_cold(function, block);
        let mut continues = function.per_block(false);
        let mut sequels = function.per_block(None);
        for &block in &function.order {
            let is_apt = |next: &Block| edges[*next] == 1;
            sequels[block] = match function[block].terminator {
                Terminator::Goto(edge) | Terminator::Try { normal: edge, .. } => {
                    Some(edge.target).filter(is_apt)
                }
                Terminator::Branch { if_true, if_false, .. } => [if_false.target, if_true.target]
                    .into_iter()
                    .find(|next| is_apt(next) && !is_cold(*next)),
                _ => None,
            };
            sequels[block].inspect(|&next| continues[next] = true);
        }

        let mut blocks = ArenaVec::with_capacity_in(function.order.len(), function.arena);
        for is_late in [false, true] {
            for &head in function.order.iter().filter(|&&block| !continues[block]) {
                if is_late == (head != Block::ENTRY && is_cold(head)) {
                    blocks.extend(std::iter::successors(Some(head), |&block| sequels[block]));
                }
            }
        }
        Self { blocks, continues }
    }

    /// Whether a block is marked so, or throws.
    pub fn is_cold(function: &Function<'_>, block: Block) -> bool {
        function[block].is_cold || matches!(function[block].terminator, Terminator::Throw { .. })
    }

    /// Every block, the entry first.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The blocks of each trace.
    pub fn iter(&self) -> impl Iterator<Item = &[Block]> {
        self.blocks.chunk_by(|_, &next| self.continues[next])
    }
}
