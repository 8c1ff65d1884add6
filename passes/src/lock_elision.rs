//! Drops a monitor's entry and exit where the thread holds it on both sides of the pair.
//!
//! That is an entry within another and its exit, or an exit and the next entry. Nothing between the two
//! may throw or deoptimise, since a handler or the interpreter would count on what has gone.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Effects, Function, Inst, Instruction, Op, Program, Terminator, Value};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::done;
use crate::shared;

static LOCKS_NESTED: Counter = done("locks_nested");
static LOCKS_MERGED: Counter = done("locks_merged");

/// Each entry is compared with at most so many that are held.
const MAX_HELD: usize = 8;

/// What is known at one point.
#[derive(Clone)]
struct Monitors<'a> {
    /// An object is here once for each of its entries.
    held: ArenaVec<'a, Value>,
    /// The last entry or exit, if it may go together with its opposite.
    first_of_pair: Option<Inst>,
}

/// Removes nested pairs, and joins regions that follow each other.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if function.count(|op| *op == Op::MonitorEnter) < 2 {
        return;
    }
    let cfg = Cfg::new(function);
    let mut arriving = function.per_block(None);
    for &block in cfg.reverse_postorder() {
        let unknown = || Monitors { held: ArenaVec::new_in(function.arena), first_of_pair: None };
        let mut monitors = arriving[block].take().unwrap_or_else(unknown);
        shared::instructions_of(function, block).for_each(|inst| monitors.visit(function, inst));
        let end = function[block].terminator;
        if !matches!(end, Terminator::Goto(_) | Terminator::Try { .. }) {
            monitors.first_of_pair = None;
        }
        for next in end.successors().filter(|&next| Some(next) != end.handler()) {
            arriving[next] = (cfg.predecessors(next).len() == 1).then(|| monitors.clone());
        }
    }
    function.sweep();
}

impl Monitors<'_> {
    fn visit(&mut self, function: &mut Function<'_>, inst: Inst) {
        let Instruction { op, args, position, .. } = function[inst];
        if !matches!(op, Op::MonitorEnter | Op::MonitorExit) {
            let may_leave = op.effects().intersects(Effects::THROWS | Effects::SAFEPOINT);
            self.first_of_pair.take_if(|_| may_leave || matches!(op, Op::Assume(_)));
            return;
        }
        let place = self.held.iter().rposition(|&it| it == args[0]);
        match (op, place) {
            (Op::MonitorEnter, _) if self.held.len() < MAX_HELD => self.held.push(args[0]),
            (Op::MonitorExit, Some(place)) => _ = self.held.remove(place),
            // It may be another name for any of them.
            (Op::MonitorExit, None) => self.held.clear(),
            _ => {}
        }
        let is_opposite = |&first: &Inst| function[first].op != op && function[first].args == args;
        let Some(first) = self.first_of_pair.take().filter(is_opposite) else {
            return self.first_of_pair = place.and(Some(inst));
        };
        match op {
            Op::MonitorExit => remark!(LOCKS_NESTED, position, "the lock goes: it is held already"),
            _ => remark!(LOCKS_MERGED, position, "the lock is kept from the region just before"),
        }
        function.remove(first);
        function.remove(inst);
    }
}
