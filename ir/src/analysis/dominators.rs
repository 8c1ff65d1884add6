//! Which blocks lie on every path to which others.
//!
//! The algorithm is Lengauer and Tarjan's with path compression. Iterating to a fixed point is
//! shorter, but quadratic when thousands of blocks in a row lead to one handler.

use super::Cfg;
use crate::{ArenaVec, Block, Function, Table};

/// The dominator tree of the reachable blocks.
#[derive(Debug)]
pub struct Dominators<'a> {
    nodes: Table<'a, Block, Node>,
    preorder: ArenaVec<'a, Block>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    idom: Option<Block>,
    /// Where the block's subtree lies in `preorder`. It is empty for an unreachable block.
    start: u32,
    size: u32,
}

impl<'a> Dominators<'a> {
    /// Analyses `function`.
    pub fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let order = cfg.reverse_postorder();
        let mut nodes = function.per_block(Node::default());
        if cfg.is_tree() {
            order[1..]
                .iter()
                .for_each(|&block| nodes[block].idom = Some(cfg.predecessors(block)[0]));
        } else {
            for (block, idom) in Search::new(function).immediate_dominators(cfg) {
                nodes[block].idom = Some(idom);
            }
        }
        for &block in order.iter().rev() {
            nodes[block].size += 1;
            if let Some(idom) = nodes[block].idom {
                nodes[idom].size += nodes[block].size;
            }
        }
        let mut preorder = crate::filled(function.arena, order.len(), Block::ENTRY);
        let mut placed = function.per_block(1);
        for &block in order {
            if let Some(idom) = nodes[block].idom {
                nodes[block].start = nodes[idom].start + placed[idom];
                placed[idom] += nodes[block].size;
                preorder[nodes[block].start as usize] = block;
            }
        }
        Self { nodes, preorder }
    }

    /// The nearest other block that dominates it. The entry has none, nor has an unreachable block.
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[block].idom
    }

    /// The blocks whose [`Self::idom`] it is, in reverse postorder.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let mut rest = self.subtree(block).get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let child = *rest.first()?;
            rest = &rest[self.nodes[child].size as usize..];
            Some(child)
        })
    }

    /// Whether both are reachable and every path to `block` passes `ancestor`, which may be itself.
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let (outer, inner) = (self.nodes[ancestor], self.nodes[block]);
        inner.size != 0 && inner.start.wrapping_sub(outer.start) < outer.size
    }

    /// Whether every cycle has only one way in.
    pub fn is_reducible(&self, cfg: &Cfg<'_>) -> bool {
        let is_sole_way = |&block: &Block| cfg.latches(block).all(|it| self.dominates(block, it));
        cfg.reverse_postorder().iter().all(is_sole_way)
    }

    /// The reachable blocks, each followed at once by all that it dominates. In a graph without
    /// irreducible loops, a block comes after its predecessors except along back edges.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The part of [`Self::preorder`] that a block dominates.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let Node { start, size, .. } = self.nodes[block];
        &self.preorder[start as usize..][..size as usize]
    }
}

const NONE: usize = u32::MAX as usize;

/// A block in the depth-first search. Vertices name each other by their place in its preorder.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// Its parent in the search, and later an ancestor that shortens the way up.
    ancestor: usize,
    /// The vertex of least semidominator on the way to `ancestor`.
    least: usize,
    semidominator: usize,
    idom: usize,
    /// A list of the vertices whose semidominator it is.
    bucket: usize,
    next_in_bucket: usize,
}

struct Search<'a> {
    numbers: Table<'a, Block, usize>,
    vertices: ArenaVec<'a, Vertex>,
    path: ArenaVec<'a, usize>,
}

impl<'a> Search<'a> {
    fn new(function: &Function<'a>) -> Self {
        let mut numbers = function.per_block(NONE);
        let mut vertices = ArenaVec::with_capacity_in(function.order.len(), function.arena);
        let mut pending = ArenaVec::from_iter_in([(Block::ENTRY, 0)], function.arena);
        while let Some((block, parent)) = pending.pop() {
            if numbers[block] != NONE {
                continue;
            }
            let number = vertices.len();
            numbers[block] = number;
            vertices.push(Vertex {
                block,
                ancestor: parent,
                least: number,
                semidominator: number,
                idom: parent,
                bucket: NONE,
                next_in_bucket: NONE,
            });
            pending.extend(function[block].terminator.successors().map(|next| (next, number)));
        }
        Self { numbers, vertices, path: ArenaVec::new_in(function.arena) }
    }

    /// Each reachable block but the entry, with its immediate dominator.
    fn immediate_dominators(mut self, cfg: &Cfg<'a>) -> impl Iterator<Item = (Block, Block)> {
        for current in (0..self.vertices.len()).rev() {
            let mut member = self.vertices[current].bucket;
            while member != NONE {
                let least = self.least_above(member, current);
                let is_bypassed = self.vertices[least].semidominator < current;
                self.vertices[member].idom = if is_bypassed { least } else { current };
                member = self.vertices[member].next_in_bucket;
            }
            let mut semidominator = current;
            for &source in cfg.predecessors(self.vertices[current].block) {
                let least = self.least_above(self.numbers[source], current);
                semidominator = semidominator.min(self.vertices[least].semidominator);
            }
            self.vertices[current].semidominator = semidominator;
            self.vertices[current].next_in_bucket =
                std::mem::replace(&mut self.vertices[semidominator].bucket, current);
        }
        (1..self.vertices.len()).map(move |current| {
            let Vertex { block, mut idom, semidominator, .. } = self.vertices[current];
            if idom != semidominator {
                idom = self.vertices[idom].idom;
                self.vertices[current].idom = idom;
            }
            (block, self.vertices[idom].block)
        })
    }

    /// The vertex of least semidominator among `start` and its ancestors after `current`.
    fn least_above(&mut self, start: usize, current: usize) -> usize {
        let vertices = &mut self.vertices;
        let mut top = start;
        while top > current && vertices[top].ancestor > current {
            self.path.push(top);
            top = vertices[top].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Vertex { least, ancestor, .. } = vertices[top];
            if vertices[least].semidominator < vertices[vertices[below].least].semidominator {
                vertices[below].least = least;
            }
            vertices[below].ancestor = ancestor;
            top = below;
        }
        vertices[start].least
    }
}
