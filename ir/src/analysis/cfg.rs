//! Block order and predecessors.

use crate::{ArenaVec, Block, Function, Table};

/// The reachable blocks in reverse postorder, and the edges between them seen from their far end.
#[derive(Debug)]
pub struct Cfg<'a> {
    order: ArenaVec<'a, Block>,
    rank: Table<'a, Block, u32>,
    /// Where each block's predecessors lie in `sources`.
    ranges: Table<'a, Block, (u32, u32)>,
    sources: ArenaVec<'a, Block>,
}

const UNREACHED: u32 = u32::MAX;

impl<'a> Cfg<'a> {
    /// Analyses `function`.
    pub fn new(function: &Function<'a>) -> Self {
        let mut rank = function.per_block(UNREACHED);
        let mut order = ArenaVec::with_capacity_in(function.order.len(), function.arena);
        let mut edge_counts = function.per_block(0);
        let visit = |block: Block| (block, function[block].terminator.successors());
        let mut path = ArenaVec::from_iter_in([visit(Block::ENTRY)], function.arena);
        rank[Block::ENTRY] = 0;
        while let Some((block, successors)) = path.last_mut() {
            // Visiting the last successor first puts the first one first in the order.
            let Some(next) = successors.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            edge_counts[next] += 1;
            if std::mem::replace(&mut rank[next], 0) == UNREACHED {
                path.push(visit(next));
            }
        }
        order.reverse();

        let mut ranges = function.per_block((0, 0));
        let mut edge_total = 0;
        for (&block, index) in order.iter().zip(0..) {
            rank[block] = index;
            ranges[block] = (edge_total, edge_total);
            edge_total += edge_counts[block];
        }
        let mut sources = crate::filled(function.arena, edge_total as usize, Block::ENTRY);
        for &block in &order {
            for next in function[block].terminator.successors() {
                sources[ranges[next].1 as usize] = block;
                ranges[next].1 += 1;
            }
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

    /// The source of each edge into `block`, in reverse postorder. A block with several such edges
    /// is listed once for each.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.ranges[block];
        &self.sources[start as usize..end as usize]
    }
}
