//! From registers to pruned SSA.
//!
//! A register gets a phi where its assignments meet and it is still live. Then one walk down the
//! dominator tree gives each assignment a value of its own, and dissolves the moves.

mod assumptions;
mod placement;
mod traps;

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{
    ArenaVec, Block, Edge, Form, Function, Inst, Op, Program, Table, Terminator, Value,
};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{counted, done};
use crate::shared::{self, phis, proofs};

static PHIS_PLACED: Counter = done("phis_placed");

/// Rewrites a function over registers into SSA, without moves and without a needless phi.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    if function.form == Form::Registers {
        // The code of a box is inlined when there are no frame states left.
        if program.is_running() && !proofs::makes_boxes(function.method) {
            traps::place(function, program);
        }
        if program.can_deoptimize() {
            assumptions::place(function, program);
        }
        (function.is_resumable, function.is_counted) = (false, false);
        restore_ssa(function);
        let phis: usize = function.order[1..].iter().map(|&it| function[it].params.len()).sum();
        remark!(PHIS_PLACED += phis, "placed {}", counted(phis, "phi"));
    }
}

/// Brings into SSA a swept function in which values are assigned many times, as registers are. Unlike a
/// front end's, its blocks may have parameters already.
pub(crate) fn restore_ssa(function: &mut Function<'_>) {
    let mut cfg = Cfg::new(function);
    if split_result_edges(function, &cfg) {
        cfg = Cfg::new(function);
    }
    let dominators = Dominators::new(function, &cfg);
    let registers = placement::place_phis(function, &cfg, &dominators);
    let mut renamer = Renamer::new(function, registers);
    for &block in dominators.preorder() {
        renamer.forget_all_but(|earlier| dominators.dominates(earlier, block));
        renamer.rename(function, &cfg, block);
    }
    function.form = Form::Ssa;
    function.sweep();
    phis::simplify(function);
}

/// A tried instruction assigns its result on the normal edge alone. This gives each such edge a
/// target of its own, at whose top the assignment can be taken to happen, and says if any lacked one.
fn split_result_edges(function: &mut Function<'_>, cfg: &Cfg<'_>) -> bool {
    let count = function.order.len();
    for &block in cfg.reverse_postorder() {
        if let Terminator::Try { inst, normal, handler } = function[block].terminator
            && function[inst].result.is_some()
            && (cfg.predecessors(normal.target).len() > 1 || !normal.args.is_empty())
        {
            let between = function.add_block();
            function[between].is_cold = function[block].is_cold;
            function[between].terminator = Terminator::Goto(normal);
            function[block].terminator = Terminator::Try { inst, normal: between.into(), handler };
        }
    }
    function.order.len() > count
}

/// The tried instruction whose result is assigned at the top of `block`.
fn arriving(function: &Function<'_>, cfg: &Cfg<'_>, block: Block) -> Option<Inst> {
    match function[*cfg.predecessors(block).first()?].terminator {
        Terminator::Try { inst, normal, .. } if normal.target == block => Some(inst),
        _ => None,
    }
}

struct Renamer<'a> {
    /// The register that each of a block's phis stands for.
    phi_registers: Table<'a, Block, &'a [Value]>,
    /// The value that each register holds.
    current: Table<'a, Value, Value>,
    /// Whether a register's own number is taken. Its first definition keeps it.
    is_defined: Table<'a, Value, bool>,
    /// Each assignment on the way down: its block, its register and what that held before.
    undo: ArenaVec<'a, (Block, Value, Value)>,
}

impl<'a> Renamer<'a> {
    fn new(function: &Function<'a>, phi_registers: Table<'a, Block, &'a [Value]>) -> Self {
        let is_defined = function.per_value(false);
        let mut current = Table::new(function.arena);
        for register in is_defined.keys() {
            current.push(register);
        }
        Self { phi_registers, current, is_defined, undo: ArenaVec::new_in(function.arena) }
    }

    /// Undoes the assignments of the blocks that the walk has left.
    fn forget_all_but(&mut self, is_above: impl Fn(Block) -> bool) {
        while let Some(&(block, register, earlier)) = self.undo.last()
            && !is_above(block)
        {
            self.current[register] = earlier;
            self.undo.pop();
        }
    }

    fn rename(&mut self, function: &mut Function<'a>, cfg: &Cfg<'a>, block: Block) {
        let arena = function.arena;
        function[block].params.extend_from_slice_copy(self.phi_registers[block]);
        for index in 0..function[block].params.len() {
            let register = function[block].params[index];
            function[block].params[index] = self.define(function, block, register);
        }
        if let Some(inst) = arriving(function, cfg, block) {
            self.rename_result(function, block, inst);
        }
        let tried = shared::tried(function, block);
        for inst in shared::instructions_of(function, block) {
            let instruction = function[inst];
            if let (Op::Move, Some(register)) = (instruction.op, instruction.result) {
                self.assign(block, register, self.current[instruction.args[0]]);
                function.remove(inst);
                continue;
            }
            if instruction.args.iter().any(|&arg| self.current[arg] != arg) {
                function[inst].args = self.values(function, instruction.args, &[]);
            }
            if tried != Some(inst) {
                self.rename_result(function, block, inst);
            }
        }
        let mut terminator = function[block].terminator;
        terminator.args_mut().iter_mut().for_each(|arg| *arg = self.current[*arg]);
        terminator.map_edges(arena, |edge| Edge {
            args: self.values(function, edge.args, self.phi_registers[edge.target]),
            ..edge
        });
        function[block].terminator = terminator;
    }

    /// What two lists of registers hold.
    fn values(&self, function: &Function<'a>, first: &[Value], rest: &[Value]) -> &'a [Value] {
        function.arena.alloc_slice_fill_with(first.len() + rest.len(), |index| {
            self.current[*first.get(index).unwrap_or_else(|| &rest[index - first.len()])]
        })
    }

    fn rename_result(&mut self, function: &mut Function<'a>, block: Block, inst: Inst) {
        if let Some(register) = function[inst].result {
            function[inst].result = Some(self.define(function, block, register));
        }
    }

    /// Puts a value that has no other definition into a register.
    fn define(&mut self, function: &mut Function<'a>, block: Block, register: Value) -> Value {
        let is_taken = std::mem::replace(&mut self.is_defined[register], true);
        let value = if is_taken { function.add_value(function.kind(register)) } else { register };
        self.assign(block, register, value);
        value
    }

    fn assign(&mut self, block: Block, register: Value, value: Value) {
        let earlier = std::mem::replace(&mut self.current[register], value);
        if earlier != value {
            self.undo.push((block, register, earlier));
        }
    }
}
