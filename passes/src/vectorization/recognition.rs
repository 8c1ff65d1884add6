//! Reads a loop as a kernel.

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{
    ArenaMap, ArenaVec, BinaryOp, Condition, Constant, Edge, Function, Instruction, Kernel, Op,
    Position, Step, Terminator, Value, arena_map,
};
use oatmill_model::Storage;

use crate::shared::inner_loops::{self, InnerLoop, Variants};

const MAX_SIZE: usize = 60;
/// A loop that a profile has seen to end sooner would only pay for the tests before it.
const LEAST_ITERATIONS: u32 = 16;

type Verdict<T> = Result<T, &'static str>;

/// The loop's counter, plus a constant and any value that the loop does not change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Index {
    pub(super) base: Option<Value>,
    pub(super) offset: i64,
}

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
    /// The places of the counter and of any sum among the header's parameters.
    pub(super) counter: usize,
    pub(super) reduction: Option<usize>,
    /// Each index that must stay below a value, and whether it must not be negative either.
    pub(super) limits: ArenaVec<'a, (Index, Value, bool)>,
    /// The arrays that must not be the same, since one is written at another index.
    pub(super) distinct: ArenaVec<'a, [Value; 2]>,
    pub(super) position: Position,
}

/// What one of the loop's values is.
#[derive(Clone, Copy)]
enum Role {
    Index(Index),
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
    function: &'f Function<'a>,
    definitions: &'f Definitions<'a>,
    variants: &'f Variants<'a>,
    roles: ArenaMap<'a, Value, Role>,
    steps: ArenaVec<'a, Step>,
    accesses: ArenaVec<'a, Access>,
    /// The least size to which a value is cut.
    narrowest: u32,
    plan: Plan<'a>,
}

impl<'a> Plan<'a> {
    pub(super) fn of(
        function: &Function<'a>,
        (definitions, variants): (&Definitions<'a>, &Variants<'a>),
        inner: &InnerLoop<'a>,
    ) -> Verdict<Self> {
        let (arena, params) = (function.arena, &function[inner.header()].params);
        if inner_loops::size(function, inner.blocks()) > MAX_SIZE || params.len() > 2 {
            return Err("it is long, or carries many values from one iteration to the next");
        }
        let (test, back_edge) = shape(function, inner)?;
        let steps_by_one = |&place: &usize| {
            crate::shared::arithmetic::as_sum(function, definitions, back_edge.args[place])
                == Some((params[place], 1))
        };
        let counter = (0..params.len()).find(steps_by_one).ok_or("it does not count up by one")?;
        let reduction = (0..params.len()).find(|&place| place != counter);
        let first = function.instructions(inner.header()).next();
        let plan = Self {
            kernel: Kernel { width: 0, steps: &[] },
            operands: ArenaVec::new_in(arena),
            counter,
            reduction,
            limits: ArenaVec::new_in(arena),
            distinct: ArenaVec::new_in(arena),
            position: first.map(|it| it.position).unwrap_or_default(),
        };
        let (steps, accesses) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
        let mut reader = Reader {
            function,
            definitions,
            variants,
            roles: arena_map(arena),
            steps,
            accesses,
            narrowest: u32::MAX,
            plan,
        };
        reader.roles.insert(params[counter], Role::Index(Index { base: None, offset: 0 }));
        reader.roles.extend(reduction.map(|place| (params[place], Role::Sum)));
        let mut instructions = inner.blocks().flat_map(|block| function.instructions(block));
        instructions.try_for_each(|instruction| reader.read(instruction))?;
        if reduction.is_some_and(|place| {
            !matches!(reader.roles.get(&back_edge.args[place]), Some(Role::NextSum))
        }) {
            return Err("an iteration depends on the last");
        }
        reader.read_test(test)?;
        reader.finish()
    }
}

/// The test under which the loop goes on, and its one back edge.
fn shape<'a>(
    function: &Function<'a>,
    inner: &InnerLoop<'a>,
) -> Verdict<((Condition, [Value; 2]), Edge<'a>)> {
    const BRANCHES: &str = "it branches, or has a handler";
    let (mut test, mut onward) = (None, None);
    for block in inner.blocks() {
        onward = Some(match function[block].terminator {
            Terminator::Goto(edge) => edge,
            Terminator::Branch { condition, args, if_true, if_false } if test.is_none() => {
                let (condition, stays, leaves) = match inner.contains(if_true.target) {
                    true => (condition, if_true, if_false),
                    false => (condition.negated(function.kind(args[0])), if_false, if_true),
                };
                if inner.contains(leaves.target) {
                    return Err(BRANCHES);
                } else if stays.count < leaves.count.saturating_mul(LEAST_ITERATIONS) {
                    return Err("it has been seen to end soon");
                }
                test = Some((condition, args));
                stays
            }
            _ => return Err(BRANCHES),
        });
    }
    test.zip(onward).ok_or("it never ends")
}

impl<'a> Reader<'_, 'a> {
    fn read(&mut self, instruction: &Instruction<'a>) -> Verdict<()> {
        let role = |value: &Value| self.roles.get(value).copied();
        let role = match (instruction.op, instruction.args) {
            (Op::SuspendCheck, _) => return Ok(()),
            (Op::BoundsCheck, &[index, length]) => {
                let limit = (self.index(index)?, self.invariant(length)?, true);
                self.plan.limits.push(limit);
                return Ok(());
            }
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
            (Op::Binary(op), &[left, right]) => match (op, role(&left), role(&right)) {
                (BinaryOp::Add | BinaryOp::Sub, Some(Role::Index(index)), _) => {
                    self.shifted(index, op, right)?
                }
                (BinaryOp::Add, _, Some(Role::Index(index))) => self.shifted(index, op, left)?,
                (_, Some(Role::Sum), _) => self.reduce(op, right)?,
                (_, _, Some(Role::Sum)) => self.reduce(op, left)?,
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

    fn read_test(&mut self, (condition, [left, right]): (Condition, [Value; 2])) -> Verdict<()> {
        let (condition, tested, limit) = match self.variants.contains(left) {
            true => (condition, left, right),
            false => (condition.mirrored(), right, left),
        };
        let (index, limit) = (self.index(tested)?, self.invariant(limit)?);
        // With an inclusive limit, the kernel merely stops one short.
        if ![Condition::LT, Condition::LE].contains(&condition) {
            return Err("it does not count up to a limit");
        }
        self.plan.limits.push((index, limit, false));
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

    fn shifted(&self, index: Index, op: BinaryOp, term: Value) -> Verdict<Role> {
        let sign = if op == BinaryOp::Add { 1 } else { -1 };
        Ok(Role::Index(
            match (self.definitions.constant(self.function, self.invariant(term)?), index.base) {
                (Some(Constant::Int(number)), _) => {
                    Index { offset: index.offset + sign * i64::from(number), ..index }
                }
                (_, None) if op == BinaryOp::Add => Index { base: Some(term), ..index },
                _ => return Err("an index is not the counter plus a fixed number"),
            },
        ))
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
                let (kind, value) = (self.function.kind(value), self.invariant(value)?);
                let role = self.push(Step::Splat(kind), &[Operand::Invariant(value)]);
                *self.roles.entry(value).or_insert(role)
            }
        };
        let Role::Step(step) = role else { return Err("it computes with its counter or its sum") };
        Ok(step)
    }

    fn index(&self, value: Value) -> Verdict<Index> {
        match self.roles.get(&value) {
            Some(&Role::Index(index)) => Ok(index),
            _ => Err("an index is not the counter plus a fixed number"),
        }
    }

    fn invariant(&self, value: Value) -> Verdict<Value> {
        (!self.variants.contains(value)).then_some(value).ok_or("an array or a limit changes")
    }
}
