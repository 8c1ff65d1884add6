//! Moves out of a small loop what is the same in every iteration.
//!
//! Arithmetic can always go, and so can the check of a class without an initialiser.
//! A check, or what relies on one, can go if the loop starts with it.
//! Further in, a field or a length can be read early if nothing in the loop tests its object, since
//! whatever makes it safe to read then lies before the loop.

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{ArenaVec, Block, Effects, Function, Inst, Instruction, Op, Program};
use oatmill_ir::{Table, Value};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, missed, the};
use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::shared::memory::{self, Regions};
use crate::shared::{self, proofs};

static INSTS_HOISTED: Counter = done("insts_hoisted");
static INSTS_KEPT: Counter = missed("insts_kept");

/// Hoists invariant arithmetic, loads, lengths and leading checks out of inner loops without calls.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    if !inner_loops::may_loop(function) {
        return;
    }
    let loops = inner_loops::find(function, &Cfg::new(function));
    if loops.is_empty() {
        return;
    }
    let mut hoister = Hoister {
        definitions: Definitions::new(function),
        variants: Variants::new(function),
        tested_in: function.per_value(None),
        hoisted: ArenaVec::new_in(function.arena),
        function,
    };
    loops.iter().for_each(|inner| hoister.hoist_from(inner, program));
}

struct Hoister<'f, 'a> {
    function: &'f mut Function<'a>,
    definitions: Definitions<'a>,
    variants: Variants<'a>,
    /// The header of the last loop that was found to test each reference.
    tested_in: Table<'a, Value, Option<Block>>,
    hoisted: ArenaVec<'a, Inst>,
}

impl<'a> Hoister<'_, 'a> {
    fn hoist_from(&mut self, inner: &InnerLoop<'a>, program: &dyn Program) {
        for block in inner.hot() {
            self.take(block, |_, check, is_tried| {
                !is_tried && memory::is_quiet_check(check.op, program)
            });
        }
        let (mut changed, mut may_initialize) = (Regions::NONE, false);
        for instruction in inner.blocks().flat_map(|block| self.function.instructions(block)) {
            changed |= Regions::changed_by(instruction, program);
            may_initialize |=
                instruction.op.effects().contains(Effects::SAFEPOINT | Effects::WRITES);
        }
        self.variants.enter(self.function, inner);

        let mut is_first = true;
        for member in inner.opening(self.function) {
            self.take(member.block, |hoister, instruction, is_tried| {
                let goes = is_first && !is_tried && hoister.can_move(instruction, changed);
                let is_seen =
                    instruction.op.effects().intersects(Effects::THROWS | Effects::WRITES);
                is_first &= goes || !is_seen;
                goes
            });
        }

        let is_assumption = |it: &Instruction<'_>| matches!(it.op, Op::Assume(_));
        let assumes = inner.blocks().any(|it| self.function.instructions(it).any(is_assumption));
        inner.blocks().for_each(|block| self.note_tests(block, inner.header()));
        for block in inner.hot() {
            self.take(block, |hoister, instruction, _| {
                let can_move = hoister.can_move(instruction, changed);
                let goes = can_move
                    && hoister.is_safe_early(instruction, inner.header(), may_initialize)
                    && !(assumes && hoister.may_rest_on_fact(instruction));
                if !goes && (can_move || hoister.can_move(instruction, Regions::NONE)) {
                    let reason = match can_move {
                        true => "a check or a branch comes before it",
                        false => "the loop may write to what it reads",
                    };
                    let Instruction { op, position, .. } = *instruction;
                    remark!(INSTS_KEPT, position, "{} stays in the loop: {reason}", the(op));
                }
                goes
            });
        }

        if !self.hoisted.is_empty() {
            let (preheader, _) = inner.preheader(self.function);
            self.function[preheader].insts.extend(self.hoisted.drain(..));
        }
    }

    /// Takes out of `block` the instructions that `goes` picks. It is told which one is tried.
    fn take(&mut self, block: Block, mut goes: impl FnMut(&Self, &Instruction<'a>, bool) -> bool) {
        let tried = shared::tried(self.function, block);
        let mut insts = shared::take_instructions(self.function, block);
        insts.retain(|&inst| {
            let instruction = self.function[inst];
            let stays = !goes(self, &instruction, tried == Some(inst));
            if !stays {
                let Instruction { op, position, .. } = instruction;
                if !matches!(op, Op::Const(_)) {
                    remark!(INSTS_HOISTED, position, "{} moves out of the loop", the(op));
                }
                self.variants.settle(&instruction);
                self.hoisted.push(inst);
            }
            stays
        });
        self.function[block].insts = insts;
    }

    fn can_move(&self, instruction: &Instruction<'a>, changed: Regions) -> bool {
        !instruction.op.effects().contains(Effects::WRITES)
            && !proofs::is_guess(instruction.op)
            && self.variants.is_invariant(instruction, changed)
    }

    /// Whether an invariant instruction does no harm where the loop would not have reached it.
    fn is_safe_early(
        &self,
        instruction: &Instruction<'a>,
        header: Block,
        may_initialize: bool,
    ) -> bool {
        match (instruction.op, instruction.args) {
            (Op::Get(_) | Op::ArrayLength, &[object]) => self.tested_in[object] != Some(header),
            (Op::Get(_), []) => !may_initialize,
            (op, _) => op.effects() == Effects::IDEMPOTENT,
        }
    }

    /// Whether it could take a number for a reference, if it were done ahead of a fact's test. That
    /// test need not be of the same object.
    fn may_rest_on_fact(&self, instruction: &Instruction<'a>) -> bool {
        let (Op::Get(field), &[object]) = (instruction.op, instruction.args) else { return false };
        let function = &*self.function;
        let is_own = !function.is_static
            && function[Block::ENTRY].params[0] == object
            && field.reference.class == function.method.class;
        field.reference.ty.kind() == Kind::Ref && !is_own
    }

    /// Notes the references that a block checks or branches on, directly or through a type test.
    fn note_tests(&mut self, block: Block, header: Block) {
        let function = &*self.function;
        let checks = function.instructions(block).filter(|check| check.op.can_throw());
        let compared = function[block].terminator.args();
        let tests = compared.iter().filter_map(|&value| self.definitions.of(function, value));
        let type_tests = tests
            .filter(|test| !matches!(test.op, Op::Get(_) | Op::ArrayLoad(_) | Op::ArrayLength));
        let args = checks.copied().chain(type_tests).flat_map(|test| test.args).chain(compared);
        for &arg in args.filter(|&&arg| function.kind(arg) == Kind::Ref) {
            self.tested_in[arg] = Some(header);
        }
    }
}
