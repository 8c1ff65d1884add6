//! Frame states in inlined code. Each gets the frames of the calls around it.

use oatmill_ir::{
    Arena, ArenaVec, Assumption, Checkpoint, Fact, FrameState, Function, Inst, Instruction, Op,
    Position, StateItem, Value,
};

use crate::shared;

/// The checkpoint before a call.
#[derive(Clone, Copy)]
pub(super) struct CallState<'a> {
    checkpoint: &'a Checkpoint<'a>,
    args: &'a [Value],
}

impl<'a> CallState<'a> {
    pub(super) fn of(instruction: &Instruction<'a>) -> Option<Self> {
        let Op::Checkpoint(checkpoint) = instruction.op else { return None };
        Some(Self { checkpoint, args: instruction.args })
    }

    /// A test that has the interpreter make the call if it fails.
    pub(super) fn assume(self, function: &mut Function<'a>, fact: Fact<'a>, at: Position) -> Inst {
        let assumption = function.arena.alloc(Assumption { fact, state: self.checkpoint.state });
        function.add_inst(Op::Assume(assumption), self.args, None, at)
    }

    /// Where the call is, in its own frame.
    pub(super) fn point(self) -> StateItem<'a> {
        self.checkpoint.state.point()
    }

    /// Puts the call's frames around those of an instruction of the callee, if that has any.
    pub(super) fn enclose(self, arena: &'a Arena, inner: &mut Instruction<'a>) {
        let Checkpoint { state: FrameState(items), passed } = *self.checkpoint;
        let outer = &items[..items.len() - passed as usize];
        let enclosed = |state: FrameState<'a>| {
            let items = outer.iter().chain(state.0).copied();
            FrameState(ArenaVec::from_iter_in(items, arena).into_bump_slice())
        };
        inner.op = match inner.op {
            Op::Assume(it) => {
                Op::Assume(arena.alloc(Assumption { state: enclosed(it.state), ..*it }))
            }
            Op::Checkpoint(it) => {
                Op::Checkpoint(arena.alloc(Checkpoint { state: enclosed(it.state), ..*it }))
            }
            _ => return,
        };
        let outer = &self.args[..self.args.len() - passed as usize];
        inner.args = shared::extended(arena, outer, inner.args.iter().copied());
    }
}

pub(super) fn drop_checkpoints(function: &mut Function<'_>) {
    for inst in shared::instructions(function) {
        if matches!(function[inst].op, Op::Checkpoint(_)) {
            function.remove(inst);
        }
    }
}
