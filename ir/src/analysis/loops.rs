//! Natural loops, and how they nest.

use super::{Cfg, Dominators};
use crate::{ArenaVec, Block, Function, Table};

/// The loops that have one way in. Each is named by its header, the block that dominates the rest.
///
/// A cycle that can be entered at two blocks is no loop here, though it may lie in one or hold some.
#[derive(Debug)]
pub struct Loops<'a>(Table<'a, Block, Membership>);

#[derive(Clone, Copy, Debug, Default)]
struct Membership {
    is_header: bool,
    enclosing: Option<Block>,
    depth: u32,
}

impl<'a> Loops<'a> {
    /// Analyses `function`, and works out its dominators only if it has a cycle.
    pub fn find(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        match cfg.has_cycle() {
            true => Self::new(function, cfg, &Dominators::new(function, cfg)),
            false => Self(function.per_block(Membership::default())),
        }
    }

    /// Analyses `function`.
    pub fn new(function: &Function<'a>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) -> Self {
        let mut blocks = function.per_block(Membership::default());
        // Inner loops are found first, and each is then passed over in one step.
        let mut shortcuts = function.per_block(None);
        let mut pending = ArenaVec::new_in(function.arena);
        for &header in cfg.reverse_postorder().iter().rev() {
            let sources = cfg.predecessors(header).iter().copied();
            pending.extend(sources.filter(|&source| dominators.dominates(header, source)));
            blocks[header].is_header = !pending.is_empty();
            while let Some(block) = pending.pop() {
                let member = outermost(&mut shortcuts, block);
                if member != header {
                    blocks[member].enclosing = Some(header);
                    shortcuts[member] = Some(header);
                    pending.extend_from_slice_copy(cfg.predecessors(member));
                }
            }
        }
        for &block in cfg.reverse_postorder() {
            let outside = blocks[block].enclosing.map_or(0, |header| blocks[header].depth);
            blocks[block].depth = outside + u32::from(blocks[block].is_header);
        }
        Self(blocks)
    }

    /// Whether a loop starts at `block`.
    pub fn is_header(&self, block: Block) -> bool {
        self.0[block].is_header
    }

    /// The smallest loop that holds `block`.
    pub fn innermost(&self, block: Block) -> Option<Block> {
        if self.is_header(block) { Some(block) } else { self.enclosing(block) }
    }

    /// The smallest loop that holds `block` and does not start at it.
    pub fn enclosing(&self, block: Block) -> Option<Block> {
        self.0[block].enclosing
    }

    /// The number of loops that hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.0[block].depth
    }

    /// The number of loops that hold both ends of an edge.
    pub fn depth_of_edge(&self, cfg: &Cfg<'_>, source: Block, target: Block) -> u32 {
        let enters_loop = self.is_header(target) && !cfg.closes_cycle(source, target);
        self.depth(target) - u32::from(enters_loop)
    }
}

/// The header of the largest loop found so far around `block`, or else `block` itself.
fn outermost(shortcuts: &mut Table<'_, Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(above) = shortcuts[block] {
        let next = shortcuts[above].unwrap_or(above);
        shortcuts[block] = Some(next);
        block = next;
    }
    block
}
