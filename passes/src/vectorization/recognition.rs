//! Reads a loop as a kernel.

use oatmill_ir::{
    ArenaMap, ArenaVec, BinaryOp, Block, Inst, Kernel, Op, Step, Terminator, Value, arena_map,
};
use oatmill_model::Storage;

use crate::shared::counted_loops::{CountedLoop, Index, Surroundings};
use crate::shared::inner_loops::{self, InnerLoop};

const MAX_SIZE: usize = 60;
const STRAY_INDEX: &str = "an index is not the counter plus a fixed number";

type Verdict<T> = Result<T, &'static str>;

/// One of a kernel's arguments.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Invariant(Value),
    Index(Index),
    /// What the header's parameter at this place starts with.
    Phi(usize),
}

pub(super) struct Plan<'a> {
    pub(super) kernel: Kernel<'a>,
    pub(super) operands: ArenaVec<'a, Operand>,
    pub(super) counted: CountedLoop<'a>,
    /// The place of any sum among the header's parameters.
    pub(super) reduction: Option<usize>,
    /// The arrays that must not be the same, since one is written at another index.
    pub(super) distinct: ArenaVec<'a, [Value; 2]>,
}

/// What one of the loop's values is.
#[derive(Clone, Copy)]
enum Role {
    Index,
    Step(u8),
    /// The sum, before this iteration has added to it.
    Sum,
    NextSum,
}

#[derive(Clone, Copy)]
struct Access {
    array: Value,
    index: Index,
    storage: Storage,
    is_store: bool,
}

struct Reader<'f, 'a> {
    around: Surroundings<'f, 'a>,
    roles: ArenaMap<'a, Value, Role>,
    steps: ArenaVec<'a, Step>,
    accesses: ArenaVec<'a, Access>,
    /// The least size to which a value is cut.
    narrowest: u32,
    plan: Plan<'a>,
}

impl<'a> Plan<'a> {
    pub(super) fn of(around: Surroundings<'_, 'a>, inner: &InnerLoop<'a>) -> Verdict<Self> {
        let function = around.function;
        let (arena, params) = (function.arena, &function[inner.header()].params);
        if inner_loops::size(function, inner.blocks()) > MAX_SIZE || params.len() > 2 {
            return Err("it is long, or carries many values from one iteration to the next");
        }
        let counted = CountedLoop::of(around, inner)?;
        let test = counted.test.filter(|_| counted.step == 1);
        let (test, _) = test.ok_or("it does not count up by one to a limit")?;
        let is_plain = |block: Block| matches!(function[block].terminator, Terminator::Goto(_));
        if !inner.blocks().all(|block| block == test || is_plain(block)) {
            return Err("it branches, or has a handler");
        }
        let (counter, back_edge) = (counted.counter, counted.latch.1);
        let reduction = (0..params.len()).find(|&place| place != counter);
        let plan = Self {
            kernel: Kernel { width: 0, steps: &[] },
            operands: ArenaVec::new_in(arena),
            counted,
            reduction,
            distinct: ArenaVec::new_in(arena),
        };
        let (steps, accesses) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
        let mut reader =
            Reader { around, roles: arena_map(arena), steps, accesses, narrowest: u32::MAX, plan };
        reader.roles.insert(params[counter], Role::Index);
        reader.roles.extend(reduction.map(|place| (params[place], Role::Sum)));
        let mut insts = inner.blocks().flat_map(|block| &function[block].insts);
        insts.try_for_each(|&inst| reader.read(inst))?;
        if reduction.is_some_and(|place| {
            !matches!(reader.roles.get(&back_edge.args[place]), Some(Role::NextSum))
        }) {
            return Err("an iteration depends on the last");
        }
        reader.finish()
    }
}

impl<'a> Reader<'_, 'a> {
    fn read(&mut self, inst: Inst) -> Verdict<()> {
        let instruction = &self.around.function[inst];
        let role = |value: &Value| self.roles.get(value).copied();
        let role = match (instruction.op, instruction.args) {
            (Op::SuspendCheck, _) => return Ok(()),
            (Op::BoundsCheck, _) if self.plan.counted.checks.contains(&inst) => return Ok(()),
            (Op::BoundsCheck, _) => return Err(STRAY_INDEX),
            _ if instruction.result.is_some_and(|it| self.index(it).is_ok()) => Role::Index,
            (Op::ArrayLoad(storage), &[array, index]) => {
                self.access(array, index, storage, None)?
            }
            (Op::ArrayStore(storage, _), &[array, index, value]) => {
                let value = self.step_of(value)?;
                self.access(array, index, storage, Some(value))?
            }
            (Op::Narrow(storage), &[value]) if storage != Storage::Boolean => {
                self.narrowest = self.narrowest.min(storage.size());
                Role::Step(self.step_of(value)?)
            }
            (Op::Negate, &[value]) => {
                let value = self.step_of(value)?;
                self.push(Step::Negate(value), &[])
            }
            (Op::Binary(op), &[left, right]) => match (role(&left), role(&right)) {
                (Some(Role::Sum), _) => self.reduce(op, right)?,
                (_, Some(Role::Sum)) => self.reduce(op, left)?,
                _ if op.is_shift() => {
                    let (value, count) = (self.step_of(left)?, self.invariant(right)?);
                    self.push(Step::Shift(op, value), &[Operand::Invariant(count)])
                }
                _ => {
                    let step = Step::Binary(op, self.step_of(left)?, self.step_of(right)?);
                    self.push(step, &[])
                }
            },
            _ => return Err("it does more than arithmetic on elements"),
        };
        self.roles.extend(instruction.result.map(|result| (result, role)));
        Ok(())
    }

    fn finish(self) -> Verdict<Plan<'a>> {
        let Self { steps, accesses, narrowest, mut plan, .. } = self;
        let width = accesses.first().ok_or("it uses no array")?.storage.size();
        plan.kernel = Kernel { width, steps: steps.into_bump_slice() };
        let is_alike = |it: &Access| it.storage.size() == width && it.storage != Storage::Ref;
        if !accesses.iter().all(is_alike) || narrowest < width || plan.kernel.signature().is_none()
        {
            return Err("its values differ in size, or vectors lack one of its operations");
        }
        for (place, later) in accesses.iter().enumerate() {
            for earlier in &accesses[..place] {
                let may_meet =
                    earlier.storage.max(Storage::Byte) == later.storage.max(Storage::Byte);
                if may_meet && (earlier.is_store || later.is_store) && earlier.index != later.index
                {
                    if earlier.array == later.array {
                        return Err("an iteration may depend on what another stores");
                    }
                    plan.distinct.push([earlier.array, later.array]);
                }
            }
        }
        Ok(plan)
    }

    fn access(
        &mut self,
        array: Value,
        index: Value,
        storage: Storage,
        stored: Option<u8>,
    ) -> Verdict<Role> {
        let (array, index) = (self.invariant(array)?, self.index(index)?);
        self.accesses.push(Access { array, index, storage, is_store: stored.is_some() });
        Ok(self.push(
            stored.map_or(Step::Load(storage), Step::Store),
            &[Operand::Invariant(array), Operand::Index(index)],
        ))
    }

    fn reduce(&mut self, op: BinaryOp, value: Value) -> Verdict<Role> {
        let (step, place) = (Step::Reduce(op, self.step_of(value)?), self.plan.reduction);
        self.push(step, &[Operand::Phi(place.expect("there is a sum"))]);
        Ok(Role::NextSum)
    }

    fn push(&mut self, step: Step, operands: &[Operand]) -> Role {
        self.plan.operands.extend_from_slice_copy(operands);
        self.steps.push(step);
        Role::Step(self.steps.len() as u8 - 1)
    }

    fn step_of(&mut self, value: Value) -> Verdict<u8> {
        let role = match self.roles.get(&value) {
            Some(&role) => role,
            None => {
                let (kind, value) = (self.around.function.kind(value), self.invariant(value)?);
                let role = self.push(Step::Splat(kind), &[Operand::Invariant(value)]);
                *self.roles.entry(value).or_insert(role)
            }
        };
        let Role::Step(step) = role else { return Err("it computes with its counter or its sum") };
        Ok(step)
    }

    fn index(&self, value: Value) -> Verdict<Index> {
        self.plan.counted.index(self.around, value).ok_or(STRAY_INDEX)
    }

    fn invariant(&self, value: Value) -> Verdict<Value> {
        (!self.around.variants.contains(value))
            .then_some(value)
            .ok_or("an array or a limit changes")
    }
}
