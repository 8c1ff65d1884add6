//! Block order and predecessors.

use crate::{ArenaVec, Block, Function, Table};

/// The reachable blocks in reverse postorder, and the edges between them seen from their far end.
#[derive(Debug)]
pub struct Cfg<'a> {
    order: ArenaVec<'a, Block>,
    rank: Table<'a, Block, u32>,
    /// Where each block's predecessors lie in `sources`.
    ranges: Table<'a, Block, (u32, u32)>,
    sources: &'a [Block],
}

const UNREACHED: u32 = u32::MAX;

/// What the depth-first search has yet to do.
enum Step {
    Enter(Block),
    Leave(Block),
}

impl<'a> Cfg<'a> {
    /// Analyses `function`.
    pub fn new(function: &Function<'a>) -> Self {
        let (arena, count) = (function.arena, function.order.len());
        let mut rank = function.per_block(UNREACHED);
        let mut order = ArenaVec::with_capacity_in(count, arena);
        // Until they are placed, the end of each range counts its edges.
        let mut ranges = function.per_block((0, 0));
        let mut steps = ArenaVec::with_capacity_in(2 * count, arena);
        steps.push(Step::Enter(Block::ENTRY));
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(block) => order.push(block),
                Step::Enter(block) if std::mem::replace(&mut rank[block], 0) != UNREACHED => {}
                Step::Enter(block) => {
                    steps.push(Step::Leave(block));
                    // Entering the last successor first puts the first one first in the order.
                    function[block].terminator.successors().for_each(|next| {
                        ranges[next].1 += 1;
                        steps.push(Step::Enter(next));
                    });
                }
            }
        }
        order.reverse();

        let mut edge_total = 0;
        for (&block, index) in order.iter().zip(0..) {
            rank[block] = index;
            edge_total += std::mem::replace(&mut ranges[block], (edge_total, edge_total)).1;
        }
        let sources = arena.alloc_slice_fill_copy(edge_total as usize, Block::ENTRY);
        for &block in &order {
            function[block].terminator.successors().for_each(|next| {
                sources[ranges[next].1 as usize] = block;
                ranges[next].1 += 1;
            });
        }
        Self { order, rank, ranges, sources }
    }

    /// The reachable blocks, each before its successors except along the edges that close cycles.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's place in [`Self::reverse_postorder`].
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    /// Whether a path leads to it from the entry.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != UNREACHED
    }

    /// Whether no two edges lead to one block, as in most methods.
    pub fn is_tree(&self) -> bool {
        self.sources.len() < self.order.len()
    }

    /// Whether an edge between these reachable blocks closes a cycle.
    pub fn closes_cycle(&self, source: Block, target: Block) -> bool {
        self.rank(source) >= self.rank(target)
    }

    /// The source of each edge into `block` that closes a cycle.
    pub fn latches(&self, block: Block) -> impl Iterator<Item = Block> {
        let sources = self.predecessors(block).iter().rev().copied();
        sources.take_while(move |&source| self.closes_cycle(source, block))
    }

    /// Whether an edge into `block` closes a cycle.
    pub fn starts_cycle(&self, block: Block) -> bool {
        self.latches(block).next().is_some()
    }

    /// Whether any edge does.
    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| self.starts_cycle(block))
    }

    /// The source of each edge into `block`, in reverse postorder. A block with several such edges
    /// is listed once for each.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.ranges[block];
        &self.sources[start as usize..end as usize]
    }
}
