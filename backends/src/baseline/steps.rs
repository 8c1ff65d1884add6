//! A backward walk over one trace, which tells the way forward what lies ahead.

use oatmill_ir::analysis::{Liveness, Reach};
use oatmill_ir::{
    ArenaVec, Block, Effects, Function, Inst, Instruction, Op, Table, Terminator, Value,
};

use super::convention::{Passing, Places};
use crate::Part;
use crate::machine::{Register, Roles};

/// A part of a trace that needs code.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) part: Part,
    /// How many of its arguments no register need hold afterwards.
    pub(super) deaths: u32,
    /// Its result, if anything uses that.
    pub(super) result: Option<Value>,
    /// The register in which that is wanted.
    pub(super) hint: Option<Register>,
    /// Where its exceptions go, if it is in a try region.
    pub(super) handler: Option<Block>,
    /// If it is a safepoint, the global references that outlive it.
    pub(super) survivors: &'a [u64],
}

impl Step<'_> {
    pub(super) fn of(part: Part) -> Self {
        Self { part, deaths: 0, result: None, hint: None, handler: None, survivors: &[] }
    }

    /// Whether its instruction needs no code, since nothing uses what it gives.
    pub(super) fn is_idle(&self, instruction: &Instruction<'_>) -> bool {
        self.result.is_none() && instruction.op.is_removable()
    }
}

/// What lies ahead of a point, for one value.
#[derive(Clone, Copy, Default)]
struct Future {
    is_used: bool,
    hint: Option<Register>,
}

/// The rest of a trace. Each list has the next at its end.
pub(super) struct Steps<'a> {
    pub(super) pending: ArenaVec<'a, Step<'a>>,
    pub(super) deaths: ArenaVec<'a, Value>,
    futures: Table<'a, Value, Future>,
    live: &'a mut [u64],
    last_survivors: &'a [u64],
    roles: &'static Roles,
}

impl<'a> Steps<'a> {
    pub(super) fn new(
        function: &Function<'a>,
        liveness: &Liveness<'_>,
        roles: &'static Roles,
    ) -> Self {
        const USUAL_LENGTH: usize = 64;
        let arena = function.arena;
        Self {
            pending: ArenaVec::with_capacity_in(USUAL_LENGTH, arena),
            deaths: ArenaVec::with_capacity_in(USUAL_LENGTH, arena),
            futures: function.per_value(Future::default()),
            live: arena.alloc_slice_fill_copy(liveness.words(), 0),
            last_survivors: &[],
            roles,
        }
    }

    pub(super) fn plan(
        &mut self,
        function: &Function<'a>,
        liveness: &Liveness<'_>,
        trace: &[Block],
    ) {
        for &block in trace.iter().rev() {
            let terminator = &function[block].terminator;
            liveness.at_end(self.live, terminator);
            let deaths = self.use_values(liveness, terminator.args(), None);
            if let Terminator::Return(Some(value)) = *terminator {
                self.futures[value].hint = Some(self.roles.result(function.kind(value)));
            }
            self.pending.push(Step { deaths, ..Step::of(Part::Terminator(block)) });
            let mut handler = terminator.handler();
            for &inst in function[block].insts.iter().rev() {
                self.instruction(function, liveness, inst, handler.take());
            }
        }
    }

    /// Whether the entry's trace, once it is planned, or any other has a use for a parameter.
    pub(super) fn takes(&mut self, liveness: &Liveness<'_>, param: Value) -> bool {
        std::mem::take(&mut self.futures[param]).is_used || liveness.reach[param] != Reach::Local
    }

    fn instruction(
        &mut self,
        function: &Function<'a>,
        liveness: &Liveness<'_>,
        inst: Inst,
        handler: Option<Block>,
    ) {
        let instruction = &function[inst];
        let mut step = Step { handler, ..Step::of(Part::Inst(inst)) };
        if let Some(result) = instruction.result {
            let Future { is_used, hint } = std::mem::take(&mut self.futures[result]);
            step.result = (is_used || liveness.reach[result] != Reach::Local).then_some(result);
            step.hint = hint;
            liveness.mark(self.live, result, false);
        }
        handler.inspect(|&handler| liveness.include(self.live, handler));
        // The interpreter would run it even so, and needs its arguments.
        if step.is_idle(instruction) && (!function.is_resumable || instruction.args.is_empty()) {
            return;
        }
        if !self.live.is_empty() && instruction.op.effects().contains(Effects::SAFEPOINT) {
            if self.last_survivors != self.live {
                self.last_survivors = function.arena.alloc_slice_copy(self.live);
            }
            step.survivors = self.last_survivors;
        }
        step.deaths = self.use_values(liveness, instruction.args, instruction.result);
        self.pending.push(step);

        match instruction.op {
            Op::Call(..) | Op::CallDynamic(_) | Op::CallVariable(..) => {
                let mut places = Places::new(self.roles.arguments);
                for &arg in instruction.args {
                    if let Passing::Register(register) = places.next(function.kind(arg)) {
                        self.futures[arg].hint = Some(register);
                    }
                }
            }
            Op::Move | Op::Binary(_) => self.futures[instruction.args[0]].hint = step.hint,
            _ => {}
        }
    }

    /// Returns how many of them die.
    fn use_values(
        &mut self,
        liveness: &Liveness<'_>,
        args: &[Value],
        result: Option<Value>,
    ) -> u32 {
        let earlier = self.deaths.len();
        for &arg in args {
            let dies = match liveness.reach[arg] {
                Reach::Local => !std::mem::replace(&mut self.futures[arg].is_used, true),
                _ => {
                    liveness.mark(self.live, arg, true);
                    result == Some(arg)
                }
            };
            if dies {
                self.deaths.push(arg);
            }
        }
        (self.deaths.len() - earlier) as u32
    }
}
