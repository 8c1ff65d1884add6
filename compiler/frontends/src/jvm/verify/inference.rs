//! Verification by type inference (JVMS 4.10.2): runs are visited until their types settle.
//!
//! A subroutine's runs are typed once for each chain of calls, just as they are translated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use oatmill_classpath::classfile::JvmCode;
use oatmill_ir::{Arena, ArenaMap, Position, arena_map, filled};
use oatmill_model::CallKind;

use super::Machine;
use super::frame::State;
use crate::jvm::decode::Bytecode;
use crate::jvm::operand;
use crate::jvm::outline::{Outline, RunId};
use crate::jvm::subroutine::{Context, Subroutines};
use crate::rejection::{Result, reject, require};
use crate::verify::{Type, Types};

/// What a node and a visit to an instruction cost, in types that are stored or compared.
const OVERHEAD: usize = 8;

/// One copy of a run.
type Place = (RunId, Context);

pub(super) fn infer<'m>(machine: &mut Machine<'m, '_>, outline: &Outline<'m>) -> Result<()> {
    let arena = machine.arena;
    let mut inference = Inference {
        arena,
        outline,
        subroutines: Subroutines::new(arena, outline),
        calls: arena_map(arena),
        nodes: arena_map(arena),
        pending: BinaryHeap::new(),
    };
    inference.flow(machine.types, machine.frame.state(), Position(0), Context::MAIN)?;
    while let Some(Reverse(place)) = inference.pending.pop() {
        inference.visit(machine, place)?;
    }
    let mut is_reached = filled(arena, outline.run_count(), false);
    inference.nodes.keys().for_each(|(run, _)| is_reached[run.index()] = true);
    let dead = outline.runs().iter().zip(is_reached).filter(|(_, is_reached)| !is_reached);
    dead.flat_map(|(run, _)| run.instructions).try_for_each(|instruction| {
        let checked = check_operands(machine, instruction.bytecode);
        checked.map_err(|cause| cause.at(instruction.position))
    })
}

/// Code that is never reached has no types, but must still name only what there is.
fn check_operands(machine: &mut Machine<'_, '_>, bytecode: Bytecode<'_>) -> Result<()> {
    let Machine { types, constants, frame, code: JvmCode { pool, .. }, .. } = machine;
    match bytecode {
        Bytecode::Load(kind, slot) | Bytecode::Store(kind, slot) => {
            frame.check_local(slot, Type::of_kind(kind))
        }
        Bytecode::Increment(slot, _) | Bytecode::Ret(slot) => frame.check_local(slot, Type::Int),
        Bytecode::Ldc { index, is_wide } => operand::loadable(pool, index, is_wide).map(drop),
        Bytecode::Field(_, index) => constants.field(types, index).map(drop),
        Bytecode::Invoke(kind, index) => constants.callee(types, kind, index).map(drop),
        Bytecode::InvokeInterface { index, .. } => {
            constants.callee(types, CallKind::Interface, index).map(drop)
        }
        Bytecode::InvokeDynamic(index) => constants.site(types, index).map(drop),
        Bytecode::New(index) => operand::instance_class(pool, index).map(drop),
        Bytecode::NewReferenceArray(index) => operand::element_class(pool, index).map(drop),
        Bytecode::NewMultiArray { index, dimensions } => {
            operand::array_class(pool, index, dimensions).map(drop)
        }
        Bytecode::CheckCast(index) | Bytecode::InstanceOf(index) => {
            constants.class(types, index).map(drop)
        }
        _ => Ok(()),
    }
}

/// What all the edges so far bring to a place.
struct Node<'a> {
    locals: &'a mut [Type],
    stack: &'a mut [Type],
    is_unconstructed: bool,
    is_pending: bool,
}

struct Inference<'a, 'o> {
    arena: &'a Arena,
    outline: &'o Outline<'a>,
    subroutines: Subroutines<'a>,
    /// The context that the `jsr` at the end of a place begins.
    calls: ArenaMap<'a, Place, Context>,
    nodes: ArenaMap<'a, Place, Node<'a>>,
    /// The first in the code comes first, so that most runs are visited once.
    pending: BinaryHeap<Reverse<Place>>,
}

impl Inference<'_, '_> {
    fn visit(&mut self, machine: &mut Machine<'_, '_>, place: Place) -> Result<()> {
        let (run, context) = (&self.outline[place.0], place.1);
        let node = self.nodes.get_mut(&place).expect("a pending place has a node");
        let Node { ref locals, ref stack, is_unconstructed, .. } = *node;
        machine.types.spend(locals.len() + stack.len() + OVERHEAD * run.instructions.len())?;
        machine.frame.reset(State { locals, stack, is_unconstructed });
        node.is_pending = false;
        for instruction in run.instructions {
            let stepped = machine.step(instruction, |machine| {
                run.handlers.iter().try_for_each(|handler| {
                    let stack = &[machine.caught(handler.class)];
                    let state = State { stack, ..machine.frame.state() };
                    self.flow(machine.types, state, handler.position, context)
                })
            });
            stepped.map_err(|cause| cause.at(instruction.position))?;
        }
        self.leave(machine, place).map_err(|cause| cause.at(run.last().position))
    }

    /// Follows the edges at the end of a run.
    fn leave(&mut self, machine: &mut Machine<'_, '_>, place: Place) -> Result<()> {
        let (run, context) = (&self.outline[place.0], place.1);
        let Machine { types, frame, .. } = machine;
        match run.last().bytecode {
            Bytecode::Jsr(target) => {
                let subroutine = self.outline.run_at(target).expect("a jump's target starts a run");
                let inner = match self.calls.get(&place) {
                    Some(&inner) => inner,
                    None => self.subroutines.call(context, subroutine, run.end)?,
                };
                self.calls.insert(place, inner);
                frame.push(Type::ReturnAddress(inner.number()))?;
                self.merge(types, frame.state(), (subroutine, inner))
            }
            Bytecode::Ret(slot) => {
                let is_in_slot =
                    |call: Context| frame.local(slot) == Type::ReturnAddress(call.number());
                let call = self.subroutines.returning(context, slot, is_in_slot)?;
                self.flow(types, frame.state(), call.returns_to, call.caller)
            }
            last => (last.falls_through().then_some(run.end).into_iter().chain(last.targets()))
                .try_for_each(|target| self.flow(types, frame.state(), target, context)),
        }
    }

    fn flow(
        &mut self,
        types: &mut Types<'_>,
        state: State<'_>,
        target: Position,
        from: Context,
    ) -> Result<()> {
        let Some(run) = self.outline.run_at(target) else {
            reject!("control runs off the end of the code");
        };
        self.merge(types, state, (run, self.subroutines.context_at(run, from)))
    }

    fn merge(&mut self, types: &mut Types<'_>, state: State<'_>, place: Place) -> Result<()> {
        let size = OVERHEAD + state.locals.len() + state.stack.len();
        let Some(node) = self.nodes.get_mut(&place) else {
            types.spend_room(size)?;
            let [locals, stack] =
                [state.locals, state.stack].map(|it| self.arena.alloc_slice_copy(it));
            let is_unconstructed = state.is_unconstructed;
            self.nodes.insert(place, Node { locals, stack, is_unconstructed, is_pending: true });
            self.pending.push(Reverse(place));
            return Ok(());
        };
        types.spend(size)?;
        if node.absorb(types, state)? && !std::mem::replace(&mut node.is_pending, true) {
            self.pending.push(Reverse(place));
        }
        Ok(())
    }
}

impl Node<'_> {
    /// Takes in one more edge, and says whether that changes anything.
    fn absorb(&mut self, types: &mut Types<'_>, state: State<'_>) -> Result<bool> {
        let (slots, others) = (state.stack.len(), self.stack.len());
        require!(slots == others, "a stack of {slots} slots meets one of {others}");
        let mut has_changed = state.is_unconstructed && !self.is_unconstructed;
        self.is_unconstructed |= state.is_unconstructed;
        for (old, &new) in self.stack.iter_mut().zip(state.stack) {
            let joined = types.join(*old, new);
            require!(
                joined != Type::Top,
                "{} on the stack meets {} from another path",
                types.describe(new),
                types.describe(*old)
            );
            has_changed |= std::mem::replace(old, joined) != joined;
        }
        for (slot, old) in self.locals.iter_mut().enumerate() {
            let joined = types.join(*old, state.locals.get(slot).copied().unwrap_or(Type::Top));
            has_changed |= std::mem::replace(old, joined) != joined;
        }
        Ok(has_changed)
    }
}
