//! What a callee would come to at one call.
//!
//! Constant arguments decide some of its branches. And a path that can only throw need not be
//! copied if nothing on the way there has an effect or reads what can change: the real call then
//! takes the same path and throws. That leaves `requireNonNull` a test and a cold call.

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{Block, Constant, Effects, Function, Instruction, Op, Table, Terminator};

use super::policy;
use super::refusal::Refusal;
use crate::shared::{self, arithmetic};

/// What becomes of one of the callee's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate<'a> {
    Unreached,
    /// It is copied, with this end.
    Copied(Terminator<'a>),
    /// The real call stands in for it.
    Recalled,
}

/// What a callee may hold that most may not.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// One would dwarf the call.
    pub(super) loops: bool,
    /// One must link with the rights of its own class.
    pub(super) unbound_references: bool,
}

pub(super) struct Survey<'a> {
    /// Reverse postorder.
    pub(super) order: &'a [Block],
    pub(super) fates: Table<'a, Block, Fate<'a>>,
    /// Whether no path from the block returns.
    pub(super) is_doomed: Table<'a, Block, bool>,
    pub(super) size: i32,
    pub(super) returns: usize,
    /// Whether the copied blocks are one run, without a branch.
    pub(super) is_straight: bool,
    /// Whether the copy makes a call on its way to a return.
    pub(super) has_calls: bool,
    /// Whether a frame can stop in the copy. Its class must then be loaded, to be named in a trace.
    pub(super) has_sites: bool,
    /// Whether the copy tests a fact.
    pub(super) has_assumptions: bool,
    /// Whether the copy uses its class's statics, which only an `init_check` finds for another file.
    pub(super) uses_own_statics: bool,
    /// Whether it has that check itself, as any method has that may run before its class is ready.
    pub(super) checks_own_class: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        callee: &Function<'a>,
        args: impl Iterator<Item = Option<Constant>>,
        call_size: i32,
        tolerance: Tolerance,
    ) -> Result<Self, Refusal<'a>> {
        let (order, cycles) = shape(callee, tolerance).ok_or(Refusal::HasLoop)?;
        let mut constants = callee.per_value(None);
        callee[Block::ENTRY].params.iter().zip(args).for_each(|(&it, arg)| constants[it] = arg);
        let mut survey = Self {
            order,
            fates: callee.per_block(Fate::Unreached),
            is_doomed: doomed_blocks(callee, order, |_| false),
            size: 0,
            returns: 0,
            is_straight: true,
            has_calls: false,
            has_sites: false,
            has_assumptions: false,
            uses_own_statics: false,
            checks_own_class: false,
        };
        let must_throw = doomed_blocks(callee, order, |block| shared::is_trap(callee, block));
        // For each block that is reached, whether every way there would be taken again.
        let mut is_repeatable = callee.per_block(None);
        is_repeatable[Block::ENTRY] = Some(true);
        for &block in order {
            let Some(mut repeats) = is_repeatable[block] else { continue };
            if cycles.as_ref().is_some_and(|cfg| cfg.starts_cycle(block)) {
                repeats = false;
                survey.size += policy::LOOP_SIZE;
            }
            if repeats && must_throw[block] {
                survey.fates[block] = Fate::Recalled;
                survey.size += call_size / 2;
                continue;
            }
            for instruction in callee.instructions(block) {
                if let (Op::Const(constant), Some(result)) = (instruction.op, instruction.result) {
                    constants[result] = Some(constant);
                }
                if !is_redundant(callee, instruction) {
                    let is_bound = instruction.op.is_bound();
                    if !is_bound && !tolerance.unbound_references {
                        return Err(Refusal::HasUnboundReference);
                    }
                    survey.add(callee, block, instruction);
                    repeats &= is_bound && can_repeat(instruction.op);
                }
            }
            let end = callee[block].terminator;
            let end = arithmetic::taken_edge(&end, |value| constants[value])
                .map_or(end, Terminator::Goto);
            survey.fates[block] = Fate::Copied(end);
            survey.size += policy::terminator_size(&end);
            survey.returns += usize::from(matches!(end, Terminator::Return(_)));
            survey.is_straight &= matches!(end, Terminator::Goto(_) | Terminator::Return(_));
            survey.has_sites |= matches!(end, Terminator::Throw { .. });
            repeats &= !matches!(end, Terminator::Try { .. });
            for next in end.successors() {
                is_repeatable[next] = Some(repeats && is_repeatable[next] != Some(false));
            }
        }
        (survey.returns > 0).then_some(survey).ok_or(Refusal::NeverReturns)
    }

    fn add(&mut self, callee: &Function<'a>, block: Block, inst: &Instruction<'a>) {
        // Cold code calls helpers outright.
        let size = policy::size(callee, inst);
        self.size += if self.is_doomed[block] { size.min(3) } else { size };
        self.has_calls |= policy::is_call(inst) && !self.is_doomed[block];
        self.has_sites |= inst.op.effects().intersects(Effects::THROWS | Effects::SAFEPOINT);
        if let Op::Assume(_) = inst.op {
            (self.has_assumptions, self.has_sites) = (true, true);
        }
        self.checks_own_class |=
            matches!(inst.op, Op::InitCheck(class) if class.name == callee.method.class);
        if let Op::Get(field) | Op::Put(field, _) = inst.op {
            self.uses_own_statics |= field.access.is_static()
                && field.binding.is_some_and(|it| it.holder == callee.method.class);
        }
    }
}

/// Whether it checks the receiver, as the caller has done already.
pub(super) fn is_redundant(callee: &Function<'_>, instruction: &Instruction<'_>) -> bool {
    instruction.op == Op::NullCheck
        && !callee.is_static
        && instruction.args[0] == callee[Block::ENTRY].params[0]
}

/// The order of the blocks, and their graph if it has loops.
fn shape<'a>(
    callee: &Function<'a>,
    tolerance: Tolerance,
) -> Option<(&'a [Block], Option<Cfg<'a>>)> {
    if let Terminator::Return(_) = callee[Block::ENTRY].terminator {
        return Some((&[Block::ENTRY], None));
    }
    let cfg = Cfg::new(callee);
    let order = &*callee.arena.alloc_slice_copy(cfg.reverse_postorder());
    if !cfg.has_cycle() {
        return Some((order, None));
    }
    // With a constant argument, a cycle that has two ways in might be entered against the order.
    let is_tolerated = tolerance.loops && Dominators::new(callee, &cfg).is_reducible(&cfg);
    is_tolerated.then_some((order, Some(cfg)))
}

/// Those from which no path returns, or comes to a block that is spared.
fn doomed_blocks<'a>(
    callee: &Function<'a>,
    order: &[Block],
    is_spared: impl Fn(Block) -> bool,
) -> Table<'a, Block, bool> {
    let mut is_doomed = callee.per_block(false);
    for &block in order.iter().rev() {
        let end = &callee[block].terminator;
        is_doomed[block] = !matches!(end, Terminator::Return(_))
            && !is_spared(block)
            && end.successors().all(|next| is_doomed[next]);
    }
    is_doomed
}

/// Whether doing it a second time changes nothing, and gives the same.
fn can_repeat(op: Op<'_>) -> bool {
    match op {
        Op::Get(field) => {
            field.access.is_static()
                && field.binding.is_some_and(|it| it.is_final && !it.is_volatile)
        }
        Op::Assume(_) | Op::Checkpoint(_) => true,
        _ => op.effects().contains(Effects::IDEMPOTENT) && !op.effects().contains(Effects::READS),
    }
}
