//! Where the phis go: in the iterated dominance frontier of a register's assignments, where it is live.
//!
//! Frontiers can be quadratic in size, so none is stored. As in Sreedhar and Gao's method they are
//! found by walking down the dominator tree, here only through blocks where the register is live.

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{ArenaVec, Block, Function, Table, Value};

use crate::shared::{self, Lists};

/// For each block, the registers that need a phi there, in the order of their first assignments.
/// Their numbers would not do, since text IR does not keep those.
pub(super) fn place_phis<'a>(
    function: &Function<'a>,
    cfg: &Cfg<'a>,
    dominators: &Dominators<'a>,
) -> Table<'a, Block, &'a [Value]> {
    let mut placed = function.per_block(&[][..]);
    if cfg.is_tree() {
        return placed;
    }
    let mut placer = Placer {
        function,
        cfg,
        dominators,
        marks: function.per_block(Marks::default()),
        phis: Lists::new(function.arena, placed.len()),
        roots: ArenaVec::new_in(function.arena),
        pending: ArenaVec::new_in(function.arena),
    };
    let accesses = Accesses::new(function, cfg);
    for &register in accesses.written.iter().rev() {
        // A lone assignment dominates every use.
        if accesses.writers.of(register).nth(1).is_some()
            && accesses.readers.of(register).next().is_some()
        {
            placer.mark_live_range(register, &accesses);
            placer.place(register);
        }
    }
    for &block in cfg.reverse_postorder() {
        placed[block] =
            ArenaVec::from_iter_in(placer.phis.of(block), function.arena).into_bump_slice();
    }
    placed
}

/// The blocks that touch each register, last in reverse postorder first.
struct Accesses<'a> {
    writers: Lists<'a, Value, Block>,
    /// Those that read it before they write it.
    readers: Lists<'a, Value, Block>,
    /// The last block to write each register, and the last to read or write it.
    registers: Table<'a, Value, (Option<Block>, Option<Block>)>,
    /// Those that are written at all, as reverse postorder first meets them.
    written: ArenaVec<'a, Value>,
}

impl<'a> Accesses<'a> {
    fn new(function: &Function<'a>, cfg: &Cfg<'a>) -> Self {
        let mut accesses = Self {
            writers: Lists::new(function.arena, function.value_count()),
            readers: Lists::new(function.arena, function.value_count()),
            registers: function.per_value((None, None)),
            written: ArenaVec::with_capacity_in(function.value_count(), function.arena),
        };
        for &block in cfg.reverse_postorder() {
            let data = &function[block];
            let arriving = super::arriving(function, cfg, block);
            let result = arriving.and_then(|inst| function[inst].result);
            data.params.iter().chain(&result).for_each(|&held| accesses.write(block, held));
            let tried = shared::tried(function, block);
            for &inst in &data.insts {
                function[inst].args.iter().for_each(|&arg| accesses.read(block, arg));
                if let Some(result) = function[inst].result.filter(|_| tried != Some(inst)) {
                    accesses.write(block, result);
                }
            }
            data.terminator.uses().for_each(|arg| accesses.read(block, arg));
        }
        accesses
    }

    fn read(&mut self, block: Block, register: Value) {
        if self.registers[register].1.replace(block) != Some(block) {
            self.readers.push(register, block);
        }
    }

    fn write(&mut self, block: Block, register: Value) {
        if self.registers[register].0.is_none() {
            self.written.push(register);
        }
        if self.registers[register].0 != Some(block) {
            self.registers[register] = (Some(block), Some(block));
            self.writers.push(register, block);
        }
    }
}

/// What holds of a block. Each field names the last register that it held for, so none is cleared.
#[derive(Clone, Copy, Default)]
struct Marks {
    live_on_entry: Option<Value>,
    /// By an instruction or by a phi.
    assigns: Option<Value>,
    has_phi: Option<Value>,
}

struct Placer<'f, 'a> {
    function: &'f Function<'a>,
    cfg: &'f Cfg<'a>,
    dominators: &'f Dominators<'a>,
    marks: Table<'a, Block, Marks>,
    phis: Lists<'a, Block, Value>,
    /// The assigning blocks whose frontier is yet to be found, in reverse postorder.
    roots: ArenaVec<'a, Block>,
    pending: ArenaVec<'a, Block>,
}

impl Placer<'_, '_> {
    fn mark_live_range(&mut self, register: Value, accesses: &Accesses<'_>) {
        let mark = Some(register);
        self.roots.extend(accesses.writers.of(register));
        self.roots.reverse();
        self.roots.iter().for_each(|&block| self.marks[block].assigns = mark);
        self.pending.extend(accesses.readers.of(register));
        while let Some(block) = self.pending.pop() {
            if self.marks[block].live_on_entry.replace(register) != mark {
                let sources = self.cfg.predecessors(block).iter();
                self.pending.extend(sources.filter(|&&source| self.marks[source].assigns != mark));
            }
        }
    }

    /// Takes the lowest root first, so that no block is walked twice.
    fn place(&mut self, register: Value) {
        let mark = Some(register);
        while let Some(root) = self.roots.pop() {
            self.pending.push(root);
            while let Some(block) = self.pending.pop() {
                for next in self.function[block].terminator.successors() {
                    if next == root || !self.dominators.dominates(root, next) {
                        self.add_phi(next, register);
                    }
                }
                self.pending.extend(self.dominators.children(block).filter(|&child| {
                    self.marks[child].live_on_entry == mark && self.marks[child].assigns != mark
                }));
            }
        }
    }

    fn add_phi(&mut self, block: Block, register: Value) {
        let (marks, mark) = (&mut self.marks[block], Some(register));
        if marks.live_on_entry != mark || marks.has_phi.replace(register) == mark {
            return;
        }
        self.phis.push(block, register);
        if marks.assigns.replace(register) != mark {
            let rank = self.cfg.rank(block);
            let place = self.roots.partition_point(|&root| self.cfg.rank(root) < rank);
            self.roots.insert(place, block);
        }
    }
}
