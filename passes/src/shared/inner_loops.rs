//! The loops that are worth working on: small, warm, and with no other cycle inside.
//!
//! The limits keep every loop pass linear, and spare it the dominator tree.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{
    ArenaVec, Block, Edge, Effects, Function, Instruction, Op, Table, Terminator, Value,
};
use oatmill_timings::Counter;

use super::memory::{Location, Regions};
use crate::remark;
use crate::remarks::{missed, start_of};

static LOOPS_SKIPPED: Counter = missed("loops_skipped");

const MAX_LOOPS: usize = 64;
const MAX_BLOCKS: usize = 48;
/// The most edges that may lead to one block of such a loop.
const MAX_ENTRANCES: usize = 16;

/// A loop whose blocks form no cycle but through its header.
#[derive(Clone, Copy)]
pub(crate) struct InnerLoop<'a> {
    /// In reverse postorder, so the header is first.
    pub(crate) members: &'a [Member],
    /// The blocks outside that lead to the header.
    pub(crate) entries: &'a [Block],
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) block: Block,
    /// The header leads to it through no handler and no cold block.
    pub(crate) is_hot: bool,
    /// Every iteration that keeps to hot blocks passes it.
    pub(crate) is_on_spine: bool,
}

/// Whether it may have a cycle. Each has a suspend check, until the last loop pass.
pub(crate) fn may_loop(function: &Function<'_>) -> bool {
    function.order.len() > 1 && super::holds(function, |op| matches!(op, Op::SuspendCheck))
}

/// The loops that make no call in a hot block. One that does gains nothing from a loop pass: the
/// call changes all memory, and takes the registers.
pub(crate) fn find<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> ArenaVec<'a, InnerLoop<'a>> {
    let headers = cfg.reverse_postorder().iter().filter(|&&block| cfg.starts_cycle(block));
    let is_shunned = super::shunned_blocks(function, cfg);
    let is_detour = |block: Block| {
        function[block].is_cold
            || super::is_handler(function, block)
            || is_shunned.get(block) == Some(&true)
    };
    let loops = headers.filter_map(|&header| {
        let remark = |reason: &_| {
            remark!(LOOPS_SKIPPED, start_of(function, header), "the loop is left alone: {reason}");
        };
        InnerLoop::at(function, cfg, header, is_detour).inspect_err(remark).ok()
    });
    ArenaVec::from_iter_in(loops.take(MAX_LOOPS), function.arena)
}

impl<'a> InnerLoop<'a> {
    fn at(
        function: &Function<'a>,
        cfg: &Cfg<'a>,
        header: Block,
        is_detour: impl Fn(Block) -> bool,
    ) -> Result<Self, &'static str> {
        let mut blocks = ArenaVec::from_iter_in([header], function.arena);
        let mut entries = ArenaVec::new_in(function.arena);
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            next += 1;
            let sources = cfg.predecessors(block);
            if next > MAX_BLOCKS || sources.len() > MAX_ENTRANCES {
                return Err("it has too many branches");
            }
            for &source in sources {
                let is_outside = cfg.rank(source) < cfg.rank(header);
                if block != header && (is_outside || cfg.closes_cycle(source, block)) {
                    return Err("it holds another loop, or has a second way in");
                }
                let list = if is_outside { &mut entries } else { &mut blocks };
                if !list.contains(&source) {
                    list.push(source);
                }
            }
        }
        blocks.sort_unstable_by_key(|&block| cfg.rank(block));
        let found = Self {
            members: classify(function, &blocks, is_detour).ok_or("every iteration is cold")?,
            entries: entries.into_bump_slice(),
        };
        let is_call = |instruction: &Instruction<'_>| {
            instruction.op.effects().contains(Effects::SAFEPOINT | Effects::READS)
        };
        let has_call = found.hot().any(|block| function.instructions(block).any(is_call));
        if has_call { Err("it makes a call that is not inlined") } else { Ok(found) }
    }

    pub(crate) fn header(&self) -> Block {
        self.members[0].block
    }

    pub(crate) fn contains(&self, block: Block) -> bool {
        self.blocks().any(|member| member == block)
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block> + Clone + use<'a> {
        self.members.iter().map(|member| member.block)
    }

    pub(crate) fn hot(&self) -> impl Iterator<Item = Block> + Clone + use<'a> {
        self.members.iter().filter(|member| member.is_hot).map(|member| member.block)
    }

    pub(crate) fn spine(&self) -> impl Iterator<Item = Block> + Clone + use<'a> {
        self.members.iter().filter(|member| member.is_on_spine).map(|member| member.block)
    }

    /// The header and the blocks that follow it without a choice.
    pub(crate) fn opening(&self, function: &Function<'a>) -> &'a [Member] {
        let links = self
            .members
            .windows(2)
            .take_while(|pair| matches!(function[pair[0].block].terminator, Terminator::Goto(_)));
        &self.members[..=links.count()]
    }

    /// A block that runs just before the loop is entered, and at no other time, and its edge.
    pub(crate) fn preheader(&self, function: &mut Function<'a>) -> (Block, Edge<'a>) {
        let (arena, header) = (function.arena, self.header());
        let edges = self.entries.iter().flat_map(|&entry| function[entry].terminator.edges());
        let mut ways_in = edges.filter(|edge| edge.target == header);
        let only_way = ways_in.next().filter(|_| ways_in.next().is_none());
        if let Some(way) = only_way
            && function[self.entries[0]].terminator == Terminator::Goto(way)
        {
            return (self.entries[0], way);
        }
        let preheader = function.add_block();
        let way = only_way.unwrap_or_else(|| {
            for index in 0..function[header].params.len() {
                let param = function.add_value(function.kind(function[header].params[index]));
                function[preheader].params.push(param);
            }
            Edge::new(header, arena.alloc_slice_copy(&function[preheader].params))
        });
        function[preheader].terminator = Terminator::Goto(way);
        for &entry in self.entries {
            function[entry].terminator.map_edges(arena, |edge| match edge.target == header {
                true if only_way.is_some() => Edge { target: preheader, args: &[], ..edge },
                true => Edge { target: preheader, ..edge },
                false => edge,
            });
        }
        (preheader, way)
    }
}

/// The members of a loop with these blocks, unless every iteration takes a detour.
fn classify<'a>(
    function: &Function<'a>,
    blocks: &[Block],
    is_detour: impl Fn(Block) -> bool,
) -> Option<&'a [Member]> {
    let members = blocks.iter().map(|&block| Member { block, is_hot: false, is_on_spine: false });
    let members = function.arena.alloc_slice_fill_iter(members);
    members[0].is_hot = !is_detour(blocks[0]);
    // The furthest member that a hot edge has led to. A back edge leads past them all.
    let mut furthest = 0;
    for (index, &block) in blocks.iter().enumerate() {
        if !members[index].is_hot {
            continue;
        }
        members[index].is_on_spine = furthest == index;
        for next in function[block].terminator.successors() {
            match blocks.iter().position(|&member| member == next) {
                Some(0) => furthest = blocks.len(),
                Some(place) if !is_detour(next) => {
                    members[place].is_hot = true;
                    furthest = furthest.max(place);
                }
                _ => {}
            }
        }
    }
    (furthest == blocks.len()).then_some(members)
}

/// The number of instructions and terminators in some blocks, less constants.
pub(crate) fn size(function: &Function<'_>, blocks: impl Iterator<Item = Block>) -> usize {
    let is_code = |instruction: &&Instruction<'_>| !matches!(instruction.op, Op::Const(_));
    blocks.map(|block| function.instructions(block).filter(is_code).count() + 1).sum()
}

/// The values that may change from one iteration of the current loop to the next.
pub(crate) struct Variants<'a> {
    header: Block,
    /// The header of the loop that each value varies in.
    homes: Table<'a, Value, Option<Block>>,
}

impl<'a> Variants<'a> {
    pub(crate) fn new(function: &Function<'a>) -> Self {
        Self { header: Block::ENTRY, homes: function.per_value(None) }
    }

    /// Starts on a loop, with all that it defines.
    pub(crate) fn enter(&mut self, function: &Function<'a>, inner: &InnerLoop<'a>) {
        self.header = inner.header();
        for block in inner.blocks() {
            let results = function.instructions(block).flat_map(|instruction| &instruction.result);
            for &value in results.chain(&function[block].params) {
                self.homes[value] = Some(self.header);
            }
        }
    }

    pub(crate) fn contains(&self, value: Value) -> bool {
        self.homes.get(value) == Some(&Some(self.header))
    }

    /// Notes that an instruction does the same in every iteration.
    pub(crate) fn settle(&mut self, instruction: &Instruction<'a>) {
        instruction.result.into_iter().for_each(|result| self.homes[result] = None);
    }

    /// Whether an instruction does the same in every iteration of a loop that changes `changed`.
    pub(crate) fn is_invariant(&self, instruction: &Instruction<'a>, changed: Regions) -> bool {
        let effects = instruction.op.effects();
        let repeats = match effects.contains(Effects::READS) {
            true => Location::of(instruction).is_some_and(|at| !changed.contains(at.region)),
            false => effects.contains(Effects::IDEMPOTENT),
        };
        repeats && !instruction.args.iter().any(|&arg| self.contains(arg))
    }
}
