//! What the lowering needs to know of loops.

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{ArenaVec, Block, Effects, Function, Op, Table, Value};
use oatmill_model::Kind;

pub(super) struct LoopFacts<'a> {
    /// `None` if there is no cycle, as in most methods.
    found: Option<Found<'a>>,
    /// At how many blocks a cycle closes.
    pub(super) count: usize,
    /// Whether it calls itself, which is as good as a loop.
    pub(super) recurs: bool,
}

struct Found<'a> {
    loops: Loops<'a>,
    /// For each header, whether objects may move between two visits to it.
    has_safepoint: Table<'a, Block, bool>,
    /// The references that each loop uses outside its inner ones, sorted.
    uses: ArenaVec<'a, (Block, Value)>,
}

impl<'a> LoopFacts<'a> {
    pub(super) fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let count =
            cfg.reverse_postorder().iter().filter(|&&block| cfg.starts_cycle(block)).count();
        let own = function.method;
        let mut instructions =
            function.order.iter().flat_map(|&block| function.instructions(block));
        let recurs = instructions
            .any(|inst| matches!(inst.op, Op::Call(callee, _) if callee.reference == own));
        Self { found: (count > 0).then(|| Found::new(function, cfg)), count, recurs }
    }

    pub(super) fn has_cycle(&self) -> bool {
        self.found.is_some()
    }

    pub(super) fn is_in_loop(&self, block: Block) -> bool {
        self.found.as_ref().is_some_and(|found| found.loops.depth(block) > 0)
    }

    /// Whether objects stay where they are along every cycle that closes at `block`.
    pub(super) fn is_quiet(&self, cfg: &Cfg<'a>, block: Block) -> bool {
        self.found
            .as_ref()
            .is_none_or(|found| !cfg.starts_cycle(block) || !found.has_safepoint[block])
    }

    /// The references that are worth having in registers on the way into `block`.
    pub(super) fn wanted(&self, block: Block) -> impl Iterator<Item = Value> {
        let found = self.found.as_ref().filter(|found| !found.has_safepoint[block]);
        let uses = found.map_or(&[][..], |found| &found.uses);
        let first = uses.partition_point(|&(header, _)| header < block);
        uses[first..].iter().take_while(move |it| it.0 == block).map(|it| it.1)
    }
}

impl<'a> Found<'a> {
    fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let dominators = Dominators::new(function, cfg);
        let loops = Loops::new(function, cfg, &dominators);
        let mut has_safepoint = function.per_block(false);
        let mut uses = ArenaVec::new_in(function.arena);
        // In this order a header comes after the rest of its loop.
        for &block in cfg.reverse_postorder().iter().rev() {
            let may_collect =
                |op: Op<'_>| matches!(op, Op::Catch) || op.effects().contains(Effects::SAFEPOINT);
            has_safepoint[block] |= function.instructions(block).any(|inst| may_collect(inst.op))
                || cfg.latches(block).any(|source| !dominators.dominates(block, source));
            if let Some(header) = loops.enclosing(block) {
                has_safepoint[header] |= has_safepoint[block];
            }
            if let Some(header) = loops.innermost(block).filter(|&header| !has_safepoint[header]) {
                let args = function.instructions(block).flat_map(|inst| inst.args);
                let references = args.filter(|&&arg| function.kind(arg) == Kind::Ref);
                uses.extend(references.map(|&value| (header, value)));
            }
        }
        uses.sort_unstable();
        uses.dedup();
        Self { loops, has_safepoint, uses }
    }
}
